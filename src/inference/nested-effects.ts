// Whether the random terms of one model are a special case of another's.
import type { Design, Labels, RandomTerm } from "../core/design.ts";
import { MAX_EFFECTS } from "../core/limits.ts";
import { groupsOf, liesWithin } from "../core/nesting.ts";
import { STRUCTURES } from "../core/structures.ts";
import type { Entries } from "../wasm/inference.ts";
import { sameNumbers, spans } from "./spans.ts";

/** Effects of one term that may be correlated with each other. */
interface CorrelatedEffects {
  readonly term: RandomTerm;
  readonly columns: readonly Entries[];
}

function blocksOf({ random }: Design, ones: Entries): CorrelatedEffects[] {
  return random.flatMap((term) => {
    const columns = term.columns.map((values) => (values ? { values } : ones));
    return STRUCTURES[term.structure].correlated
      ? { term, columns }
      : columns.map((each) => ({ term, columns: [each] }));
  });
}

/** Whether two sets of labels divide the rows alike, whatever they call their levels. */
function sameGroups(a: Labels, b: Labels): boolean {
  return liesWithin(a, b.codes) && liesWithin(b, a.codes);
}

function sameDependence(a: RandomTerm, b: RandomTerm): boolean {
  const [first, second] = [a.dependence!, b.dependence!];
  const arrays = (["coordinates", "edges", "matrix"] as const).every((key) => sameNumbers(first[key], second[key]));
  return a.structure === b.structure && first.setting === second.setting && arrays && sameNumbers(a.codes, b.codes);
}

/** A short series in each group is a special covariance matrix of one effect for each time. */
function timeColumns({ structure, sites }: RandomTerm): Entries[] | undefined {
  if (STRUCTURES[structure].reads !== "times" || !sites!.groups) return undefined;
  const [times] = sites!.coordinates;
  const distinct = [...new Set(times)];
  if (distinct.length > MAX_EFFECTS) return undefined;
  return distinct.map((time) => ({ values: times.map((each) => Number(each === time)) }));
}

class Host {
  private readonly block: CorrelatedEffects;
  private readonly ones: Entries;
  /** How many of its effects the smaller model has accounted for. */
  private taken = 0;
  /** Set once it holds something that leaves no room for more: the edges that this takes. */
  private closed?: number;

  constructor(block: CorrelatedEffects, ones: Entries) {
    this.block = block;
    this.ones = ones;
  }

  /** A term that vanishes takes its rho or range with it. */
  get edges(): number {
    const { term, columns } = this.block;
    return this.closed ?? Math.max(0, columns.length - this.taken) + Number("shape" in STRUCTURES[term.structure]);
  }

  /** Takes in a block of the smaller model, if it can reproduce it. */
  accepts(guest: CorrelatedEffects): boolean {
    const { term, columns } = this.block;
    if (term.part !== guest.term.part || this.closed !== undefined) return false;
    if (term.sites) return this.close(this.acrossLevels(guest));
    const wanted = guest.term.sites ? timeColumns(guest.term) : guest.columns;
    if (!wanted || !sameGroups(term, groupsOf(guest.term))) return false;
    if (STRUCTURES[term.structure].shared && columns.length > 2) return this.sharesCorrelation(guest);
    if (!spans(columns, wanted, this.ones.values.length)) return false;
    this.taken += wanted.length;
    return true;
  }

  private close(edges: number | undefined): boolean {
    this.closed = edges;
    return edges !== undefined;
  }

  /** A correlation that fades with distance has two extremes: one effect for a whole series, and one for each site. */
  private acrossLevels({ term: other, columns }: CorrelatedEffects): number | undefined {
    const { term } = this.block;
    const { shape } = STRUCTURES[term.structure];
    if (other.sites) return sameDependence(term, other) ? 0 : undefined;
    if (!shape || columns.length > 1 || columns[0] !== this.ones) return undefined;
    if (term.sites!.groups && sameGroups(term.sites!.groups, other)) return 1;
    return sameGroups(term, other) ? Number(shape === "range") : undefined;
  }

  /** One correlation for all pairs may be 0, which leaves the effects apart, or 1, which makes them one. */
  private sharesCorrelation({ term, columns: wanted }: CorrelatedEffects): boolean {
    const { columns } = this.block;
    if (term.sites) return false;
    if (wanted.every(({ values }) => columns.some((own) => sameNumbers(own.values, values)))) {
      if (wanted.length === 1) return ++this.taken > 0;
      const oneCorrelation = wanted.length === 2 || STRUCTURES[term.structure].shared;
      return this.taken === 0 && this.close(oneCorrelation ? columns.length - wanted.length : undefined);
    }
    const total = this.ones.values.map((_, i) => columns.reduce((sum, { values }) => sum + values[i], 0));
    return this.taken === 0 && wanted.length === 1 && sameNumbers(total, wanted[0].values) && this.close(1);
  }
}

const bySites = (a: CorrelatedEffects, b: CorrelatedEffects): number =>
  Number(Boolean(a.term.sites)) - Number(Boolean(b.term.sites));

/** How many of the larger model's parameters the smaller holds at an edge; undefined if it has effects that the larger lacks. */
export function addedEffects(large: Design, small: Design, ones: Entries): number | undefined {
  // A plain intercept goes to a plain term if there is one, and the choosiest blocks are housed first.
  const hosts = blocksOf(large, ones)
    .toSorted(bySites)
    .map((block) => new Host(block, ones));
  const guests = blocksOf(small, ones).toSorted((a, b) => bySites(b, a));
  if (!guests.every((guest) => hosts.some((host) => host.accepts(guest)))) return undefined;
  return hosts.reduce((sum, { edges }) => sum + edges, 0);
}
