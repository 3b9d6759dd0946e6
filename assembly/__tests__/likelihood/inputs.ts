// Small simulated inputs of every shape.
import { Indices, Vector } from "../../core/vector";
import { createStructure, StructureKind } from "../../covariance/index";
import { Part } from "../../families/cells";
import { createFamily, FamilyKind, TRUNCATED } from "../../families/index";
import { Random } from "../../math/random";
import { Column, Input, Term } from "../../model/input";

/**
 * `terms` has a word for each random term: its factor, then its effects, then "|" if they are uncorrelated, or "="
 * if they share one correlation. Factor g has
 * `groups` levels; h holds g, and i holds h; k and m cross them. An effect is 1, or the column t or u. A term
 * that ends in 0 is in the zero part, and is left out where there is none.
 */
export class Shape {
  sparse: bool = false;
  weighted: bool = false;
  offset: bool = false;

  constructor(
    readonly name: string,
    readonly terms: string,
    readonly rows: i32 = 47,
    readonly groups: i32 = 8,
  ) {}

  withExtras(): Shape {
    this.sparse = this.weighted = this.offset = true;
    return this;
  }
}

export class Response {
  constructor(
    readonly name: string,
    readonly family: i32,
    readonly twoPart: bool,
  ) {}
}

export function responses(): Response[] {
  return [
    new Response("Poisson", FamilyKind.Poisson, false),
    new Response("nbinom2", FamilyKind.Nbinom2, false),
    new Response("nbinom1", FamilyKind.Nbinom1, false),
    new Response("binomial", FamilyKind.Binomial, false),
    new Response("truncated Poisson", FamilyKind.Poisson | TRUNCATED, false),
    new Response("zero-inflated Poisson", FamilyKind.Poisson, true),
    new Response("zero-inflated nbinom2", FamilyKind.Nbinom2, true),
    new Response("hurdle nbinom2", FamilyKind.Nbinom2 | TRUNCATED, true),
  ];
}

export function uniforms(random: Random, length: i32, low: f64, high: f64): Vector {
  const values = Vector.create(length);
  for (let i = 0; i < length; i++) values[i] = low + (high - low) * random.uniform();
  return values;
}

export function denseColumn(values: Vector, rows: i32): Column {
  return new Column(values, Indices.none(), rows);
}

/** The values in rows `first`, `first + step` and so on. */
export function sparseColumn(values: Vector, rows: i32, first: i32, step: i32): Column {
  const kept = Vector.create(rows);
  const places = Indices.create(rows);
  let length = 0;
  for (let i = first; i < rows; i += step) {
    kept[length] = values[i];
    places[length++] = i;
  }
  return new Column(kept, places, length);
}

export function entryOf(column: Column, row: i32): f64 {
  if (!column.rows.exists) return column.values[row];
  for (let e = 0; e < column.length; e++) if (column.rows[e] == row) return column.values[e];
  return 0;
}

export function simulatedInput(shape: Shape, response: Response): Input {
  const rows = shape.rows;
  const random = new Random();
  random.reseed(1, rows, 0);
  const input = new Input(rows, response.family);
  const fixed = input.addPart(Part.Count, Vector.none());
  const ones = uniforms(random, rows, 1, 1);
  const t = uniforms(random, rows, -1, 1.5);
  const u = uniforms(random, rows, -1, 1);
  fixed.columns.push(denseColumn(ones, rows));
  if (shape.sparse) for (let j = 0; j < 2; j++) fixed.columns.push(sparseColumn(j ? ones : u, rows, j, 3 + j));
  fixed.columns.push(denseColumn(t, rows));
  if (response.twoPart) {
    const zero = input.addPart(Part.Zero, Vector.none());
    zero.columns.push(denseColumn(ones, rows));
    zero.columns.push(shape.sparse ? sparseColumn(ones, rows, 1, 3) : denseColumn(u, rows));
  }
  if (shape.weighted) input.weights = uniforms(random, rows, 0.5, 2);
  if (shape.offset) fixed.offset = uniforms(random, rows, -0.5, 0.5);
  if (shape.offset && response.twoPart) input.parts[1].offset = uniforms(random, rows, -0.5, 0.5);
  if (response.family == FamilyKind.Binomial) input.trials = uniforms(random, rows, 6, 6);

  const levels = [shape.groups, (shape.groups + 1) / 2, 2, 3, 2];
  const codes = levels.map<Indices>(() => Indices.none());
  for (let f = 0; f < levels.length; f++) codes[f] = Indices.create(rows);
  const effects = uniforms(random, shape.groups, -1, 1);
  const family = createFamily(response.family);
  family.phi = 0.5;
  if (family.hasDispersion) input.addPart(Part.Dispersion, Vector.none()).columns.push(denseColumn(ones, rows));
  input.y = Vector.create(rows);
  for (let i = 0; i < rows; i++) {
    const g = random.below(shape.groups);
    codes[0][i] = g;
    codes[1][i] = g / 2;
    codes[2][i] = (g / 2) & 1;
    codes[3][i] = random.below(3);
    codes[4][i] = random.below(2);
    const count = family.sample(random, 0.6 + 0.3 * t[i] + effects[g], 6);
    input.y[i] = response.twoPart && random.uniform() < 0.25 ? 0 : count;
  }

  const words = shape.terms.length > 0 ? shape.terms.split(" ") : [];
  for (let w = 0; w < words.length; w++) {
    const word = words[w];
    const f = "ghikm".indexOf(word.charAt(0));
    const size = i32(word.includes("1")) + i32(word.includes("t")) + i32(word.includes("u"));
    let kind = word.includes("|") ? StructureKind.Diagonal : StructureKind.Unstructured;
    if (word.includes("=")) kind = StructureKind.Compound;
    if (word.endsWith("0") && !response.twoPart) continue;
    const term = new Term(
      word.endsWith("0") ? Part.Zero : Part.Count,
      codes[f],
      levels[f],
      createStructure(kind, size),
    );
    if (word.includes("1")) term.columns.push(null);
    if (word.includes("t")) term.columns.push(t);
    if (word.includes("u")) term.columns.push(u);
    input.terms.push(term);
  }
  return input;
}
