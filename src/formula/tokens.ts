import { quote } from "../core/text.ts";
import { formulaError } from "./error.ts";

export interface Token {
  readonly kind: "number" | "name" | "backquoted" | "string" | "symbol" | "end";
  /** Without its quotes and escapes. */
  readonly text: string;
  readonly position: number;
}

const PATTERNS = [
  ["number", /(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?L?/y],
  ["name", /[\p{L}._][\p{L}\p{M}\p{N}._]*/uy],
  ["symbol", /\|\||&&|[<>=!]=|\*\*|%(?:in|\/)?%|[-+*/:^~|&!<>=(),]/y],
  ["backquoted", /`(?:[^`\\]|\\.)*`/sy],
  ["string", /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'/sy],
] as const;

function readToken(source: string, position: number): [Token, number] {
  for (const [kind, pattern] of PATTERNS) {
    pattern.lastIndex = position;
    const written = pattern.exec(source)?.[0];
    if (written === undefined) continue;
    let text = written === "**" ? "^" : written;
    if (kind === "backquoted" || kind === "string") text = written.slice(1, -1).replace(/\\([\\`"'])/g, "$1");
    return [{ kind, text, position }, written.length];
  }
  const character = String.fromCodePoint(source.codePointAt(position)!);
  const message = "`\"'".includes(character)
    ? "This quote is never closed."
    : `${quote(character)} has no meaning in a formula. If it is part of a column's name, put the name in \`backquotes\`.`;
  throw formulaError(source, position, message);
}

/** The tokens of a formula, closed by one of kind "end". */
export function tokenize(source: string): Token[] {
  const tokens: Token[] = [];
  for (let position = 0; position < source.length;) {
    if (/\s/.test(source[position])) {
      position++;
      continue;
    }
    const [token, length] = readToken(source, position);
    tokens.push(token);
    position += length;
  }
  tokens.push({ kind: "end", text: "", position: source.length });
  return tokens;
}
