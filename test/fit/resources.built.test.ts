// The built package in a child process, which has a cap on its heap, on the engine's memory and on its time.
import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";

const PRELUDE = `
  import { fitSync } from "countmix";
  import { epilepsy } from "countmix/datasets";
  const column = (length, value) => Float64Array.from({ length }, (_, i) => value(i));
  const scattered = (length, levels) => {
    let state = 1;
    return column(length, () => (state = (state * 48271) % 2147483647) % levels);
  };
  const usual = () => fitSync("seizures ~ treatment + (1 | subject)", epilepsy);
  function attempt(call) {
    try {
      call();
    } catch ({ code, message }) {
      return { code, message, next: usual().converged, megabytes: process.resourceUsage().maxRSS / 1024 };
    }
  }`;

function underCaps(expression, megabytes = 256) {
  const caps = ["--max-old-space-size=128", `--wasm-max-mem-pages=${megabytes * 16}`, "--expose-gc"];
  const script = `${PRELUDE}\nconsole.log(JSON.stringify(${expression}));`;
  const child = spawnSync(process.execPath, [...caps, "--input-type=module", "-e", script], {
    encoding: "utf8",
    timeout: 100_000,
  });
  expect(child.status, child.stderr).toBe(0);
  return JSON.parse(child.stdout);
}

const LETTERS = [..."abcdefghijklmnopqrstuvwxyz"];
const crossed = (rows, levels) => `{
  y: scattered(${rows}, 7), a: scattered(${rows}, ${levels + 7}), b: scattered(${rows}, ${levels}), c: scattered(${rows}, 60),
}`;

test.each([
  ["a formula that multiplies out", `"y ~ (${LETTERS.join(" + ")})^20", {}`, /2,500/],
  ["an interaction of wide factors", `"y ~ factor(a) * factor(b)", ${crossed(1e5, 2000)}`, /2,500/],
  ["an id as a fixed factor", `"y ~ factor(a)", ${crossed(2e5, 1e5)}`, /2,500/],
  ["deep brackets", `"y ~ " + "(".repeat(4e4) + "x" + ")".repeat(4e4), {}`, /50/],
  ["a wide factor as a random slope", `"y ~ (factor(c) | a)", ${crossed(1e5, 100)}`, /32/],
  ["too many nodes", `"y ~ (b + c + I(c^2) | a)", ${crossed(1e5, 100)}, { quadrature: 50 }`, /6,250,000/],
  ["too many rows", `"y ~ 1", { y: new Uint8Array(2e7 + 1) }`, /20,000,000/],
])("%s is refused in little memory, and the next call works", (_, call, size) => {
  const { code, message, next, megabytes } = underCaps(`attempt(() => fitSync(${call}))`);
  expect([code, next]).toEqual(["too-large", true]);
  expect(message).toMatch(size);
  expect(megabytes).toBeLessThan(400);
});

test("a host that has too little memory gives an error, and the next call works", () => {
  const { code, message, next } = underCaps(`attempt(() => fitSync("y ~ c + (1 | a)", ${crossed(1e6, 1000)}))`, 16);
  expect([code, next]).toEqual(["too-large", true]);
  expect(message).toMatch(/working memory/);
});

test("memory is flat over 10,000 fits, failures among them", () => {
  const [early, late] = underCaps(
    `[1000, 9000].map((fits) => {
      for (let i = 0; i < fits; i++) {
        if (i % 100 === 0) attempt(() => fitSync("seizures ~ offset(1e5 * age) + (1 | subject)", epilepsy));
        else if (i % 100 === 1) fitSync("seizures ~ (1 | subject) + (1 | period)", epilepsy, { family: "nbinom2" });
        else usual();
      }
      gc();
      gc();
      const { heapUsed, external } = process.memoryUsage();
      return heapUsed + external;
    })`,
    16,
  );
  expect(late - early).toBeLessThan(2 ** 20);
});
