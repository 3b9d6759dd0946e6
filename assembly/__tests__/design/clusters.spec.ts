import { Indices, Vector } from "../../core/vector";
import { Unstructured } from "../../covariance/unstructured";
import { Clusters } from "../../design/clusters";
import { Part } from "../../families/cells";
import { FamilyKind } from "../../families/index";
import { Column, Input, Term } from "../../model/input";
import { addEffects, fixedPredictor } from "../../model/linear";

function vector(values: f64[]): Vector {
  const result = Vector.create(values.length);
  for (let i = 0; i < values.length; i++) result[i] = values[i];
  return result;
}

function indices(values: i32[]): Indices {
  const result = Indices.create(values.length);
  for (let i = 0; i < values.length; i++) result[i] = values[i];
  return result;
}

/** Rows 0, 2 and 4 are chained through both factors; rows 1 and 3 share a level of the first. */
function example(): Input {
  const input = new Input(5, FamilyKind.Poisson);
  const count = input.addPart(Part.Count, Vector.none());
  count.columns.push(new Column(vector([1, 2, 3, 4, 5]), Indices.none(), 5));
  count.columns.push(new Column(vector([10, 20]), indices([1, 4]), 2));
  input.terms.push(new Term(Part.Count, indices([2, 0, 1, 0, 1]), 3, new Unstructured(1)));
  input.terms.push(new Term(Part.Count, indices([0, 1, 2, 3, 0]), 4, new Unstructured(1)));
  for (let t = 0; t < 2; t++) input.terms[t].columns.push(null);
  return input;
}

describe("clusters", () => {
  it("joins rows through any chain of levels", () => {
    const clusters = new Clusters(example());
    expect(clusters.count).toBe(2);
    for (let i = 0; i < 5; i++) expect(clusters.codes[i]).toBe(i & 1);
  });

  it("gives a cluster its own rows and levels", () => {
    const part = new Clusters(example()).subset(0);
    const eta = fixedPredictor(part, Part.Count, vector([1, 100]));
    addEffects(part.terms[0], vector([0.25, 0.5]), part.rows, eta);
    expect(part.terms[0].levels).toBe(2);
    expect(part.terms[1].levels).toBe(2);
    expect(eta[0]).toBe(1.25);
    expect(eta[1]).toBe(3.5);
    expect(eta[2]).toBe(2005.5);
  });
});
