// The playground's model: its controls change what they say and no more, and the results can be read and taken away.
import { describe, expect, test } from "vitest";
import { epilepsy } from "../../src/datasets/index.ts";
import { contrasts, defineModel, fitSync, groupRates, marginalMeans, simulate } from "../../src/index.ts";
import { click, control, copiedCode, csv, downloaded, figuresOf, fittedAs, goTo } from "./support/playground.ts";
import { openSection, pageWith, region, rowsOf, runScript, SOON, toNumber } from "./support/playground.ts";

const { subject, treatment, period, baseline, age, seizures } = Object.fromEntries(
  Object.entries(epilepsy).map(([name, cells]) => [name, [...cells]]),
);
const COLUMNS = {
  y: seizures,
  g: subject,
  a: treatment,
  b: period,
  c: age,
  n: seizures.map((count, row) => count + baseline[row]),
  year: period.map((visit) => 2010 + visit),
  day: period.map((visit, row) => `2020-0${2 * visit}-${10 + (row % 19)}`),
  dose: baseline.map((count) => Math.exp(count / 12) / 1000),
  ill: seizures.map((count) => Number(count > 4)),
  east: subject.map((id) => id % 8),
  north: subject.map((id) => id % 5),
};
const TRIAL = csv(COLUMNS);

let files = 0;
const trialPage = (formula) => pageWith(`trial${++files}.csv`, TRIAL, formula);
const formulaOf = (page) => control(page, "Formula").inputValue();
const setRole = (page, column, role) => control(page, `Role of ${column}`).selectOption(role);

describe("the controls", () => {
  test("a role changes only what names its column, and Undo takes it back", async () => {
    const page = await trialPage();
    for (const [typed, column, left] of [
      ["y ~ (a + b) * c + (1|g)", "b", "y ~ a * c + (1 | g)"],
      ["y ~ (a+b+c)^2", "b", "y ~ (a + c)^2"],
      ["y ~ a/b", "a", "y ~ b"],
      ["y ~ (1|g:c)", "c", "y ~ (1 | g)"],
      ["y ~ a * I(b^2) + (0 + b | g)", "b", "y ~ a + (1 | g)"],
    ]) {
      await control(page, "Formula").fill(typed);
      await setRole(page, column, "none");
      expect(await formulaOf(page)).toBe(left);
      await click(page, "Undo");
      expect(await formulaOf(page)).toBe(typed);
    }
  });

  test("arrowing through a menu loses nothing on the way", async () => {
    const formula = "y ~ a * b + (1 | g)";
    const page = await trialPage(formula);
    await control(page, "Family").selectOption("nbinom2");
    await openSection(page, "More options");
    await control(page, "Dispersion part").fill("~ a");
    const state = async () => [await formulaOf(page), await control(page, "Family").inputValue()];
    const arrowTo = async (menu, key, value) => {
      while ((await control(page, menu).inputValue()) !== value) await control(page, menu).press(key);
    };
    await arrowTo("Role of n", "ArrowDown", "exposure");
    expect(await state()).toEqual(["y ~ a * b + offset(log(n)) + (1 | g)", "nbinom2"]);
    await arrowTo("Role of n", "ArrowDown", "ar1");
    await arrowTo("Role of n", "ArrowUp", "none");
    await arrowTo("Role of b", "ArrowUp", "none");
    await arrowTo("Role of b", "ArrowDown", "predictor");
    await arrowTo("Family", "ArrowUp", "poisson");
    await arrowTo("Family", "ArrowDown", "nbinom2");
    expect([...(await state()), await control(page, "Dispersion part").inputValue()]).toEqual([
      formula,
      "nbinom2",
      "~ a",
    ]);
  });

  test("they show the weights and the zero part that are fitted", async () => {
    const page = await trialPage("y ~ a");
    const shown = (name) => control(page, name).locator("option:checked").textContent();
    await openSection(page, "More options");
    await control(page, "Weights").selectOption("b");
    await control(page, "Zero part").fill("~ c + a");
    await control(page, "Type of b").selectOption("text");
    await page.getByText("b: category").waitFor();
    await fittedAs(page, "with the zero part ~ c + a, with the weights b");
    expect(await Promise.all(["Weights", "Role of b", "Role of c"].map(shown))).toEqual(["b", "Weights", "Zero part"]);
    await page.getByText("Also: zero part").waitFor();
    await setRole(page, "c", "none");
    expect(await control(page, "Zero part").inputValue()).toBe("~ a");
  });

  test("roles give a series in time, and places", async () => {
    const page = await trialPage("y ~ b + (1 | g)");
    await setRole(page, "b", "ar1");
    await fittedAs(page, "y ~ b + (1 | g) + ar1(b | g)");
    const { rho } = fitSync("y ~ b + (1 | g) + ar1(b | g)", COLUMNS).varianceComponents[1];
    expect(toNumber((await rowsOf(page, "Standard deviations"))[1][4])).toBeCloseTo(rho, 2);
    await control(page, "Formula").fill("y ~ a");
    await setRole(page, "east", "matern");
    await page.getByText("A place has two coordinates").waitFor();
    await setRole(page, "north", "matern");
    await fittedAs(page, "y ~ a + matern(east, north)");
    expect(await page.locator(".notice.error").count()).toBe(0);
  });

  test("a role gives a smooth curve, with no more knots than the column has values", async () => {
    const page = await trialPage("y ~ a + b + (1 | g)");
    await setRole(page, "b", "smooth");
    await setRole(page, "c", "smooth");
    const formula = "y ~ a + s(b, k = 4) + s(c) + (1 | g)";
    await fittedAs(page, formula);
    const curves = fitSync(formula, COLUMNS).smooths.map(({ term, edf }) => [term, edf.toFixed(1)]);
    expect((await rowsOf(page, "Smooth curves")).map((row) => row.slice(0, 2))).toEqual(curves);
    await goTo(page, "Explore");
    await page.getByRole("img", { name: /c = \d/ }).waitFor();
    expect(await page.locator(".notice.error").count()).toBe(0);
  });

  test("a map's term asks for its neighbours, which the script reads too", async () => {
    const page = await trialPage();
    const ring = csv({ from: [0, 1, 2, 3, 4], to: [1, 2, 3, 4, 0] });
    await control(page, "Formula").fill("y ~ a + car(north)");
    await page.getByText("This model needs a file with the neighbours of “north”").waitFor();
    const file = { name: "ring.csv", mimeType: "text/csv", buffer: Buffer.from(ring) };
    await region(page, "Model").locator("input[type=file]").setInputFiles(file);
    await fittedAs(page, "car(north)");
    const script = (await copiedCode(page)).replace(/.*report\.html.*/, "");
    const { read } = runScript(script, { [`trial${files}.csv`]: TRIAL, "ring.csv": ring });
    expect(read(`trial${files}-model.json`)).toBe(await downloaded(page, "Download the model"));
    expect(await page.locator(".notice.error").count()).toBe(0);
    await setRole(page, "north", "group");
    await fittedAs(page, "y ~ a + (1 | north)");
  });
});

describe("Explore", () => {
  const means = (page) =>
    Promise.all(["Conditional", "Marginal"].map(async (side) => (await figuresOf(region(page, side))).Mean));

  test("with a slope on the calendar year, a standard deviation is a plausible group", async () => {
    const page = await trialPage("y ~ year + (1 + year | g)");
    await goTo(page, "Explore");
    await page.getByRole("img", { name: /year = 2013/ }).waitFor();
    const [typical] = await means(page);
    const [sd] = fitSync("y ~ year + (1 + I(year - 2013) | g)", COLUMNS).varianceComponents[0].sd;
    await control(page, "g").fill("1");
    await expect.poll(async () => Math.log((await means(page))[0] / typical), SOON).toBeCloseTo(sd, 1);
    for (const name of ["g", "g: year"]) await control(page, name).press("End");
    await expect.poll(async () => (await means(page))[0], SOON).toBeGreaterThan(typical * Math.exp(2 * sd));
    expect(await page.locator(".notice.error").count()).toBe(0);
  });

  test("sliders reach both ends of a skewed column, dates are dates, and a subtracted term is no obstacle", async () => {
    const page = await trialPage("y ~ a * b + log(dose) + day + c - a:b - c");
    expect(await downloaded(page, "Download the report")).toMatch(/day(\s|&nbsp;|&#160;)=(\s|&nbsp;|&#160;)2020-05-/);
    await goTo(page, "Explore");
    for (const [key, end, day] of [
      ["Home", Math.min, "2020-02-10"],
      ["End", Math.max, "2020-08-28"],
    ]) {
      for (const name of ["dose", "day"]) await control(page, name).press(key);
      expect(Number(await control(page, "dose").getAttribute("aria-valuetext")) / end(...COLUMNS.dose)).toBeCloseTo(
        1,
        4,
      );
      await page.getByRole("img", { name: `day = ${day}` }).waitFor();
    }
    expect(await control(page, "c").count()).toBe(0);
  });
});

describe("the results", () => {
  test("one click ranks the families that apply, for counts and for a 0/1 outcome", async () => {
    const x = Array.from({ length: 1500 }, (_, row) => (row % 10) / 3);
    const truth = defineModel("y ~ x", {
      coefficients: { "(Intercept)": 1, x: 1 },
      family: "nbinom1",
      dispersion: 3,
      zeroInflation: "~ 1",
      zeroCoefficients: { "(Intercept)": -1 },
    });
    const [y] = (await simulate(truth, { scope: "marginal", data: { x }, replicates: 1, seed: 1, workers: 0 })).counts;
    const page = await pageWith(
      "zeros.csv",
      csv({ x, y: [...y], ill: [...y].map((count) => Number(count > 9)) }),
      "y ~ x",
    );
    const rank = async () => {
      await click(page, "Rank the families");
      await region(page, "Other families").locator(".busy").waitFor({ state: "detached" });
      return rowsOf(page, "Families compared");
    };
    const ranked = await rank();
    // The generalised Poisson has the same variance as the true family, and may fit as well.
    const best = ranked.slice(0, 2).find(([name]) => name === "Zero-inflated negative binomial (nbinom1)");
    expect([ranked.length, ranked[0][2], best]).toEqual([13, "Best", expect.any(Array)]);
    await click(page, `Use ${best[0]}`);
    await fittedAs(page, `${best[0]} regression`);
    expect((await figuresOf(region(page, "Fitted model"))).AIC).toBe(toNumber(best[1]));
    expect(await rowsOf(page, "Families compared")).toHaveLength(13);

    await control(page, "Zero part").fill("");
    await control(page, "Family").selectOption("poisson");
    await setRole(page, "ill", "count");
    await fittedAs(page, "ill ~ x");
    expect((await rank()).map(([name]) => name).sort()).toEqual([
      "Binomial",
      "Binomial (cloglog)",
      "Binomial (probit)",
    ]);
    await click(page, "Use Binomial (probit)");
    await fittedAs(page, "Binomial (probit) regression");
    expect([await control(page, "Link").inputValue(), await page.locator(".notice.error").count()]).toEqual([
      "probit",
      0,
    ]);
  });

  test("the downloads of a weighted two-part fit hold what the page shows, and the script writes them too", async () => {
    const page = await trialPage("y ~ a + (1 | g)");
    const name = `trial${files}`;
    await control(page, "Family").selectOption("nbinom2");
    await openSection(page, "More options");
    await control(page, "Zero part").fill("~ c");
    await control(page, "Weights").selectOption("b");
    await fittedAs(page, "with the weights b");
    const { read } = runScript(await copiedCode(page), { [`${name}.csv`]: TRIAL });
    const [report, ratios, coefficients] = [
      await downloaded(page, "Download the report"),
      await downloaded(page, "Ratios"),
      await downloaded(page, "Coefficients"),
    ];
    for (const text of [report, read(`${name}-report.html`)]) expect(text).toMatch(/has not been checked[^<]*weights/);
    expect(ratios).toMatch(/\ncount,aprogabide,.*\nzero,c,/);
    expect(read(`${name}-coefficients.csv`)).toBe(coefficients);
    const [header, first] = coefficients.split("\n").map((line) => line.split(","));
    const dispersion = Number(first[header.indexOf("dispersion")]).toPrecision(3);
    await page.getByText(`The dispersion is ${dispersion}`).waitFor();
    await openSection(page, "A table for a paper");
    expect(await downloaded(page, "LaTeX")).toMatch(/\\begin\{tabular\}[^]*progabide[^]*Zero part/);
  });

  test("group rates come with their funnel plot", async () => {
    const page = await trialPage("y ~ a + (1 | g)");
    await openSection(page, "Group rates");
    await region(page, "Variance components")
      .getByRole("img", { name: /funnel|limits/i })
      .waitFor();
    const rates = await groupRates(fitSync("y ~ a + (1 | g)", COLUMNS), { workers: 0 });
    const highest = rates.find(({ rank }) => rank === 59);
    const total = seizures.reduce((sum, count, row) => sum + (String(subject[row]) === highest.level ? count : 0), 0);
    const [[level, observed, , ratio]] = await rowsOf(page, "Group rates");
    expect([level, toNumber(observed), toNumber(ratio)]).toEqual([
      highest.level,
      total,
      expect.closeTo(highest.ratio, 0),
    ]);
    expect((await downloaded(page, "All group rates as CSV")).trim().split("\n")).toHaveLength(1 + 59);
  });

  test("means and contrasts are the library's, with their degrees of freedom", async () => {
    const formula = "y ~ a * factor(b) + (1 | g)";
    const page = await trialPage(formula);
    const model = fitSync(formula, COLUMNS);
    await control(page, "Compare values of").selectOption("b");
    await control(page, "Separately by").selectOption("a");
    await control(page, "Compare as").selectOption("difference");
    const [mean] = marginalMeans(model, { scope: "marginal", by: ["b", "a"] }).rows;
    const { rows } = contrasts(model, { scope: "marginal", by: "b", within: "a", measure: "difference" });
    const [[where, value, , df]] = await rowsOf(page, "Means");
    expect([where, toNumber(value), toNumber(df)]).toEqual([
      "b = 1, a = placebo",
      expect.closeTo(mean.mean, 2),
      expect.closeTo(mean.df, 0),
    ]);
    expect((await rowsOf(page, "Contrasts")).map((row) => toNumber(row[1]))).toEqual(
      rows.map(({ difference }) => expect.closeTo(difference, 1)),
    );
    expect((await downloaded(page, "Contrasts as CSV")).trim().split("\n")).toHaveLength(1 + rows.length);
  });
});
