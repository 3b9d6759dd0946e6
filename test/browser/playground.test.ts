// The four parts of the playground, walked as a user would.
import { describe, expect, test } from "vitest";
import { epilepsy } from "../../src/datasets/index.ts";
import { FORMULA, LOG_LIK } from "../support/epilepsy.ts";
import { click, control, copiedCode, downloaded, drop, figuresOf, fittedAs, goTo } from "./support/playground.ts";
import { openPlayground, region, rowsOf, runScript, toNumber } from "./support/playground.ts";

/** The opening model by lme4's glmer, with 25 nodes. */
const GLMER = {
  intercept: -1.59664,
  progabide: -0.320214,
  baseline: 1.025298,
  age: 0.010719,
  period: -0.058724,
  sd: 0.519024,
};
const SOON = { timeout: 60_000 };

/** The trial as a German spreadsheet saves it, with a code for missing, two spellings and dates that say no order. */
const SEMICOLONS = [
  "Studie 1990",
  "",
  "Patient;Behandlung;Anfälle vorher;Alter;Wochen;Datum;Anfälle",
  ...epilepsy.subject.map((subject, row) => {
    const { treatment, baseline, age, period, seizures } = epilepsy;
    const arm = row === 1 ? "Placebo" : treatment[row];
    return [`P${subject}`, arm, baseline[row], age[row], "2,0", `0${period[row]}/03/1990`, seizures[row]].join(";");
  }),
  "P60;placebo;12;30;2,0;01/03/1990;-99",
].join("\r\n");

/** Models agree to the bit, but a ratio is a `Math.exp` of one, whose last digit varies between JavaScript engines. */
const rounded = (csv) => csv.replace(/\d+\.\d{10,}/g, (digits) => Number(digits).toPrecision(12));

describe("Fit", () => {
  test("opens on the example, fitted and checked, under a policy that allows no connection", async () => {
    const { page } = await openPlayground();
    expect(await page.getByText("Your data never leaves this page").isVisible()).toBe(true);
    const policy = await page.locator("meta[http-equiv]").getAttribute("content");
    expect(policy).toMatch(/default-src 'none'; connect-src 'none'; form-action 'none'/);
    expect(policy).not.toMatch(/\*|https?:|'unsafe-/);

    await page.getByText("Tables, with p-values").click();
    const [term, ratio] = (await rowsOf(page, "Ratios"))[0];
    expect([term, toNumber(ratio)]).toEqual(["treatmentprogabide", expect.closeTo(Math.exp(GLMER.progabide), 3)]);
    expect(await rowsOf(page, "Standard deviations")).toEqual([["subject", "(Intercept)", "59", GLMER.sd.toFixed(3)]]);
    await page.getByRole("img", { name: /^Hanging rootogram/ }).waitFor();
    expect((await rowsOf(page, "Results of the checks"))[0].slice(0, 2)).toEqual(["Dispersion", "Flagged"]);
    await page.getByText("Residuals and influence").click();
    await expect.poll(() => region(page, "Checks").getByRole("img").count(), SOON).toBe(4);
    expect(await page.locator(".notice.error").count()).toBe(0);
  });

  test("goes from a semicolon-separated file to a report, which the copied code makes again", async () => {
    const { page } = await openPlayground();
    await drop(page, "Anfälle 1990.csv", SEMICOLONS);
    await page.getByText("Semicolon-separated text, decimal comma, names on line 3.").waitFor();
    await page.getByText("2 columns to settle").waitFor();
    await page.getByText("No model yet").waitFor();
    await click(page, "Merge the spellings");
    await page.getByText("1 column to settle").waitFor();

    const roles = {
      Anfälle: "Count",
      Patient: "Group",
      Behandlung: "Predictor",
      "Anfälle vorher": "Predictor, logged",
      Wochen: "Exposure",
    };
    for (const [column, label] of Object.entries(roles))
      await control(page, `Role of ${column}`).selectOption({ label });
    const formula = "Anfälle ~ Behandlung + log(`Anfälle vorher`) + offset(log(Wochen)) + (1 | Patient)";
    expect(await control(page, "Formula").inputValue()).toBe(formula);
    await region(page, "Model").getByText("-99").waitFor();

    await page.getByText("Reading options").click();
    await control(page, "Codes for missing").fill("-99");
    await page.keyboard.press("Enter");
    await fittedAs(page, "1 row left out");
    expect(await copiedCode(page)).toContain("await inspectTable(file");
    await click(page, "Day, month, year");
    await page.getByText("1990-03-02").waitFor();
    await page.getByText("More options").click();
    await control(page, "Reference level of Behandlung").selectOption("progabide");
    await page.locator(".results > :not([inert]) svg", { hasText: "Behandlungplacebo" }).first().waitFor();

    const report = await downloaded(page, "Download the report");
    expect(report).toMatch(/^<!doctype html>[^]*Behandlungplacebo[^]*Hanging rootogram/i);
    const { read } = runScript(await copiedCode(page), { "Anfälle 1990.csv": SEMICOLONS });
    expect(read("Anfälle 1990-model.json")).toBe(await downloaded(page, "Download the model"));
    expect(rounded(read("Anfälle 1990-ratios.csv"))).toBe(rounded(await downloaded(page, "Ratios")));
    const words = (html) => html.replace(/<svg[^]*?<\/svg>/g, "");
    expect(words(read("Anfälle 1990-report.html"))).toBe(words(report));
    expect((await downloaded(page, "Random effects")).trim().split("\n")).toHaveLength(1 + 59);

    // Its reference level leaves with the factor.
    await control(page, "Role of Behandlung").selectOption({ label: "Not used" });
    await fittedAs(page, "Anfälle ~ log(");
  });

  test("offers a way past a file that cannot be read", async () => {
    const { page } = await openPlayground();
    const buffer = Buffer.from("Größe,n\n1,2\n2,5\nnote\n3,4\n", "latin1");
    await page.locator("input[type=file]").setInputFiles({ name: "old.csv", mimeType: "text/csv", buffer });
    await page.getByText("No data yet").waitFor();
    await click(page, "Read as Western (Windows-1252)");
    await click(page, "Skip line 4");
    await page.getByText("3 rows, 2 columns").waitFor();
    await control(page, "Formula").fill("n ~ Größe");
    await fittedAs(page, "Poisson regression");
    await click(page, "Use the example");
    await fittedAs(page, "seizures ~");
  });

  test("reads a workbook's chosen sheet, and Parquet", async () => {
    const { page } = await openPlayground();
    const open = (name) => page.locator("input[type=file]").setInputFiles(`test/fixtures/files/${name}`);
    await open("two-tables.xlsx");
    await page.getByText("Not read", { exact: true }).waitFor();
    await control(page, "Sheet of a workbook").fill("2");
    await page.keyboard.press("Enter");
    await page.getByText("Format: xlsx").waitFor();
    expect(await control(page, "Sheet").locator("option").count()).toBeGreaterThan(2);
    await open("zstd.parquet");
    await page.getByText("Format: parquet").waitFor();
    expect(await rowsOf(page, "Columns")).not.toEqual([]);
  });

  test("underlines the token at fault, and puts the older results out of reach", async () => {
    const { page } = await openPlayground();
    await page.getByText("More options").click();
    for (const [box, text, token, message] of [
      ["Formula", "seizures ~ age + tretment", "tretment", 'Did you mean "treatment"?'],
      ["Formula", "seizures ~ age + $ period", "$", "has no meaning"],
      ["Formula", "seizures ~ sine(age)", "sine", "sine"],
      ["Zero part", "~ age + #", "#", "has no meaning"],
    ]) {
      if (box === "Zero part") await control(page, "Formula").fill(FORMULA);
      await control(page, box).fill(text);
      await expect.poll(() => page.locator("mark").allTextContents(), SOON).toEqual([token]);
      expect(
        await page
          .locator(".formula", { has: page.locator("mark") })
          .locator("[aria-invalid=true]")
          .inputValue(),
      ).toBe(text);
      expect(await page.locator(".formula-error:not(:empty)").textContent()).toContain(message);
      expect(await page.locator(".results > [inert]").count()).toBe(1);
    }
    await control(page, "Zero part").fill("");
    await fittedAs(page, FORMULA);
    expect((await figuresOf(region(page, "Fitted model")))["Log-likelihood"]).toBeCloseTo(LOG_LIK, 2);
    expect(await control(page, "Role of age").inputValue()).toBe("log");
  });

  test("cancels a fit that a newer formula has outrun", async () => {
    const { page } = await openPlayground();
    await page.getByText(/checks? flagged/).waitFor();
    await control(page, "Family").selectOption("nbinom1");
    await control(page, "Formula").fill("seizures ~ age + (0 + factor(period) | subject)");
    await page.getByText(/Fitting… step/).waitFor();
    const ended = Promise.any(page.workers().map((worker) => new Promise((resolve) => worker.once("close", resolve))));
    await control(page, "Formula").fill("seizures ~ period");
    await fittedAs(page, "seizures ~ period");
    await ended;
    expect(await region(page, "Fitted model").locator("code").textContent()).toBe("seizures ~ period");
  });

  test("tries another family in one click, and compares", async () => {
    const { page } = await openPlayground();
    await click(page, "Negative binomial (nbinom2)");
    await control(page, "Families compared").waitFor();
    const [better, current] = await rowsOf(page, "Families compared");
    expect([better[0], better[2], better[3], current[0], current[4]]).toEqual([
      "Negative binomial (nbinom2)",
      "Best",
      "<0.001",
      "Poisson",
      "Current",
    ]);
    await click(page, "Use Negative binomial (nbinom2)");
    await fittedAs(page, "Negative binomial (nbinom2) mixed model");
    expect((await figuresOf(region(page, "Fitted model"))).AIC).toBe(toNumber(better[1]));
    expect(await rowsOf(page, "Families compared")).toHaveLength(2);
    expect(runScript(await copiedCode(page)).read("epilepsy-model.json")).toBe(
      await downloaded(page, "Download the model"),
    );
  });

  test("keeps names and labels as text, on the page and in the code", async () => {
    const { page } = await openPlayground();
    const [count, arm] = ['n"); throw 1; ("`\\', "<img src=x>"];
    const lines = epilepsy.subject.map(
      (id, row) => `${id},${epilepsy.seizures[row]},${row % 2 ? "<b>on</b>" : "=1+1"},${row % 3}`,
    );
    const content = [`constructor,"${count.replaceAll('"', '""')}",${arm},__proto__`, ...lines].join("\n");
    const name = "it's <b>${1}.csv";
    await drop(page, name, content);
    await control(page, "Type of __proto__").selectOption("text");
    await page.locator("[aria-busy=false]").waitFor();
    for (const [column, role] of [
      [count, "count"],
      [arm, "predictor"],
      ["__proto__", "predictor"],
      ["constructor", "group"],
    ]) {
      await control(page, `Role of ${column}`).selectOption(role);
    }
    await fittedAs(page, "| constructor");
    expect(await downloaded(page, "Download the report")).not.toMatch(/<img|<b>on/);
    const { read } = runScript(await copiedCode(page), { [name]: content });
    expect(read("it's <b>${1}-model.json")).toBe(await downloaded(page, "Download the model"));
    await goTo(page, "Explore");
    await control(page, "__proto__").selectOption("2");
    await page.getByRole("img", { name: /__proto__ = 2/ }).waitFor();
    expect(await page.locator("main img, .notice.error").count()).toBe(0);
  });
});

test("Explore: the random effect moves the conditional distribution alone, and covariates move both", async () => {
  const { page } = await openPlayground();
  await goTo(page, "Explore");
  await control(page, "treatment").selectOption("progabide");
  for (const [name, value] of Object.entries({ baseline: "12", age: "30", period: "2" }))
    await control(page, name).fill(value);
  const typical = Math.exp(
    GLMER.intercept + GLMER.progabide + GLMER.baseline * Math.log(12) + 30 * GLMER.age + 2 * GLMER.period,
  );
  const marginal = typical * Math.exp(GLMER.sd ** 2 / 2);
  const means = () =>
    Promise.all(["Conditional", "Marginal"].map(async (side) => (await figuresOf(region(page, side))).Mean));
  const near = (...values) => values.map((value) => toNumber(value.toFixed(2)));
  await expect.poll(means, SOON).toEqual(near(typical, marginal));

  await control(page, "subject").focus();
  for (let step = 0; step < 10; step++) await page.keyboard.press("ArrowRight");
  await expect.poll(means, SOON).toEqual(near(typical * Math.exp(GLMER.sd), marginal));
  await page.getByRole("img", { name: /Conditional.*Marginal.*baseline = 12/ }).waitFor();
});

test("Plan a study: the curve sharpens, stops when asked, and is the one that its code gives", async () => {
  const visit = await openPlayground();
  const { page } = visit;
  const points = () => rowsOf(page, "Power by size");
  const width = async () =>
    (await points())[1][2]
      .split(" to ")
      .map(toNumber)
      .reduce((low, high) => high - low);
  await goTo(page, "Plan a study");
  await page.getByText("No curve yet").waitFor();
  await control(page, "Replicates per size").fill("1000000");
  await page.keyboard.press("Enter");
  await expect.poll(points, SOON).toHaveLength(8);
  const first = await width();
  await expect.poll(width, SOON).toBeLessThan(0.8 * first);
  expect(page.workers().length).toBe(await page.evaluate("navigator.hardwareConcurrency"));
  await click(page, "Stop");
  await page.getByText("Stopped.").waitFor();
  const stopped = await points();
  await page.waitForTimeout(500);
  expect(await points()).toEqual(stopped);
  await page.getByRole("img", { name: /^Power/ }).waitFor();

  await control(page, "Replicates per size").fill("200");
  await page.getByText("The description has changed").waitFor();
  await click(page, "Simulate");
  await page.getByText("1,600 of 1,600 studies").waitFor();
  await page.getByText(/^About \d+ subjects give 80% power/).waitFor();
  await page.getByText("Code", { exact: true }).click();
  const { read } = runScript(
    `${await copiedCode(page)}(await import("node:fs")).writeFileSync("points", JSON.stringify(points));`,
  );
  const expected = JSON.parse(read("points")).map(({ groups, power }) => [
    String(groups),
    `${(100 * power).toFixed(1)}%`,
  ]);
  expect((await points()).map((row) => row.slice(0, 2))).toEqual(expected);
});

test("Benchmark: it can be stopped, and run to the end with answers that agree", async () => {
  const { page } = await openPlayground();
  await goTo(page, "Benchmark");
  await click(page, "Run the benchmark");
  await click(page, "Stop");
  await page.getByText("Stopped.").waitFor();
  await click(page, "Run the benchmark");
  await page.getByText("Finished.").waitFor();
  expect(await page.locator(".race .badge").allTextContents()).toEqual([
    ...Array(3).fill("Answers agree to 8 digits"),
    "Identical to the last bit",
  ]);
  const times = (await page.locator(".race b").allTextContents()).map(toNumber);
  expect(times.filter((time) => time > 0)).toHaveLength(3 * 3 + 2);
});

test("on a phone, no part is wider than the screen, and the theme follows the system until it is switched", async () => {
  const { page } = await openPlayground({ viewport: { width: 340, height: 700 }, hasTouch: true, colorScheme: "dark" });
  await page.getByRole("img", { name: /^Hanging rootogram/ }).waitFor();
  await page.evaluate(() => document.querySelectorAll("details").forEach((section) => (section.open = true)));
  for (const part of ["Fit", "Explore", "Plan a study", "Benchmark"]) {
    await goTo(page, part);
    expect(await page.evaluate("document.documentElement.scrollWidth"), part).toBeLessThanOrEqual(340);
  }
  const red = async () =>
    toNumber((await page.evaluate("getComputedStyle(document.documentElement).backgroundColor")).slice(4, 7));
  expect(await red()).toBeLessThan(50);
  await click(page, "Dark theme");
  expect(await red()).toBeGreaterThan(200);
});
