// Functions whose code loads on first use must still read their arguments at the call.
import { expect, test } from "vitest";
import { epilepsy } from "../../src/datasets/index.ts";
import { bootstrap, confint, fitSync, power, shutdown } from "../../src/index.ts";

const model = fitSync("seizures ~ age + (1 | subject)", epilepsy);
const RUN = { seed: 1, replicates: 8, workers: 0 };

test("power keeps the data and options of its call", async () => {
  const given = () => ({ ...RUN, term: "age", data: structuredClone(epilepsy), analysis: { inference: "asymptotic" } });
  const options = given();
  const running = power(model, options);
  options.data.age.fill(0);
  options.analysis.inference = "neither";
  options.replicates = 2;
  expect(await running).toEqual(await power(model, given()));
});

test("a bootstrap keeps the rows that it predicts for", async () => {
  const given = () => ({ ...RUN, predict: { data: [{ age: 30 }], scope: "typical" } });
  const options = given();
  const running = bootstrap(model, options);
  options.predict.data[0].age = 90;
  expect(await running).toEqual(await bootstrap(model, given()));
});

test("shutdown cancels a call whose code is still loading", async () => {
  const refused = expect(confint(model)).rejects.toMatchObject({ code: "cancelled" });
  await shutdown();
  await refused;
});
