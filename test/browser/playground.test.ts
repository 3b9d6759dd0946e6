// The playground, walked as a newcomer would.
import { describe, expect, onTestFinished, test } from "vitest";
import { epilepsy } from "../../src/datasets/index.ts";
import { FORMULA, LOG_LIK } from "../support/epilepsy.ts";
import { launchFirefox, launchWebKit, openPage } from "./support/browsers.mjs";
import { click, control, copiedCode, downloaded, drop, figuresOf, fittedAs, goTo } from "./support/playground.ts";
import { openPlayground, region, rowsOf, runScript, siteUrl, SOON, toNumber } from "./support/playground.ts";

/** The opening model by lme4's glmer, with 25 nodes. */
const GLMER = {
  intercept: -1.59664,
  progabide: -0.320214,
  baseline: 1.025298,
  age: 0.010719,
  period: -0.058724,
  sd: 0.519024,
};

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
    expect([term, toNumber(ratio)]).toEqual([
      "treatment: progabide against placebo",
      expect.closeTo(Math.exp(GLMER.progabide), 3),
    ]);
    expect(await rowsOf(page, "Standard deviations")).toEqual([["subject", "(Intercept)", "59", GLMER.sd.toFixed(3)]]);
    await page.getByRole("img", { name: /^Hanging rootogram/ }).waitFor();
    expect((await rowsOf(page, "Results of the checks"))[0].slice(0, 2)).toEqual(["Dispersion", "Flagged"]);
    await page.getByText("Residuals and influence").click();
    await expect.poll(() => region(page, "Checks").getByRole("img").count(), SOON).toBe(4);
    expect(await page.locator(".notice.error").count()).toBe(0);
  });

  test("says what its ratios compare, and gives advice that the page can follow", async () => {
    const { page } = await openPlayground();
    const plot = await region(page, "Rate ratios").getByRole("img").textContent();
    expect(plot).toMatch(/For the same subject[^]*progabide against placebo/);
    await page.getByText(/checks flagged/).waitFor();
    expect(await region(page, "Checks").textContent()).not.toMatch(/zeroInflation/);
    await page.getByText("Residuals and influence").click();
    await control(page, "Largest residuals").waitFor();
    // The visit with 76 seizures.
    expect((await rowsOf(page, "Largest residuals"))[0].slice(0, 2)).toEqual([
      `Row ${epilepsy.seizures.indexOf(76) + 1}`,
      "76",
    ]);
    await page.getByText("Profile and robust intervals").click();
    await click(page, "Robust intervals");
    await control(page, "Robust intervals").waitFor();
    await page
      .getByRole("button", { name: /nbinom2/ })
      .first()
      .click();
    await fittedAs(page, "Negative binomial (nbinom2) mixed model");
    expect(runScript(await copiedCode(page)).read("epilepsy-model.json")).toBe(
      await downloaded(page, "Download the model"),
    );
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
    await click(page, "“-99” means missing");
    await fittedAs(page, "1 row left out");
    expect(await copiedCode(page)).toContain("await inspectTable(file");
    await click(page, "Day, month, year");
    await page.getByText("1990-03-02").waitFor();
    await page.getByText("More options").click();
    await control(page, "Reference level of Behandlung").selectOption("progabide");
    await page.locator(".results > :not([inert]) svg", { hasText: "placebo against progabide" }).first().waitFor();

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
    // The worker never hears of this fit, so it lasts however quick the engine is.
    await page.evaluate(() => {
      const post = Worker.prototype.postMessage;
      Worker.prototype.postMessage = function (...message) {
        if (JSON.stringify(message).includes("seizures ~ age")) document.body.dataset.held = "true";
        else post.apply(this, message);
      };
    });
    await control(page, "Formula").fill("seizures ~ age + (1 | subject)");
    await page.locator("body[data-held]").waitFor();
    const ended = Promise.any(page.workers().map((worker) => new Promise((resolve) => worker.once("close", resolve))));
    await control(page, "Formula").fill("seizures ~ period");
    await fittedAs(page, "seizures ~ period");
    await ended;
    expect(await region(page, "Fitted model").locator("code").textContent()).toBe("seizures ~ period");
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
  for (const [name, value] of Object.entries({ baseline: 12, age: 30, period: 2 })) {
    const below = new Set(epilepsy[name].filter((each) => each < value));
    await control(page, name).fill(String(below.size));
  }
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

test("on a phone every column is in sight, and so is the plot that a slider moves", async () => {
  const { page } = await openPlayground({ viewport: { width: 340, height: 600 }, hasTouch: true });
  await page.getByRole("img", { name: /^Hanging rootogram/ }).waitFor();
  await page.evaluate(() => document.querySelectorAll("details").forEach((section) => (section.open = true)));
  await control(page, "Largest residuals").waitFor();
  for (const part of ["Fit", "Plan a study", "Benchmark", "Explore"]) {
    await goTo(page, part);
    const overflowing = await page
      .locator("html, .scroll")
      .evaluateAll((boxes) => boxes.filter((box) => box.scrollWidth > box.clientWidth).map((box) => box.ariaLabel));
    expect(overflowing, part).toEqual([]);
  }
  for (const name of ["subject", "baseline"]) {
    await control(page, name).press("ArrowRight");
    const [plot, slider] = await Promise.all(
      [page.locator(".explore figure"), control(page, name)].map((each) => each.boundingBox()),
    );
    expect([plot.y >= 0, plot.y + plot.height <= slider.y, slider.y + slider.height <= 600], name).toEqual([
      true,
      true,
      true,
    ]);
  }
});

test("the theme follows the system until it is switched, and print is dark on white in either", async () => {
  const { page } = await openPlayground({ colorScheme: "dark" });
  const redOf = async (selector, property) =>
    toNumber(
      (
        await page
          .locator(selector)
          .first()
          .evaluate((element, name) => getComputedStyle(element)[name], property)
      ).slice(4, 7),
    );
  const isDark = async () => [
    (await redOf(".card", "backgroundColor")) < 50,
    (await redOf("figure text", "fill")) > 200,
  ];
  expect(await isDark()).toEqual([true, true]);
  await page.emulateMedia({ media: "print" });
  expect(await isDark()).toEqual([false, false]);
  await page.emulateMedia({ media: "screen" });
  await click(page, "Dark theme");
  expect(await isDark()).toEqual([false, false]);
});

test.each([
  ["Firefox", launchFirefox],
  ["WebKit", launchWebKit],
])("%s fits and checks the example, and reads a file", async (_, launch) => {
  const browser = await launch();
  onTestFinished(() => browser.close());
  const { page, errors } = await openPage(browser, siteUrl());
  const shows = (text) =>
    expect.poll(() => page.evaluate("document.querySelector('main').textContent"), SOON).toMatch(text);
  await shows(/checks flagged[^]*Hanging rootogram/);
  await page.evaluate(() => {
    const [input, transfer] = [document.querySelector("input[type=file]"), new DataTransfer()];
    transfer.items.add(new File(["y,x\n1,2\n3,4\n"], "small.csv"));
    Object.assign(input, { files: transfer.files }).dispatchEvent(new Event("change"));
  });
  await shows(/2 rows, 2 columns[^]*No model yet/);
  expect(errors).toEqual([]);
});
