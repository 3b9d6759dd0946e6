import { mark, release } from "../../core/arena";
import { Vector } from "../../core/vector";
import { largest } from "../../linalg/level1";

describe("the arena", () => {
  it("hands released memory out again, zeroed", () => {
    const position = mark();
    const first = Vector.create(100_000);
    first.fill(7, 100_000);
    release(position);
    const second = Vector.create(100_000);
    expect(changetype<usize>(second)).toBe(changetype<usize>(first));
    expect(second[99_999]).toBe(0);
    second.fill(7, 100_000);
    release(position);
    expect(largest(Vector.create(300_000), 300_000)).toBe(0);
  });
});
