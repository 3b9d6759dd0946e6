// The tables and parsers that the library keeps to itself, from which the controls are derived. None touches the engine.
// They are a second copy of that code, so what they throw is not the page's `CountmixError`.
export { triangleIndex } from "../../src/core/arrays.ts";
export { FAMILIES, hasDispersion, hasTrials, isTruncated, linkOf, traitsOf } from "../../src/core/family.ts";
export { LINKS, linkTraits } from "../../src/core/link.ts";
export { parameterLayout } from "../../src/core/parameters.ts";
export { STRUCTURE_NAMES, STRUCTURES, type StructureName, type TableName } from "../../src/core/structures.ts";
export { formatDate } from "../../src/data/dates.ts";
export { matchName } from "../../src/data/frame.ts";
export { isNumeral } from "../../src/data/numerals.ts";
export { readRelations } from "../../src/data/relations.ts";
export { columnsOf, fixedPart, trialColumns, usedColumns } from "../../src/design/columns.ts";
export { type CodedVariable, codeSpec, type Coding, INTERCEPT } from "../../src/design/coding.ts";
export { writeBackquoted, writeOperator } from "../../src/formula/deparse.ts";
export { parseFormula } from "../../src/formula/formula.ts";
export { type CallSyntax, type Chain, parseSides, type Syntax } from "../../src/formula/syntax.ts";
export { isBar } from "../../src/formula/terms.ts";
export { tokenize } from "../../src/formula/tokens.ts";
export { linearParts, type FittedPart } from "../../src/inference/parts.ts";
export { columnsOfTerm, compares, type Piece } from "../../src/inference/ratio-sentences.ts";
export { formatDf } from "../../src/report/format.ts";
