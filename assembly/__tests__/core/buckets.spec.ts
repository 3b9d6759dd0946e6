import { sortedBy } from "../../core/buckets";
import { Indices } from "../../core/vector";

describe("sortedBy", () => {
  it("orders keys of any size, and keeps ties in their order", () => {
    const given = [70000, 3, 2147483647, 256, 3, 0, 255, 70000];
    const expected = [5, 1, 4, 6, 3, 0, 7, 2];
    const keys = Indices.create(given.length);
    for (let i = 0; i < given.length; i++) keys[i] = given[i];
    const order = sortedBy(keys, given.length);
    for (let i = 0; i < given.length; i++) expect(order[i]).toBe(expected[i]);
  });
});
