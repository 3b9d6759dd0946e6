import { Indices, Vector } from "../../core/vector";
import { Unstructured } from "../../covariance/unstructured";
import { Part } from "../../families/cells";
import { FamilyKind } from "../../families/index";
import { Column, Input, Term } from "../../model/input";
import { Outcome, Refit } from "../../simulate/refit";
import { Simulator } from "../../simulate/simulator";
import { expectClose } from "../close";

function vector(values: f64[]): Vector {
  const result = Vector.create(values.length);
  for (let i = 0; i < values.length; i++) result[i] = values[i];
  return result;
}

/** y ~ treated + (1 | g), with a control row and a treated row in each group. */
function pairs(groups: i32): Input {
  const rows = 2 * groups;
  const input = new Input(rows, FamilyKind.Poisson);
  const count = input.addPart(Part.Count, Vector.none());
  const ones = Vector.create(rows);
  const treated = Vector.create(rows);
  const codes = Indices.create(rows);
  for (let i = 0; i < rows; i++) {
    ones[i] = 1;
    treated[i] = i & 1;
    codes[i] = i >> 1;
  }
  count.columns.push(new Column(ones, Indices.none(), rows));
  count.columns.push(new Column(treated, Indices.none(), rows));
  input.terms.push(new Term(Part.Count, codes, groups, new Unstructured(1)));
  input.terms[0].columns.push(null);
  input.y = Vector.create(rows);
  return input;
}

function truth(): Vector {
  return vector([Math.LN2, Math.log(1.5), 0.25]);
}

function treatedShare(input: Input, count: f64): f64 {
  let found = 0.0;
  for (let i = 1; i < input.rows; i += 2) found += f64(input.y[i] == count);
  return found / (input.rows / 2);
}

describe("the simulator", () => {
  it("draws new effects in the marginal scope, and none in the typical", () => {
    const input = pairs(100000);
    const simulator = new Simulator(input, truth());
    simulator.draw(1, 0, input.y);
    expectClose(treatedShare(input, 0), 0.081086, 0.003);
    simulator.effects[0].hold(Vector.none());
    simulator.draw(1, 0, input.y);
    expectClose(treatedShare(input, 0), Math.exp(-3), 0.003);
  });

  it("gives a replicate the same counts whatever came before", () => {
    const input = pairs(20);
    const again = Vector.create(input.rows);
    const simulator = new Simulator(input, truth());
    simulator.draw(7, 3, input.y);
    simulator.draw(7, 4, again);
    simulator.draw(7, 3, again);
    for (let i = 0; i < input.rows; i++) expect(again[i]).toBe(input.y[i]);
  });
});

describe("a refit", () => {
  it("recovers the parameters", () => {
    const input = pairs(5000);
    new Simulator(input, truth()).draw(2, 0, input.y);
    const refit = new Refit(input, 0, truth(), true);
    const values = Vector.create(3);
    refit.fit!.values(values);
    expect(refit.outcome).toBe(Outcome.Ok);
    for (let j = 0; j < 3; j++) expectClose(values[j], truth()[j], 0.04);
  });

  it("tells apart no counts, no counts in one arm, and no spread", () => {
    const input = pairs(10);
    expect(new Refit(input, 0, truth(), true).outcome).toBe(Outcome.Degenerate);
    for (let g = 0; g < 10; g++) input.y[2 * g] = 3;
    expect(new Refit(input, 0, truth(), true).outcome).toBe(Outcome.Separated);
    input.y.fill(3, 20);
    expect(new Refit(input, 0, truth(), true).outcome).toBe(Outcome.Singular);
  });
});
