// Plain text laid out for a terminal or a fixed-width font.
import { printable } from "../core/text.ts";

export interface TextColumn {
  readonly heading: string;
  readonly cells: readonly string[];
  /** The default is "right", which suits numbers. */
  readonly align?: "left" | "right";
}

const LINE_WIDTH = 100;
const INVISIBLE = /[\p{Mn}\p{Me}\p{Cf}\p{Emoji_Modifier}\u1160-\u11ff]/u;
// The wide and full-width ranges of Unicode's East Asian Width property, and emoji.
const WIDE =
  /[\u1100-\u115f\u2e80-\u303e\u3041-\ua4cf\uac00-\ud7a3\uf900-\ufaff\ufe30-\ufe6f\uff01-\uff60\uffe0-\uffe6\u{20000}-\u{3fffd}]|(?!\p{Regional_Indicator})\p{Emoji_Presentation}/u;

/** How many cells of a terminal the text takes. */
function displayWidth(text: string): number {
  if (!/[^ -~]/.test(text)) return text.length;
  let width = 0;
  for (const character of text.replace(/\u200d\p{Extended_Pictographic}/gu, "")) {
    if (!INVISIBLE.test(character)) width += WIDE.test(character) ? 2 : 1;
  }
  return width;
}

function pad(text: string, width: number, align: TextColumn["align"]): string {
  const space = " ".repeat(width - displayWidth(text));
  return align === "left" ? text + space : space + text;
}

/** Aligned lines, without a final line end. Control characters in the cells are spelled out. */
export function textTable(columns: readonly TextColumn[]): string {
  const padded = columns.map(({ heading, cells, align }) => {
    const texts = [heading, ...cells].map(printable);
    const width = texts.reduce((widest, text) => Math.max(widest, displayWidth(text)), 0);
    return texts.map((text) => pad(text, width, align));
  });
  const line = (row: number): string => padded.map((cells) => cells[row]).join("  ");
  return padded[0].map((_, row) => line(row).trimEnd()).join("\n");
}

/** A paragraph broken between words. Its first line starts with `lead`, and the others are indented to match. */
export function paragraph(text: string, lead = ""): string {
  const room = LINE_WIDTH - lead.length;
  const [first, ...words] = printable(text).split(" ");
  const lines = [first];
  for (const word of words) {
    const longer = `${lines[lines.length - 1]} ${word}`;
    if (displayWidth(longer) <= room) lines[lines.length - 1] = longer;
    else lines.push(word);
  }
  return lead + lines.join(`\n${" ".repeat(lead.length)}`);
}

/** Labels and their values, one below another, with the values aligned. */
export function labelledLines(entries: readonly (readonly [label: string, value: string])[]): string {
  const width = Math.max(...entries.map(([label]) => label.length)) + 3;
  return entries.map(([label, value]) => paragraph(value, `${label}:`.padEnd(width))).join("\n");
}
