// Remakes the files that the analyses read.
import { writeFileSync } from "node:fs";
import { defineModel, simulate, writeCsv } from "countmix";
import { epilepsy } from "countmix/datasets";

const save = (name, data) => writeFileSync(new URL(name, import.meta.url), writeCsv(data));
/** Irregular but repeatable numbers from 0 to 1. */
const scatter = (k, prime) => (k * Math.sqrt(prime)) % 1;

async function withCounts(response, model, data) {
  const { counts } = await simulate(model, { data, scope: "marginal", seed: 1 });
  return data.map((row, k) => ({ ...row, [response]: counts[0][k] }));
}

save("trial/epilepsy.csv", epilepsy);

const towns = ["Ash", "Birch", "Cedar", "Elm", "Hazel", "Maple"].flatMap((tree) =>
  ["ford", "field", "gate", "mouth"].map((ending) => tree + ending),
);
const wards = towns.flatMap((hospital, h) =>
  ["medical", "surgical", "intensive"].map((ward, w) => ({
    hospital,
    ward,
    bedDays: Math.round((2000 + 20000 * scatter(h + 1, 2) ** 2) * [1, 0.7, 0.15][w]),
    meanAge: Math.round(55 + 20 * scatter(3 * h + w, 3)),
  })),
);
const infections = defineModel("infections ~ ward + meanAge + offset(log(bedDays)) + (1 | hospital)", {
  levels: { ward: ["medical", "surgical", "intensive"] },
  coefficients: { "(Intercept)": -7.6, wardsurgical: 0.4, wardintensive: 1.3, meanAge: 0.02 },
  varianceComponents: [{ group: "hospital", sd: [0.25] }],
});
save("hospitals/wards.csv", await withCounts("infections", infections, wards));

const visits = Array.from({ length: 240 }, (_, k) => ({
  site: `S${1 + Math.floor(k / 6)}`,
  habitat: Math.floor(k / 6) % 2 ? "woodland" : "farmland",
  wind: Math.round(8 * scatter(k, 5)),
}));
const birds = defineModel("birds ~ habitat + wind + (1 | site)", {
  family: "nbinom2",
  dispersion: 2,
  levels: { habitat: ["farmland", "woodland"] },
  coefficients: { "(Intercept)": 1.4, habitatwoodland: 0.7, wind: -0.15 },
  varianceComponents: [{ group: "site", sd: [0.4] }],
});
save("models/birds.csv", await withCounts("birds", birds, visits));
