// The parts of the playground that simulate: the planner and the benchmark.
import { expect, test } from "vitest";
import {
  click,
  control,
  downloaded,
  goTo,
  rowsOf,
  runScript,
  sharedPage,
  SOON,
  toNumber,
} from "./support/playground.ts";

async function planner(kind, answers) {
  const page = await sharedPage();
  await goTo(page, "Plan a study");
  await control(page, "What is randomised").selectOption(kind);
  for (const [label, text] of Object.entries(answers)) await control(page, label).fill(text);
  return page;
}

async function answerOf(page) {
  await click(page, "Find the sample size");
  return page.locator(".headline").textContent();
}

test("the answer to a rate alone is the formula's, and rests on defaults that it restates", async () => {
  const page = await planner("subjects", { "Events per visit": "3", "Rate ratio": "0,7" });
  const [total, perArm] = (await answerOf(page))
    .match(/^(\d+) subjects give 80% power: (\d+) in each arm$/)
    .slice(1)
    .map(Number);
  // Each subject's log rate is known with a variance of about sd^2 + 1 / (its mean count).
  const variance = 2 * 0.5 ** 2 + (1 / 3 + 1 / 2.1) * Math.exp(-(0.5 ** 2) / 2);
  expect(perArm / (((1.96 + 0.8416) ** 2 * variance) / Math.log(0.7) ** 2)).toBeCloseTo(1, 0.6);
  expect(total).toBe(2 * perArm);
  await page.getByText(/allows \d+ to \d+ subjects/).waitFor();
  expect(await downloaded(page, "Download the paragraph")).toMatch(
    new RegExp(
      `1 visit for each subject and no dropout.*3 events per visit.*ratio of 0.7,.*5% level.*needs ${total} subjects`,
    ),
  );
});

test("any allocation is met exactly, and the figure, the table and the script can be kept", async () => {
  const page = await planner("subjects", {
    "Control : treated": "3:2",
    "Target power, %": "90",
    "Trials per size": "200",
  });
  const [total, controls, treated] = (await answerOf(page))
    .match(/^(\d+) .*: (\d+) control and (\d+) treated$/)
    .slice(1)
    .map(Number);
  expect([controls + treated, 2 * controls]).toEqual([total, 3 * treated]);
  expect(await downloaded(page, "Download the figure")).toMatch(/<svg[^]*Target 90%/);
  const sizes = await rowsOf(page, "Power by size");
  expect((await downloaded(page, "Download the table")).trim().split("\n")).toHaveLength(1 + sizes.length);
  expect(runScript(await downloaded(page, "Download the script")).output).toMatch(new RegExp(`^${total} subjects`));
});

test("the wheel changes nothing, a slip is refused, and results of another description fade", async () => {
  const page = await planner("subjects", { "Trials per size": "1,000,000" });
  const ratio = control(page, "Rate ratio");
  await click(page, "Find the sample size");
  await page.getByRole("img", { name: /^Power/ }).waitFor();
  await ratio.click();
  await page.mouse.wheel(0, 120);
  await expect.poll(() => page.evaluate("scrollY"), SOON).toBeGreaterThan(0);
  expect([await ratio.inputValue(), await page.getByText(/^Trying/).isVisible()]).toEqual(["0,7", true]);

  await ratio.fill("0.7x");
  await page.getByText("The faded results are of an earlier description").waitFor();
  expect(await page.locator(".plan [inert] svg").count()).toBe(1);
  await click(page, "Find the sample size");
  await page.getByText("Give a number from 0.01 to 100.").waitFor();
  await ratio.fill("0.7");
  await page.getByText("The search stopped").waitFor();
  expect(await page.locator(".plan [inert]").count()).toBe(0);
});

test("cluster and stepped-wedge trials are counted in clusters, and tested with the adjustment", async () => {
  const usual = { "Trials per size": "100", "Subjects per cluster": "5" };
  const page = await planner("clusters", { ...usual, "Control : treated": "1:1" });
  expect(await answerOf(page)).toMatch(/^\d+ clusters give 90% power: \d+ in each arm$/);
  await planner("wedge", { Periods: "4" });
  const [total, perStep] = (await answerOf(page))
    .match(/^(\d+) clusters .*: (\d+) at each of 3 steps$/)
    .slice(1)
    .map(Number);
  expect(total).toBe(3 * perStep);
  expect(await downloaded(page, "Download the script")).toMatch(/steppedWedge[^]*"adjusted".*factor\(visit\)/);
});

test("Benchmark: with few groups the adjusted intervals hold, and the asymptotic ones fall short", async () => {
  const page = await sharedPage();
  await goTo(page, "Benchmark");
  await click(page, "Run the study");
  await page.getByText("The study has finished.").waitFor();
  const rows = (await rowsOf(page, "Coverage")).map((row) => row.map(toNumber));
  for (const [, adjusted] of rows) expect(Math.abs(adjusted - 95)).toBeLessThan(2);
  expect(rows[0][2]).toBeLessThan(90);
});

test("Benchmark: the races can be stopped, and run to the end with answers that agree", async () => {
  const page = await sharedPage();
  await goTo(page, "Benchmark");
  await click(page, "Run the benchmark");
  await click(page, "Stop");
  await page.getByText("Stopped.").waitFor();
  await click(page, "Run the benchmark");
  await page.getByText("Finished.", { exact: true }).waitFor();
  expect(await page.locator(".race .badge").allTextContents()).toEqual([
    ...Array(3).fill("Answers agree to 8 digits"),
    "Identical to the last bit",
  ]);
  const times = (await page.locator(".race b").allTextContents()).map(toNumber);
  expect(times.filter((time) => time > 0)).toHaveLength(3 * 3 + 2);
});
