// A table for a paper, in four formats. Every piece of text is escaped here, so none can become markup.
import { printable } from "../core/text.ts";
import { paragraph, textTable } from "./table.ts";

export interface PaperRow {
  readonly label: string;
  /** A "section" opens a part of the table, and a "level" is indented under its factor. */
  readonly kind?: "section" | "level";
  readonly cells: readonly string[];
}

export interface PaperTable {
  /** Each stands over `span` cells. */
  readonly headings: readonly string[];
  readonly span: number;
  readonly rows: readonly PaperRow[];
  readonly notes: readonly string[];
}

function headingCells({ headings, span }: PaperTable): string[] {
  return headings.flatMap((heading) => [heading, ...new Array<string>(span - 1).fill("")]);
}

function text(table: PaperTable): string {
  const rows = table.rows.flatMap((row, k) =>
    row.kind === "section" && k > 0 ? [{ label: "", cells: [] }, row] : row,
  );
  const labels = rows.map(({ label, kind }: PaperRow) => (kind === "level" ? `  ${label}` : label));
  const columns = headingCells(table).map((heading, j) => ({
    heading,
    cells: rows.map(({ cells }) => cells[j] ?? ""),
  }));
  const body = textTable([{ heading: "", cells: labels, align: "left" }, ...columns]);
  return [body, "", ...table.notes.map((note) => paragraph(note))].join("\n");
}

const ENTITIES: Readonly<Record<string, string>> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };

function escapeHtml(words: string): string {
  return printable(words).replace(/[&<>"]/g, (character) => ENTITIES[character]);
}

/** Also what would start a link by itself: an address, or an e-mail's @. */
function escapeMarkdown(words: string): string {
  return escapeHtml(words.trim()).replace(/[\\`*_[\]|~$^@{}]|:(?=\/\/)|(?<=www)\./gi, "\\$&");
}

function markdown(table: PaperTable): string {
  const line = (cells: readonly string[]): string => `| ${cells.join(" | ")} |`;
  const headings = headingCells(table).map(escapeMarkdown);
  const rows = table.rows.map(({ label, kind, cells }) => {
    const name = escapeMarkdown(label);
    return line([kind === "section" ? `**${name}**` : kind ? `&emsp;${name}` : name, ...cells.map(escapeMarkdown)]);
  });
  const rule = line([":--", ...headings.map(() => "--:")]);
  return [line(["", ...headings]), rule, ...rows, "", escapeMarkdown(table.notes.join(" "))].join("\n");
}

/** Word keeps only the styles that stand on the cells themselves. */
function html({ headings, span, rows, notes }: PaperTable): string {
  const RULE = "border-top:1px solid;";
  const style = (align: string, more = ""): string => `style="padding:2px 8px;text-align:${align};${more}"`;
  const names = headings.map(
    (name) => `<th scope="col" colspan="${span}" ${style("center", RULE)}>${escapeHtml(name)}</th>`,
  );
  const body = rows.map(({ label, kind, cells }) => {
    const rule = kind === "section" ? RULE : "";
    const look = kind === "section" ? rule : `font-weight:normal;${kind ? "padding-left:24px;" : ""}`;
    const values = cells.map((cell) => `<td ${style("right", `white-space:nowrap;${rule}`)}>${escapeHtml(cell)}</td>`);
    return `<tr><th scope="row" ${style("left", look)}>${escapeHtml(label)}</th>${values.join("")}</tr>`;
  });
  const foot = `<td colspan="${1 + span * headings.length}" ${style("left", `font-size:90%;${RULE}`)}>`;
  return [
    '<table style="border-collapse:collapse">',
    `<thead><tr><td ${style("left", RULE)}></td>${names.join("")}</tr></thead>`,
    "<tbody>",
    ...body,
    "</tbody>",
    `<tfoot><tr>${foot}${escapeHtml(notes.join(" "))}</td></tr></tfoot>`,
    "</table>",
  ].join("\n");
}

const LATEX: Readonly<Record<string, string>> = {
  "\\": "\\textbackslash{}",
  "~": "\\textasciitilde{}",
  "^": "\\textasciicircum{}",
  "<": "\\textless{}",
  ">": "\\textgreater{}",
  "|": "\\textbar{}",
  "×": "$\\times$",
  "≤": "$\\leq$",
  "≥": "$\\geq$",
};

/** Braces keep [ and * from being read as part of the line break before them, and -- from becoming a dash. */
function escapeLatex(words: string): string {
  return printable(words).replace(
    /[\\~^<>|×≤≥#$%&_{}[*`]|-(?=-)/g,
    (character) => LATEX[character] ?? ("[*`-".includes(character) ? `{${character}}` : `\\${character}`),
  );
}

/** It needs no package. */
function latex({ headings, span, rows, notes }: PaperTable): string {
  const line = (cells: readonly string[]): string => `${cells.join(" & ")} \\\\`;
  const body = rows.flatMap(({ label, kind, cells }) => {
    const [name, values] = [escapeLatex(label), cells.map(escapeLatex)];
    if (kind === "section") return ["\\hline", line([`\\textbf{${name}}`, ...values])];
    return line([kind ? `\\quad ${name}` : name, ...values]);
  });
  return [
    `\\begin{tabular}{l${"r".repeat(span * headings.length)}}`,
    "\\hline",
    line(["", ...headings.map((name) => `\\multicolumn{${span}}{c}{${escapeLatex(name)}}`)]),
    ...body,
    "\\hline",
    "\\end{tabular}",
    "",
    `{\\footnotesize ${escapeLatex(notes.join(" "))}\\par}`,
  ].join("\n");
}

export const TABLE_FORMATS = { text, markdown, html, latex };
