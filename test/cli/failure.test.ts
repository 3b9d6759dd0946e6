import { Command } from "commander";
import { expect, test } from "vitest";
import { failureMessage } from "../../src/cli/failure.ts";
import { addReadingFlags } from "../../src/cli/flags.ts";
import { CountmixError } from "../../src/core/errors.ts";

const command = addReadingFlags(new Command());

test.each([
  ['Set types: { "my id": "text" }.', "Set --types 'my id=text'."],
  ['Set missing: ["-", "?"] if it is missing.', "Set --missing - --missing '?' if it is missing."],
  ["Use skipLines: [2,57], or set delimiter.", "Use --skip-lines 2,57, or set --delimiter."],
  ["So headerRow cannot point to the names.", "So --header-row cannot point to the names."],
  ['Column "headerRow" has "decimal: 1".', 'Column "headerRow" has "decimal: 1".'],
  ["sheet must be a sheet.", "--sheet must be a sheet."],
])("%s", (message, expected) => {
  expect(failureMessage(new CountmixError("invalid-option", message, { option: "sheet" }), command)).toBe(expected);
});
