import { Scratch } from "../../core/scratch";
import { Vector } from "../../core/vector";
import { Problem } from "../../design/problem";
import { Need } from "../../families/cells";
import { multiply } from "../../linalg/level1";
import { asBlock, asColumn, asMatrix } from "../../linalg/matrix";
import { addCrossProduct, addProduct } from "../../linalg/product";
import { Directions } from "../directions";
import { GroupIntegral } from "./elimination";
import { Remainder } from "./remainder";

/** The columns that one pass over the groups takes. */
const COLUMNS = 16;

/**
 * D' P D for the `Directions` D, at the last evaluation: -D' F'' D - U' S^-1 U, with U = Z~' F'' D. For the coefficients that is
 * their information, less what the log-determinants add to it.
 */
@final
export class AverageInformation {
  readonly directions: Directions;
  private readonly columns: Vector;
  private readonly couplings: Vector;
  private readonly space: Scratch = new Scratch();

  constructor(
    private readonly problem: Problem,
    private readonly leading: GroupIntegral,
    private readonly remainder: Remainder | null,
  ) {
    this.directions = new Directions(problem);
    this.columns = Vector.create(i64(problem.rows) * min(COLUMNS, problem.slots));
    this.couplings = Vector.create(remainder ? i64(remainder.size) * (problem.slots + 1) : 0);
  }

  /** Writes the columns of the count part's coefficients, and those of every L too if `roots`. Others get 0. */
  write(target: Vector, roots: bool): void {
    const problem = this.problem;
    const remainder = this.remainder;
    const slots = problem.slots;
    const size = remainder ? remainder.size : 0;
    const known = problem.blocks[0].x.size;
    const others = problem.coefficients - known;
    const count = roots ? slots - others : known;
    target.fill(0, slots * slots);
    this.couplings.fill(0, size * slots);
    for (let first = 0; first < count; first += COLUMNS) {
      const width = min(COLUMNS, count - first);
      for (let k = 0, j = first; k < width; k++, j++)
        this.directions.write(j < known ? j : j + others, this.columns.from(k * problem.rows));
      for (let g = 0; g < problem.order.groups; g++) this.weighGroup(g, width);
      for (let k = 0, j = first; k < width; k++, j++) {
        const slot = j < known ? j : j + others;
        const column = this.columns.from(k * problem.rows);
        this.directions.addTransposed(column, target.from(slot * slots));
        if (remainder) remainder.addTransposed(column, this.couplings.from(slot * size));
      }
    }
    const solved = this.couplings.from(slots * size);
    for (let slot = 0, end = roots ? slots : known; remainder && slot < end; slot++) {
      for (let j = 0; j < size; j++) solved[j] = -this.couplings[j + slot * size];
      remainder.matrix.solve(solved);
      addCrossProduct(
        asColumn(target.from(slot * slots), slots),
        asMatrix(this.couplings, size, slots),
        asColumn(solved, size),
      );
    }
  }

  /** Multiplies a group's rows of the columns by -F''. */
  private weighGroup(group: i32, width: i32): void {
    const leading = this.leading;
    leading.integrate(group, Need.Mode);
    leading.describeCurvature();
    const rank = leading.rank;
    const count = leading.count;
    const rows = this.problem.rows;
    const own = this.columns.from(leading.first);
    const vectors = asMatrix(leading.vectors, rank, count);
    const projected = this.space.zeros(rank * width);
    addProduct(asMatrix(projected, rank, width), vectors, asBlock(own, count, width, rows), -1);
    for (let k = 0; k < width; k++) {
      multiply(projected.from(k * rank), projected.from(k * rank), leading.scales, rank);
      multiply(own.from(k * rows), own.from(k * rows), leading.weights, count);
    }
    addCrossProduct(asBlock(own, count, width, rows), vectors, asMatrix(projected, rank, width));
  }
}
