import { expect, test } from "vitest";
import { compareAnswers } from "../../bench/harness/answers.mjs";

const ours = { logLik: -100, estimates: [1, 2], errors: [0.1, 0.2], sds: [0.6, 0.3] };

test("answers agree whatever the order of their random terms", () => {
  expect(compareAnswers(ours, { ...ours, sds: [0.3, 0.6] }).agree).toBe(true);
});

test.each([
  { logLik: -100.1 },
  { estimates: [1, 2.02] },
  { estimates: [1] },
  { errors: [0.1, null] },
  { sds: [0.6, 0.31] },
])("answers differ on %o", (change) => expect(compareAnswers(ours, { ...ours, ...change }).agree).toBe(false));
