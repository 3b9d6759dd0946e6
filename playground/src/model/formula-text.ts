// Just enough reading of a formula's text to edit it and to point into it. What it means is for countmix to say.

export interface Token {
  readonly start: number;
  readonly end: number;
  readonly text: string;
  /** The column that it names, if it can name one. */
  readonly column?: string;
}

const TOKEN = /`(?:[^`\\]|\\.)*`|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[\p{L}\p{M}\p{N}._]+|\|\||[<>=!]=|\S/gsu;
const PLAIN_NAME = /^\p{L}[\p{L}\p{M}\p{N}._]*$/u;
const RESERVED = /^(if|else|repeat|while|function|for|next|break|in|TRUE|FALSE|NULL|Inf|NaN|NA)$/;

/** A column's name as a formula must spell it. */
export function spell(column: string): string {
  return PLAIN_NAME.test(column) && !RESERVED.test(column) ? column : `\`${column.replace(/[\\`]/g, "\\$&")}\``;
}

export function tokens(formula: string): Token[] {
  const matches = [...formula.matchAll(TOKEN)];
  return matches.map(({ 0: text, index: start }, k) => {
    const isName = /^[\p{L}._]/u.test(text) && matches[k + 1]?.[0] !== "(";
    const backquoted = text.length > 1 && text[0] === "`";
    const column = backquoted ? text.slice(1, -1).replace(/\\([\\`"'])/g, "$1") : isName ? text : undefined;
    return { start, end: start + text.length, text, column };
  });
}

export function columnsIn(text: string): string[] {
  return tokens(text).flatMap(({ column }) => column ?? []);
}

/** Whether two pieces of a formula differ only in spaces and needless backquotes. */
export function same(a: string, b: string): boolean {
  const plain = (text: string): string =>
    tokens(text)
      .map((token) => (token.column === undefined ? token.text : spell(token.column)))
      .join(" ");
  return plain(a) === plain(b);
}

/** The pieces between the separators that stand outside all parentheses. */
export function split(text: string, ...separators: string[]): string[] {
  const pieces = [];
  let [depth, from] = [0, 0];
  for (const { text: token, start, end } of tokens(text)) {
    depth += Number(token === "(") - Number(token === ")");
    if (depth !== 0 || !separators.includes(token)) continue;
    pieces.push(text.slice(from, start).trim());
    from = end;
  }
  return [...pieces, text.slice(from).trim()];
}

export interface Sides {
  readonly response: string;
  readonly terms: readonly string[];
}

export function readSides(formula: string): Sides {
  const [response, right = ""] = split(formula, "~");
  return { response, terms: split(right, "+").filter((term) => term !== "" && term !== "1") };
}

export function writeSides({ response, terms }: Sides): string {
  return response === "" && terms.length === 0 ? "" : `${response} ~ ${terms.join(" + ") || "1"}`.trim();
}

/** A random term: `(effects | group)`. */
export interface Bar {
  readonly effects: readonly string[];
  readonly bar: "|" | "||";
  readonly group: string;
}

export function readBar(term: string): Bar | undefined {
  if (!term.startsWith("(") || !term.endsWith(")")) return undefined;
  for (const bar of ["|", "||"] as const) {
    const [effects, group] = split(term.slice(1, -1), bar);
    if (group !== undefined) return { effects: split(effects, "+"), bar, group };
  }
  return undefined;
}

export function writeBar({ effects, bar, group }: Bar): string {
  return `(${effects.join(" + ") || "1"} ${bar} ${group})`;
}
