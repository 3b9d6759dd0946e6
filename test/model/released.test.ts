// Files that release 0.1.0 wrote. They must open whole for ever: never make the fixture again with a later build.
import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { loadModel, marginalMeans, predict, saveModel } from "../../src/index.ts";
import { jsonReplacer } from "../../src/model/json.ts";
import { refusal } from "../support/refusal.ts";
import { expectRelative } from "../support/relative.ts";

const { rows, files } = JSON.parse(gunzipSync(readFileSync("test/fixtures/saved-0.1.0.json.gz")).toString());

test.each(files)("$name with $include opens whole", ({ name, include, text, predictions }) => {
  const model = loadModel(text);
  expect(
    JSON.parse(JSON.stringify(model, (key, value) => (Object.is(value, -0) ? "-0" : jsonReplacer(key, value)))),
  ).toMatchObject(JSON.parse(text).model);
  expect(loadModel(saveModel(model, { include }))).toEqual(model);
  expect(refusal(() => loadModel(text.replace('"converged":true', '"converged":false'))).message).toContain("changed");
  for (const [scope, expected] of Object.entries(predictions)) {
    // That release's posteriors were rough without the data, and for crossed factors.
    if (scope === "posterior" && (!include.includes("data") || name === "crossed")) continue;
    const found = predict(model, rows, { scope });
    for (const [field, values] of Object.entries(expected)) {
      if (scope === "posterior" && field === "stdError") continue;
      values.forEach((value, row) =>
        value === null ? expect(found[field][row]).toBeNaN() : expectRelative(found[field][row], value, 1e-5),
      );
    }
  }
});

test.each(["poisson", "aliased", "separated"])(
  "the effects of the %s model give its posterior without its data",
  (name) => {
    const [lean, whole] = ["effects", "effects,data"].map((kept) => {
      const model = loadModel(files.find((file) => file.name === name && String(file.include) === kept).text);
      expect(model.inference).toBe("asymptotic");
      return predict(model, rows, { scope: "posterior" }).mean;
    });
    whole.forEach((mean, row) => expectRelative(lean[row], mean, 1e-4));
  },
);

test("a level that diverged in such a file still does, and the others do not", () => {
  const model = loadModel(files.find(({ name, include }) => name === "separated" && include.length === 2).text);
  const means = marginalMeans(model, { scope: "typical", by: "f" }).rows.map(({ mean }) => mean);
  expect(means[0]).toBe(0);
  expect(Math.min(means[1], means[2])).toBeGreaterThan(1);
});
