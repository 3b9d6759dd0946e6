import { afterAll, expect, test } from "vitest";
import { fitMany, fitSync, shutdown } from "../../src/index.ts";
import { plotVolcano } from "../../src/plot/node.ts";
import { generateGenes } from "../../bench/genes.mjs";

afterAll(shutdown);
const { data, names } = generateGenes(6, { rows: 400, g: 10 });
const FORMULA = "~ treated + x1 + (1 | g)";
const here = { workers: 0, family: "nbinom2" } as const;

function sparse(columns: Record<string, number[]>, wanted: string[]) {
  const entries = wanted.map((name) =>
    columns[name].flatMap((count, row) => (count ? [[row, count]] : [])).toReversed(),
  );
  const starts = [0, ...entries.map((_, k) => entries.slice(0, k + 1).flat().length)];
  return { names: wanted, starts, rows: entries.flat().map(([row]) => row), counts: entries.flat().map(([, y]) => y) };
}

test.each([
  ["~ treated + x1 + (1 | g)", { family: "nbinom2" }],
  ["~ treated + scale(x1) + offset(log(size)) + (1 | g)", { inference: "asymptotic" }],
  ["~ treated + s(x1, k = 5)", { zeroInflation: "~ 1", weights: "w" }],
  ["~ treated + (1 | g) + (1 | batch)", { family: "truncatedPoisson", zeroInflation: "~ x1" }],
  ["~ g + (1 | batch)", { family: "nbinom1", dispersion: "~ treated" }],
  ["cbind(.response, 500 - .response) ~ treated + (1 | g)", { family: "binomial" }],
] as const)("%s equals single fits, where rows are missing or empty too", async (formula, options) => {
  const size = data.y5.map((count, row) => (row < 40 && count + data.y6[row] === 0 ? 0 : 1 + (row % 3)));
  const columns = {
    ...data,
    x1: data.x1.with(3, NaN),
    y6: data.y6.with(50, null),
    size,
    batch: size.map((_, row) => row % 13),
    w: size.map((each) => each + 1),
  };
  const { rows, fits } = await fitMany(formula, columns, { ...options, responses: ["y5", "y6"], workers: 0 });
  for (const { response, logLik, nObs, warnings } of fits) {
    const model = fitSync(
      formula[0] === "~" ? response + formula : formula.replaceAll(".response", response),
      columns,
      options,
    );
    expect([logLik, nObs, warnings]).toEqual([model.logLik, model.nObs, model.warnings]);
    const own = rows.filter((row) => row.response === response);
    expect(own.slice(0, model.coefficients.length)).toMatchObject(model.coefficients);
    expect(own.length).toBe(
      [model.coefficients, model.zeroCoefficients ?? [], model.dispersionCoefficients ?? [], model.smooths].flat()
        .length,
    );
  }
});

test("sparse counts, another order and workers change nothing", async () => {
  const plain = await fitMany(FORMULA, data, { ...here, responses: names });
  const seen: unknown[] = [];
  const responses = sparse(data, names.toReversed());
  const pending = fitMany(FORMULA, data, {
    ...here,
    workers: 2,
    responses,
    onProgress: (state) => void seen.push(state),
  });
  responses.counts.fill(0);
  const other = await pending;
  expect(other.fits.toReversed()).toEqual(plain.fits);
  expect(other.rows.toSorted((a, b) => a.response.localeCompare(b.response))).toEqual(plain.rows);
  expect(seen.at(-1)).toEqual({ completed: 6, total: 6 });
});

test("a hopeless response is reported, and the others are adjusted by term without it", async () => {
  const columns = { ...data, none: data.y1.map(() => 0), half: data.y1.with(7, 0.5) };
  const result = await fitMany(FORMULA, columns, { ...here, responses: ["none", "half", ...names] });
  const { rows, fits } = result;
  expect(fits.map(({ converged }) => converged)).toEqual([false, false, ...names.map(() => true)]);
  expect(fits[0].warnings).toMatchObject([{ code: "not-estimable" }]);
  expect(fits[1].warnings[0].message).toContain('In row 8, column "half" is 0.5');
  expect(rows.slice(0, 6).map(({ adjustedPValue }) => adjustedPValue)).toEqual(Array(6).fill(NaN));
  for (const { term, pValue, adjustedPValue } of rows.slice(6)) {
    // By definition: the least rate at which some cut-off from this p-value upwards is taken.
    const all = rows.slice(6).flatMap((row) => (row.term === term ? row.pValue : []));
    const rates = all.filter((p) => p >= pValue).map((p) => (p * all.length) / all.filter((q) => q <= p).length);
    expect(adjustedPValue).toBeCloseTo(Math.min(...rates), 14);
  }
  const plot = plotVolcano(result, { term: "x1", alpha: 0.2 });
  const up = rows.filter((row) => row.term === "x1" && row.adjustedPValue < 0.2 && row.estimate > 0);
  expect(plot.textContent).toContain(`Higher (${up.length})`);
  expect(plot.textContent).toContain("finite estimate: 2.");
});

test("it can be cancelled on the way", async () => {
  const control = new AbortController();
  const options = { ...here, responses: names, signal: control.signal, onProgress: () => control.abort() };
  await expect(fitMany(FORMULA, data, options)).rejects.toMatchObject({ code: "cancelled" });
});

const one = { names: ["a"], starts: [0, 2], rows: [0, 1], counts: [1, 1] };
test.each([
  ["y1 ~ treated", names, "Start the formula"],
  ["~ dose", names, '"dose"'],
  [FORMULA, undefined, "responses must be"],
  [FORMULA, ["y1", "y1"], "Two responses"],
  [FORMULA, ["y0"], '"y0"'],
  [FORMULA, ["g"], "column of numbers"],
  [FORMULA, { ...one, rows: [1, 400] }, "from 0 to 399"],
  [FORMULA, { ...one, rows: [1, 1] }, "at most once"],
  [FORMULA, { ...one, starts: [0] }, "one entry more"],
])("%s with %j is refused", async (formula, responses, message) => {
  await expect(fitMany(formula, data, { ...here, responses } as never)).rejects.toThrow(message);
});
