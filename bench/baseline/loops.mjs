// The three hot loops in tuned JavaScript: typed arrays, no allocation, and the algorithms of the engine.
// Each takes `tabled`, which chooses between Math.exp and the engine's table.
import { tableExp } from "./exp.mjs";

// A constant of this module, which V8 inlines more surely than an import.
const exp = tableExp;

function logPmf(counts, etas, logFactorials, tabled) {
  let sum = 0;
  for (let i = 0; i < counts.length; i++) {
    const y = counts[i];
    const eta = etas[i];
    sum += y * eta - logFactorials[y] - (tabled ? exp(eta) : Math.exp(eta));
  }
  return sum;
}

/** Follows assembly/likelihood/poisson/integrals.ts, which explains the formulas. */
function quadrature(groupCounts, groupMeans, sigma, nodes, logWeights, tabled, growths, sums) {
  const variance = sigma * sigma;
  const errorUnit = 1 / (3 * Math.sqrt(nodes.length));
  sums.fill(0);
  for (let g = 0; g < groupCounts.length; g++) {
    const count = groupCounts[g];
    const ratio = (1 + variance * count) / (1 + variance * groupMeans[g]);
    let b = Math.log(ratio);
    let mean = groupMeans[g] * ratio;
    for (;;) {
      const data = variance * mean;
      const slope = 1 + data;
      const residual = variance * count - data - b;
      const d = Math.min((residual * slope) / (slope * slope + 0.5 * Math.max(residual * data, -slope * slope)), 3);
      b += d;
      if (!(Math.abs(d) > 0.02)) {
        mean *= 1 + d * (1 + d * (1 / 2 + d * (1 / 6 + d * (1 / 24 + d * (1 / 120 + d * (1 / 720))))));
        break;
      }
      mean = groupMeans[g] * (tabled ? exp(b) : Math.exp(b));
    }
    const mode = b / sigma;
    const width = 1 / Math.sqrt(1 + variance * mean);
    const tilt = width * (sigma * count - mode);
    const spread = width * width;
    const rate = sigma * width;
    const pull = rate * mean;
    for (let k = 0; k < nodes.length; k++) growths[k] = (tabled ? exp(rate * nodes[k]) : Math.exp(rate * nodes[k])) - 1;
    let m0 = 0,
      m1 = 0,
      m2 = 0,
      m3 = 0,
      m4 = 0,
      shift = 0,
      stretch = 0;
    for (let k = 0; k < nodes.length; k++) {
      const x = nodes[k];
      const e = growths[k];
      const height = (tilt - 0.5 * spread * x) * x + logWeights[k] - mean * e;
      const w = tabled ? exp(height) : Math.exp(height);
      const slope = w * (tilt - pull - pull * e - spread * x);
      const square = x * x;
      m0 += w;
      m1 += w * x;
      m2 += w * square;
      m3 += w * x * square;
      m4 += w * square * square;
      shift += slope;
      stretch += slope * x;
    }
    const norm = 1 / m0;
    m1 *= norm;
    const k2 = m2 * norm - m1 * m1;
    const k3 = m3 * norm - m1 * (3 * k2 + m1 * m1);
    const k4 = m4 * norm - 3 * k2 * k2 - m1 * (4 * k3 + m1 * (6 * k2 + m1 * m1));
    const unit = width / sigma;
    const square = unit * unit;
    const d1 = mode / sigma + unit * m1;
    const d2 = square * k2 - 1 / variance;
    const d3 = square * unit * k3;
    const d1s = sigma * (d3 + 2 * d1 * d2);
    const d2s = sigma * (square * square * k4 + 2 * (d2 * d2 + d1 * d3));
    sums[0] += count - mean + count * b - 0.5 * mode * mode + Math.log(m0 * width);
    sums[1] += d1;
    sums[2] += sigma * (d2 + d1 * d1);
    sums[3] += d2;
    sums[4] += d1s;
    sums[5] += d2 + d1 * d1 + sigma * (d2s + 2 * d1 * d1s);
    sums[6] += (Math.abs(shift * norm) + Math.abs(stretch * norm + 1)) * errorUnit;
  }
  return sums;
}

/** means = exp(X beta), four rows at a time. X is stored in panels of four rows, padded with zeros. */
function computeMeans(x, beta, means, tabled) {
  const size = beta.length;
  for (let i = 0, at = 0; i < means.length; i += 4) {
    let a = 0,
      b = 0,
      c = 0,
      d = 0;
    for (let j = 0; j < size; j++, at += 4) {
      const coefficient = beta[j];
      a += x[at] * coefficient;
      b += x[at + 1] * coefficient;
      c += x[at + 2] * coefficient;
      d += x[at + 3] * coefficient;
    }
    means[i] = a;
    means[i + 1] = b;
    means[i + 2] = c;
    means[i + 3] = d;
  }
  for (let i = 0; i < means.length; i++) means[i] = tabled ? exp(means[i]) : Math.exp(means[i]);
}

/** Replaces the means by the scores. */
function computeScores(counts, starts, groupCounts, variance, means) {
  for (let g = 0; g < groupCounts.length; g++) {
    const first = starts[g];
    const end = starts[g + 1];
    let total = 0;
    for (let i = first; i < end; i++) total += means[i];
    const ratio = (1 + variance * groupCounts[g]) / (1 + variance * total);
    for (let i = first; i < end; i++) means[i] = counts[i] - ratio * means[i];
  }
}

/** result = X'scores. */
function multiplyTransposed(x, scores, result) {
  const size = result.length;
  result.fill(0);
  for (let i = 0, at = 0; i < scores.length; i += 4) {
    const a = scores[i],
      b = scores[i + 1],
      c = scores[i + 2],
      d = scores[i + 3];
    for (let j = 0; j < size; j++, at += 4) result[j] += x[at] * a + x[at + 1] * b + (x[at + 2] * c + x[at + 3] * d);
  }
  return result;
}

/** The counterpart of `createLoops` in `countmix/loops`, for a positive SD. Results are overwritten by the next call. */
export function createBaseline({ counts, columns, coefficients, groups, sd }, rule, tabled) {
  const [rows, size, levels] = [counts.length, columns.length, groups.at(-1) + 1];
  const whole = Int32Array.from(counts);
  const beta = Float64Array.from(coefficients);
  const padded = (rows + 3) & ~3;
  const x = new Float64Array(padded * size);
  const [etas, means] = [new Float64Array(rows), new Float64Array(padded)];
  const [groupCounts, groupMeans] = [new Float64Array(levels), new Float64Array(levels)];
  const starts = new Int32Array(levels + 1);
  for (let i = 0; i < rows; i++) {
    for (let j = 0; j < size; j++) etas[i] += beta[j] * (x[(i & ~3) * size + 4 * j + (i & 3)] = columns[j][i]);
    groupCounts[groups[i]] += counts[i];
    groupMeans[groups[i]] += Math.exp(etas[i]);
    starts[groups[i] + 1] = i + 1;
  }
  const logFactorials = new Float64Array(whole.reduce((a, b) => Math.max(a, b)) + 1);
  for (let y = 2; y < logFactorials.length; y++) logFactorials[y] = logFactorials[y - 1] + Math.log(y);
  const [sums, result] = [new Float64Array(7), new Float64Array(size)];
  const growths = new Float64Array(rule.nodes.length);
  return {
    logPmf: () => logPmf(whole, etas, logFactorials, tabled),
    quadrature: () => quadrature(groupCounts, groupMeans, sd, rule.nodes, rule.logWeights, tabled, growths, sums),
    gradient() {
      computeMeans(x, beta, means, tabled);
      computeScores(counts, starts, groupCounts, sd * sd, means);
      return multiplyTransposed(x, means, result);
    },
  };
}
