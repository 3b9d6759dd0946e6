import { expect, test } from "vitest";
import { inPageWords } from "../../playground/src/ui/words.ts";
import { fitSync, inspectTable } from "../../src/index.ts";
import { refusal } from "../support/refusal.ts";

const text = "A title\n\ny,x,w\n1,1,1\n\n0,2,oops\n2.5,3,1\n";
const report = await inspectTable(text, { workers: 0 });
const data = { file: new File([text], "a.csv"), options: {}, report };
const saidOf = (formula, options = {}) =>
  inPageWords(refusal(() => fitSync(formula, report.data, options)).message, data);

test("the library's rows become the file's lines", () => {
  expect(saidOf("y ~ x")).toMatch(/^On line 7, column "y" is 2.5/);
  expect(saidOf("x ~ log(w)")).toMatch(/^Line 6 of column "w" holds "oops"/);
});

test("its options become the page's controls", () => {
  expect(saidOf("I(x - 1) ~ 1", { family: "truncatedPoisson" })).toMatch(/add a zero part for a hurdle model/);
});
