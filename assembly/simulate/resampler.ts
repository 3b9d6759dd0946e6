import { Buckets } from "../core/buckets";
import { Indices } from "../core/vector";
import { Dependence, dependenceOf } from "../covariance/dependence";
import { RowPicker, selectLevels } from "../design/clusters";
import { Random } from "../math/random";
import { Input, Term } from "../model/input";
import { Stream } from "./simulator";

/** Makes inputs out of whole groups of rows. A group that is taken twice becomes two groups. */
@final
export class Resampler {
  private readonly members: Buckets;
  private readonly picker: RowPicker;
  private readonly random: Random = new Random();

  /** `codes` is the group of each row. `inside[t]` is 1 if no level of term t has rows in two groups. */
  constructor(
    input: Input,
    codes: Indices,
    private readonly groups: i32,
    private readonly inside: Indices,
  ) {
    this.members = new Buckets(codes, input.rows, groups);
    this.picker = new RowPicker(input);
  }

  /** As many groups as there are, drawn with replacement. */
  draw(seed: f64, replicate: f64): Input {
    const picks = Indices.create(this.groups);
    this.random.reseed(seed, replicate, Stream.Groups);
    for (let k = 0; k < this.groups; k++) picks[k] = this.random.below(this.groups);
    return this.take(picks, this.groups);
  }

  take(picks: Indices, count: i32): Input {
    const starts = this.members.starts;
    const ends = Indices.create(count + 1);
    for (let k = 0; k < count; k++) ends[k + 1] = ends[k] + starts[picks[k] + 1] - starts[picks[k]];
    const rows = Indices.create(ends[count]);
    for (let k = 0; k < count; k++)
      rows.from(ends[k]).copy(this.members.items.from(starts[picks[k]]), ends[k + 1] - ends[k]);
    const part = this.picker.pick(rows, ends[count]);
    const terms = part.terms;
    for (let t = 0; t < terms.length; t++) {
      if (!this.inside[t]) continue;
      const shared = terms[t];
      const dependence = dependenceOf(shared.structure);
      if (dependence) {
        terms[t] = separateSeries(shared, dependence, ends, count);
        continue;
      }
      let first = 0;
      while (terms[first].codes != shared.codes) first++;
      const levels = first < t ? terms[first].levels : separateCopies(shared, ends, count);
      terms[t] = shared.recoded(shared.codes, levels);
    }
    return part;
  }
}

/** Renumbers a term's codes so that each run of rows has levels of its own. Returns how many there then are. */
function separateCopies(term: Term, ends: Indices, runs: i32): i32 {
  const codes = term.codes;
  const latest = Indices.create(term.levels);
  let levels = 0;
  for (let k = 0; k < runs; k++) {
    const earlier = levels;
    for (let i = ends[k]; i < ends[k + 1]; i++) {
      if (latest[codes[i]] <= earlier) latest[codes[i]] = ++levels;
      codes[i] = latest[codes[i]] - 1;
    }
  }
  return levels;
}

/** The same for correlated levels, where they can be divided. */
function separateSeries(term: Term, dependence: Dependence, ends: Indices, runs: i32): Term {
  const copies = Indices.create(ends[runs]);
  for (let k = 0; k < runs; k++) copies.from(ends[k]).fill(k, ends[k + 1] - ends[k]);
  const separate = selectLevels(term, dependence, term.codes, copies, ends[runs]);
  separate.columns.push(term.columns[0]);
  return separate;
}
