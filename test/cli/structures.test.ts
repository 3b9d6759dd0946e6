import { readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { squareMap } from "../../bench/studies/dependence.mjs";
import { fitSync, writeCsv } from "../../src/index.ts";
import { commandLine } from "../support/cli.ts";

const { path, run } = commandLine();
const { data, structures } = squareMap(1, { side: 6, drift: 0.5 });
const named = { ...data, area: data.area.map((k) => `zone${k}`) };
const pairs = structures.area.neighbours.map(([a, b]) => `zone${a},zone${b}\n`).join("");
writeFileSync(path("map.csv"), writeCsv(named));
writeFileSync(path("pairs.csv"), `from,to\n${pairs}`);
writeFileSync(path("bare.csv"), pairs);

function logLikOf(...args: string[]): number {
  const { stdout, stderr } = run(["fit", ...args, "--json"]);
  expect(stderr).toBe("");
  return JSON.parse(stdout).logLik;
}

test.each(["pairs.csv", "area=bare.csv"])("--neighbours %s gives the library's fit", (file) => {
  const { logLik } = fitSync("y ~ car(area)", data, { structures });
  expect(logLikOf("map.csv", "y ~ car(area)", "--neighbours", file)).toBeCloseTo(logLik, 6);
});

test("--covariance reads R's write.csv of a matrix, and the identity is a random intercept", () => {
  const lines = data.area.map((i) => `"${i}",${data.area.map((j) => Number(i === j))}\n`);
  writeFileSync(path("matrix.csv"), `"",${data.area.map((j) => `"${j}"`)}\n${lines.join("")}`);
  writeFileSync(path("numbered.csv"), writeCsv(data));
  const found = logLikOf("numbered.csv", "y ~ related(area)", "--covariance", "matrix.csv", "--quadrature", "laplace");
  expect(found).toBeCloseTo(fitSync("y ~ (1 | area)", data, { quadrature: "laplace" }).logLik, 4);
});

test("a saved model holds no map, and takes it back", () => {
  run(["fit", "map.csv", "y ~ car(area)", "--neighbours", "pairs.csv", "--save", "model.json"]);
  expect(readFileSync(path("model.json"), "utf8")).not.toContain("zone");
  expect(run(["predict", "model.json", "map.csv", "--scope", "marginal"]).status).toBe(0);
  const diagnose = ["diagnose", "model.json", "map.csv", "--replicates", "39", "--workers", "0"];
  expect(run(diagnose).stderr).toContain("--neighbours");
  const { stdout } = run([...diagnose, "--neighbours", "pairs.csv", "--coordinates", "east,north"]);
  expect(stdout).toMatch(/Spatial correlation of east:north.*\nSpatial correlation of area/);
  writeFileSync(path("other.csv"), `${pairs}zone0,elsewhere\n`);
  expect(run([...diagnose, "--neighbours", "other.csv"]).stderr).toContain("not the one");
});
