import { Indices, Vector } from "../../core/vector";
import { binOf, selectRanks } from "../../diagnose/ranks";
import { Random } from "../../math/random";

describe("ranks", () => {
  it("selects the order statistics that counting gives, with and without ties", () => {
    const random = new Random();
    for (let length = 1; length < 120; length++) {
      const values = Vector.create(length);
      const original = Vector.create(length);
      const ranks = Indices.create(length);
      let count = 0;
      for (let i = 0; i < length; i++) {
        values[i] = original[i] = length % 2 ? random.normal() : f64(random.below(4));
        if (random.below(3) == 0) ranks[count++] = i;
      }
      selectRanks(values, 0, length - 1, ranks, count);
      for (let k = 0; k < count; k++) {
        let below = 0;
        let upTo = 0;
        for (let i = 0; i < length; i++) {
          below += i32(original[i] < values[ranks[k]]);
          upTo += i32(original[i] <= values[ranks[k]]);
        }
        expect(below <= ranks[k] && ranks[k] < upTo).toBe(true);
      }
    }
  });

  it("puts a value on a cut in the bin that the cut ends", () => {
    const cuts = Vector.create(3);
    for (let k = 0; k < 3; k++) cuts[k] = 2 * k;
    for (let value = 0; value < 7; value++) expect(binOf(value, cuts, 3)).toBe((value + 1) / 2);
  });
});
