import { high, low } from "../../core/lanes";
import { expFast, expLanes } from "../../math/exp";
import { log1pLanes, logFast, logLanes, logRatioLanes, logRemainder } from "../../math/log";
import { expectClose } from "../close";

// The references are AssemblyScript's own functions, good to 1.2e-16, which the tolerances include.
const POINTS = 200_000;

/** Points that fill (0, 1) evenly, in no order. */
function spread(i: i32): f64 {
  const x = (i + 1) * 0.6180339887498949;
  return x - floor(x);
}

describe("exp", () => {
  it("keeps its error bound in both lanes", () => {
    for (let i = 0; i < POINTS; i++) {
      const wide = 1417 * spread(i) - 708;
      const narrow = 2 * spread(i) - 1;
      const result = expLanes(f64x2(wide, narrow));
      expectClose(low(result), Math.exp(wide), 4e-16, 0);
      expectClose(high(result), Math.exp(narrow), 4e-16, 0);
    }
  });

  it("is exact at 0, clamps, and keeps NaN", () => {
    expect(expFast(0)).toBe(1);
    expectClose(expFast(-Infinity), 3.307553003638408e-308, 4e-16, 0);
    expectClose(expFast(Infinity), 8.218407461554972e307, 4e-16, 0);
    expect(expFast(NaN)).toBeNaN();
  });
});

describe("log", () => {
  it("keeps its error bound in both lanes", () => {
    for (let i = 0; i < POINTS; i++) {
      const wide = Math.exp(1416 * spread(i) - 708);
      const narrow = 1 + (spread(i) - 0.5) / f64(1 << (i % 12));
      const result = logLanes(f64x2(wide, narrow));
      expectClose(low(result), Math.log(wide), 6e-16, 0);
      expectClose(high(result), Math.log(narrow), 6e-16, 0);
    }
  });

  it("keeps the bound for log(1 + x), however small x is", () => {
    for (let i = 0; i < POINTS; i++) {
      const wide = Math.exp(1400 * spread(i) - 700);
      const narrow = (2 * spread(i) - 1) / f64(1 << (i % 12));
      const result = log1pLanes(f64x2(wide, narrow));
      expectClose(low(result), Math.log1p(wide), 6e-16, 0);
      expectClose(high(result), Math.log1p(narrow), 6e-16, 0);
    }
  });

  it("keeps the bound for a ratio, near 0 and near 1", () => {
    for (let i = 0; i < POINTS; i++) {
      const tiny = Math.exp(-700 * spread(i) - 1);
      const x = (spread(i) - 0.5) / f64(1 << (i % 30));
      const result = logRatioLanes(f64x2(tiny, 1 + x), f64x2(tiny - 1, x));
      expectClose(low(result), Math.log(tiny), 6e-16, 0);
      expectClose(high(result), Math.log1p(x), 6e-16, 0);
    }
  });

  it("keeps the digits of log(1 + x) - x on both sides of its switch", () => {
    for (let i = 0; i < 2000; i++) {
      const x = (spread(i) - 0.5) / f64(1 << (i % 30));
      let series = 0.0;
      for (let k = 60.0; k >= 2; k--) series = 1 / k - x * series;
      expectClose(low(logRemainder(log1pLanes(f64x2(x, 1)), f64x2(x, 1))), -x * x * series, 2e-11, 0);
    }
  });

  it("takes any number in its scalar form", () => {
    expect(logFast(1)).toBe(0);
    expect(logFast(0)).toBe(-Infinity);
    expect(logFast(Infinity)).toBe(Infinity);
    expect(logFast(-1)).toBeNaN();
    expectClose(logFast(5e-324), -744.4400719213812, 1e-15);
    expect(low(logLanes(f64x2(NaN, 1)))).toBeNaN();
  });
});
