import { Indices, Vector } from "../../core/vector";
import { Problem } from "../../design/problem";
import { Need } from "../../families/cells";
import { bend } from "../../likelihood/grouped/bend";
import { Grid, STAR } from "../../likelihood/grouped/grid";
import { GroupMode } from "../../likelihood/grouped/mode";
import { hermiteLogWeights, hermiteNodes } from "../../likelihood/hermite";
import { expectClose } from "../close";
import { somePoint } from "./derivatives";
import { responses, Shape, simulatedInput } from "./inputs";

/** The relative error of a rule for the integral of exp(y eta - exp(eta)), which is (y - 1)!. */
function gammaError(y: i32, count: i32, bent: bool): f64 {
  const sd = 1 / sqrt(f64(y));
  const skew = bent ? -sd : 0;
  const nodes = Vector.create(count + 1);
  const logWeights = Vector.create(count + 1);
  bend(count, skew, skew / 3, hermiteNodes(count), hermiteLogWeights(count), nodes, logWeights);
  let integral = 0.0;
  for (let k = 0; k < count; k++) {
    const eta = Math.log(y) + sd * nodes[k];
    integral += sqrt(2 * Math.PI) * sd * Math.exp(logWeights[k] + y * eta - Math.exp(eta));
  }
  for (let k = 2; k < y; k++) integral /= k;
  return abs(integral - 1);
}

describe("a bent rule", () => {
  it("comes far nearer a skewed integral than a straight one", () => {
    for (let y = 2; y <= 32; y *= 2)
      for (let count = 5; count <= 8; count++)
        expect(gammaError(y, count, true)).toBeLessThan(0.2 * gammaError(y, count, false));
  });

  it("converges to it", () => {
    for (let y = 2; y <= 32; y *= 2) expect(gammaError(y, 60, true)).toBeLessThan(1e-11);
  });
});

describe("the star", () => {
  it("gives the normal's moments up to degree 5", () => {
    const terms = ["g1tu", "g1t g1u0"];
    const moments = [1.0, 0, 1, 0, 3, 0];
    for (let s = 0; s < terms.length; s++) {
      const problem = new Problem(simulatedInput(new Shape("", terms[s]), responses()[0]));
      const mode = new GroupMode(problem, problem.factors.length);
      const grid = new Grid(mode);
      const rule = Indices.create(mode.q);
      rule[0] = STAR;
      problem.setParameters(somePoint(problem));
      mode.prepare();
      mode.find(0, 1, Need.Mode);
      grid.axes.select();
      grid.place(rule);
      // The digits of `powers` in base 6 are those of the axes.
      for (let powers = 0; powers < 6 ** mode.q; powers++) {
        let degree = 0;
        let exact = 1.0;
        let found = 0.0;
        for (let left = powers; left > 0; left /= 6) {
          degree += left % 6;
          exact *= moments[left % 6];
        }
        for (let k = 0; k < grid.size; k++) {
          let term = Math.exp(grid.logWeights[k]);
          for (let a = 0, left = powers; a < mode.q; a++, left /= 6) {
            const x = grid.x[k + a * grid.size];
            term *= Math.exp(-0.5 * x * x) * x ** (left % 6);
          }
          found += term;
        }
        if (degree <= 5) expectClose(found, exact, 1e-12);
      }
    }
  });
});
