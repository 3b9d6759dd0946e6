import { describe, expect, test } from "vitest";
import { defineModel, fitSync, power, powerCurve, sampleSize, simulate, studyDesign } from "../../src/index.ts";
import { preparePower } from "../../src/simulate/power.ts";
import { normalCdf } from "../../src/wasm/distributions.ts";
import { refusal } from "../support/refusal.ts";
import { expectShare, HERE, rejection, trialModel } from "./support.ts";

const SEEDED = { seed: 1, ...HERE };

describe("a pilot study at another size", () => {
  const model = defineModel("y ~ a * b + age + a:time + time + (1 | id)", {
    coefficients: { "(Intercept)": 1, a: 0.2, b: 0, age: 0, time: 0, "a:b": 0.5, "a:time": 0.1 },
    varianceComponents: [{ group: "id", sd: [0.3] }],
  });
  const subjects = Array.from({ length: 48 }, (_, id) => ({ id, a: id % 2, b: (id >> 1) % 2, age: (id * 7) % 31 }));
  const rowsOf = (some) => some.flatMap((subject) => [-1, 0, 1].map((time) => ({ ...subject, time })));
  const picked = (truth, data, term, groups) => {
    const { job } = preparePower(truth, { data, term }, []).at(groups);
    return Array.from(job.picks, (group) => data[job.groups.codes.indexOf(group)]);
  };

  test.each(["a", "b", "a:b", "time", "a:time", "age"])("keeps every cell when %s is tested, in any order", (term) => {
    for (const groups of [16, 20, 32, 100]) {
      const chosen = picked(model, rowsOf(subjects), term, groups);
      const sizes = [0, 1, 2, 3].map((cell) => chosen.filter(({ id }) => id % 4 === cell).length);
      expect(sizes).toEqual(Array(4).fill(groups / 4));
      const reversed = picked(model, rowsOf(subjects).reverse(), term, groups);
      expect(reversed.map(({ id }) => id)).toEqual(chosen.map(({ id }) => id));
    }
  });

  test("keeps both orders of a crossover", () => {
    const { subject, treatment, visit } = studyDesign({ groups: 40, schedule: "crossover" });
    const data = subject.map((id, row) => ({ id, treatment: treatment[row], visit: visit[row] }));
    const crossover = defineModel("y ~ treatment + visit + (1 | id)", {
      coefficients: { "(Intercept)": 1, treatment: 0.2, visit: 0 },
      varianceComponents: [{ group: "id", sd: [0.3] }],
    });
    expect(picked(crossover, data, "treatment", 20).filter(({ treatment: first }) => first === 1)).toHaveLength(10);
  });

  test("grows by whole rounds of its cells", async () => {
    const round = (some) => preparePower(model, { data: rowsOf(some), term: "a:b" }, []).round();
    const uneven = subjects.filter(({ a, id }) => a === 1 || id < 24);
    expect([subjects, subjects.slice(1), uneven].map(round)).toEqual([4, 4, 6]);
    const { step, groups } = await sampleSize(model, {
      data: rowsOf(subjects),
      term: "a:b",
      replicates: 100,
      ...SEEDED,
    });
    expect([step, groups % 4]).toEqual([4, 0]);
  });
});

test("a stronger effect is found more often, also where the treated have no events", async () => {
  const options = { term: "treatment", design: { groups: 36, visits: 4 }, ratios: [0.2, 0.05, 0.02, 1e-6], ...SEEDED };
  const powers = (await powerCurve(trialModel({ mean: 0.1 }), options)).points.map((point) => point.power);
  expect(powers).toEqual(powers.toSorted());
  const byRatio = await powerCurve(trialModel({ mean: 0.1 }), { ...options, test: "lr", ratios: [1e-6] });
  expect(powers[3]).toBe(byRatio.points[0].power);
});

describe("a margin", () => {
  const plain = defineModel("y ~ treatment + offset(log(exposure))", {
    coefficients: { "(Intercept)": 0, treatment: 0 },
  });
  const options = { term: "treatment", design: { groups: 20, exposure: 30 }, replicates: 4000, ...SEEDED };

  test.each([
    ["wald", 1.25],
    ["lr", 1.25],
    ["wald", 0.8],
  ])("gives the %s test against %d the power and the one-sided size of theory", async (test, margin) => {
    const at = async (ratio) => (await power(plain, { ...options, test, margin, ratio })).power;
    expectShare(await at(1), normalCdf(Math.log(1.25) / Math.sqrt(2 / 300) - 1.959964), 4000);
    expectShare(await at(margin), 0.025, 4000);
    expect(await at(margin ** 3)).toBe(0);
  });

  test("counts the studies whose interval from `fit` rules it out", async () => {
    const shared = { data: studyDesign({ groups: 30, visits: 3 }), replicates: 60, ...SEEDED };
    const model = trialModel({ ratio: 1 });
    const { counts } = await simulate(model, { scope: "marginal", ...shared });
    const limits = counts.map((y) => fitSync(model.formula, { ...shared.data, y }).coefficients[1].confHigh);
    const { rejected } = await power(model, { term: "treatment", margin: 1.6, ...shared });
    expect(rejected).toBe(limits.filter((limit) => limit < Math.log(1.6)).length);
  });

  test("lets the true ratio be 1, but not beyond the margin", async () => {
    const search = { ...options, design: { exposure: 10 }, margin: 1.25, replicates: 1000 };
    const theory = (4 * (1.959964 + 0.841621) ** 2) / (10 * Math.log(1.25) ** 2);
    expect(Math.abs((await sampleSize(plain, search)).groups / theory - 1)).toBeLessThan(0.12);
    expect((await rejection(sampleSize(plain, { ...search, ratio: 1.3 }))).message).toContain("below the margin");
    expect((await rejection(power(plain, { ...options, margin: 1 }))).details.option).toBe("margin");
  });
});

describe("a schedule", () => {
  const orders = (layout) => {
    const { subject, treatment } = studyDesign(layout);
    return [...new Set(subject)].map((id) => treatment.filter((_, row) => subject[row] === id).join(""));
  };

  test("steps, crosses over, or is given", () => {
    expect(orders({ groups: 4, visits: 4, schedule: "steppedWedge" })).toEqual(["0111", "0011", "0001", "0111"]);
    expect(orders({ groups: 2, visits: 4, schedule: "crossover" })).toEqual(["0011", "1100"]);
    const schedule = [[..."ABA"], [..."BBA"]];
    expect(orders({ groups: 3, schedule, allocation: [1, 2] })).toEqual(["BBA", "ABA", "BBA"]);
  });

  test.each(["ABC", "ABCD"])("of a crossover of %s balances periods and what comes before", (arms) => {
    const all = orders({ groups: 12, arms: [...arms], schedule: "crossover" });
    const count = (matches) => all.filter(matches).length;
    for (const arm of arms) {
      for (let period = 0; period < arms.length; period++)
        expect(count((order) => order[period] === arm)).toBe(12 / arms.length);
      for (const next of arms.replace(arm, ""))
        expect(count((order) => order.includes(arm + next))).toBe(12 / arms.length);
    }
  });

  test.each([
    [{ schedule: "steppedWedge", visits: 2 }, "visits"],
    [{ schedule: "steppedWedge", visits: 9 }, "groups"],
    [{ schedule: "crossover", visits: 3 }, "visits"],
    [{ schedule: [[0, 1], [1]] }, "schedule"],
    [{ schedule: "wedge" }, "schedule"],
  ])("refuses %j", (change, option) => {
    expect(refusal(() => studyDesign({ groups: 4, ...change })).details.option).toBe(option);
  });
});
