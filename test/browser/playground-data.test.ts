// Files in the playground: what they leave open, how that is settled, and what outlives a change of file.
import { expect, test } from "vitest";
import { epilepsy } from "../../src/datasets/index.ts";
import { workbookOf } from "../support/workbook.ts";
import { click, control, csv, drop, figuresOf, fittedAs, openSection, pageWith } from "./support/playground.ts";
import { region, rowsOf, sharedPage, SOON } from "./support/playground.ts";

const { subject, treatment, seizures } = epilepsy;
const counts = [...seizures];
const columnRow = async (page, name) => (await rowsOf(page, "Columns")).find(([column]) => column === name);
const trouble = (page) => page.locator(".formula-error .notice");

test("an answer about spellings or dates changes that column alone", async () => {
  const page = await pageWith(
    "asks.csv",
    csv({
      id: ["aa", "AA", "bb", "BB"],
      arm: ["drug", "Drug", "drug", "none"],
      born: ["01/02/2000", "03/04/2000", "05/06/2000", "07/08/2000"],
      seen: ["01/02/2020", "03/04/2020", "05/06/2020", "07/08/2020"],
    }),
  );
  const answer = async (column, words, left) => {
    await click(page.getByRole("alert").filter({ hasText: `Column "${column}"` }), words);
    await page.getByText(left).waitFor();
  };
  await answer("arm", "Merge the spellings", "3 columns to settle");
  await answer("born", "Day, month, year", "2 columns to settle");
  await answer("id", "Keep them apart", "1 column to settle");
  await answer("seen", "Month, day, year", "seen: month, day, year");
  const [id, arm, born, seen] = await rowsOf(page, "Columns");
  expect([id[3], arm[3], born[4].slice(0, 10), seen[4].slice(0, 10)]).toEqual(["4", "2", "2000-02-01", "2020-01-02"]);
  await click(page, "Remove: arm: merge the spellings");
  await page.getByText("1 column to settle").waitFor();
});

test("a code for missing is one code, and its cells are counted", async () => {
  const page = await pageWith("codes.csv", "y;dose\n9;1,5\n9;-99,9\n3;2,5\n-99,9;-99,9\n4;9\n");
  await openSection(page, "Reading options");
  await control(page, "Add a code for missing").fill("-99,9");
  await page.keyboard.press("Enter");
  await page.getByText("3 cells (1 in y, 2 in dose)").waitFor();
  expect((await rowsOf(page, "Columns")).map((row) => row[2])).toEqual(["1", "2"]);
  expect(await control(page, "Add a code for missing").inputValue()).toBe("");
});

test("a count that is not numbers is explained, by its line, and a button settles it", async () => {
  const table = csv({
    subject: [...subject],
    treatment,
    y: counts.with(4, "n.d."),
    ill: counts.map((count) => (count > 4 ? "Y" : "N")),
    site: counts.map((_, row) => ["north", "south", "east"][row % 3]),
    half: counts.with(4, 2.5),
  });
  const page = await pageWith("words.csv", `A title\n\n${table}`);
  await control(page, "Role of site").selectOption("count");
  await trouble(page).getByText("“site” holds labels, such as “north”, so it cannot be the count").waitFor();
  await control(page, "Role of half").selectOption("count");
  await trouble(page)
    .getByText(/^On line 8, column "half" is 2.5/)
    .waitFor();
  await control(page, "Role of y").selectOption("count");
  await trouble(page).getByText("“n.d.” (1 cell, first on line 8)").waitFor();
  await click(page, "“n.d.” means missing");
  await fittedAs(page, "1 row left out");

  await control(page, "Role of ill").selectOption("count");
  await click(page, "Model the chance of “Y”");
  await fittedAs(page, "Binomial regression");
  const share = counts.filter((count) => count > 4).length / counts.length;
  expect(Number((await rowsOf(page, "Coefficients"))[0][1].replace("−", "-"))).toBeCloseTo(
    Math.log(share / (1 - share)),
    3,
  );
  expect(await control(page, "Role of ill").inputValue()).toBe("count");
});

test("a workbook's sheets are listed, and a correction goes with its column", async () => {
  const text = (name) => `<c t="inlineStr"><is><t>${name}</t></is></c>`;
  const sheet = (first) => `<row>${text(first)}${text("y")}</row><row><c><v>1</v></c><c><v>2</v></c></row>`;
  const page = await pageWith("years.xlsx", workbookOf({ 2023: sheet("plot"), 2024: sheet("site") }));
  await click(page, "Read “2023”");
  await control(page, "Type of plot").selectOption("text");
  await page.getByText("plot: category").waitFor();
  await control(page, "Sheet").selectOption("2024");
  await page.getByText("The corrections for the column “plot” no longer apply").waitFor();
  expect((await rowsOf(page, "Columns")).map(([name]) => name)).toEqual(["site", "y"]);
  await page.locator("input[type=file]").setInputFiles("test/fixtures/files/zstd.parquet");
  await page.getByText("Format: parquet").waitFor();
});

test("a mended file keeps its model and corrections, but skips no line that is now good", async () => {
  const lines = csv({ Größe: [...subject], arm: treatment.with(1, "Placebo"), y: counts }).split("\n");
  const page = await pageWith("old.csv", Buffer.from(lines.toSpliced(3, 0, "note").join("\n"), "latin1"));
  await page.getByText("No data yet").waitFor();
  await click(page, "Read as Western (Windows-1252)");
  await click(page, "Skip line 4");
  await click(page, "Merge the spellings");
  await control(page, "Formula").fill("y ~ arm + (1 | Größe)");
  await control(page, "Family").selectOption("nbinom2");
  await fittedAs(page, "(nbinom2) mixed model");
  const before = await figuresOf(region(page, "Fitted model"));

  await drop(page, "old.csv", Buffer.from(lines.join("\n"), "latin1"));
  await page.getByText("The corrections for line 4 no longer apply").waitFor();
  await fittedAs(page, "(nbinom2) mixed model");
  expect(await figuresOf(region(page, "Fitted model"))).toEqual({ ...before, Rows: 236 });

  await drop(page, "other.csv", "a,b\n1,2\n3,4\n");
  await page.getByText("No model yet").waitFor();
  await click(page, "Undo");
  expect(await control(page, "Formula").inputValue()).toBe("y ~ arm + (1 | Größe)");
});

test("300,000 rows are read in a worker, with progress", async () => {
  const page = await sharedPage();
  const seen = await page.evaluate(async () => {
    const rows = Array.from({ length: 300_000 }, (_, k) => `s${k % 5000},${(k * 7) % 11},${k / 7}`);
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([`g,y,x\n${rows.join("\n")}`], "large.csv"));
    const summary = document.querySelector(".source");
    const messages = [];
    dispatchEvent(new DragEvent("drop", { dataTransfer }));
    // Each turn of this loop is a task on the page's thread, which a reader on that thread would not let in.
    while (!summary.textContent.includes("300,000 rows")) {
      messages.push(summary.textContent);
      await new Promise((resolve) => setTimeout(resolve));
    }
    return messages;
  });
  expect(seen.filter((message) => /Reading… \d\d?%/.test(message))).not.toEqual([]);
  await expect.poll(async () => (await columnRow(page, "g"))[3], SOON).toBe("5,000");
});
