// The nearest places in a plane, by a k-d tree that is kept as an order: the middle of each run splits it.

/** Each place's `count` nearest others, as pairs end to end. `points` holds x and y for each place. */
export function nearestPairs(points: Float64Array, count: number): number[] {
  const order = new Int32Array(points.length / 2).map((_, k) => k);
  const axes = new Uint8Array(order.length);

  function build(low: number, high: number): void {
    if (high - low < 2) return;
    const run = order.subarray(low, high);
    const extent = (axis: number): number =>
      run.reduce((most, k) => Math.max(most, Math.abs(points[2 * k + axis] - points[2 * run[0] + axis])), 0);
    const middle = (low + high) >> 1;
    const axis = (axes[middle] = Number(extent(1) > extent(0)));
    run.sort((a, b) => points[2 * a + axis] - points[2 * b + axis] || a - b);
    build(low, middle);
    build(middle + 1, high);
  }

  /** Keeps `found` sorted by squared distance. */
  function search(from: number, low: number, high: number, found: { place: number; square: number }[]): void {
    if (high <= low) return;
    const middle = (low + high) >> 1;
    const place = order[middle];
    const [east, north] = [points[2 * from] - points[2 * place], points[2 * from + 1] - points[2 * place + 1]];
    const square = east * east + north * north;
    const reach = (): number => found[count - 1]?.square ?? Infinity;
    if (place !== from && square < reach()) {
      found.splice(found.findLastIndex((each) => each.square <= square) + 1, 0, { place, square });
      found.length = Math.min(found.length, count);
    }
    const across = axes[middle] ? north : east;
    const visit = (before: boolean): void => search(from, before ? low : middle + 1, before ? middle : high, found);
    visit(across < 0);
    if (across * across < reach()) visit(across >= 0);
  }

  build(0, order.length);
  return Array.from(order).flatMap((from) => {
    const found: { place: number; square: number }[] = [];
    search(from, 0, order.length, found);
    return found.flatMap(({ place }) => [from, place]);
  });
}
