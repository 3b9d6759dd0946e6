// Which hospitals have more infections than their wards and patients explain?
import { readFileSync, writeFileSync } from "node:fs";
import { fit, groupRates, modelTable, readTable, writeCsv } from "countmix";
import { plotGroupRates, svgText } from "countmix/plot";

const wards = await readTable(readFileSync(new URL("wards.csv", import.meta.url)));
const model = await fit("infections ~ ward + meanAge + offset(log(bedDays)) + (1 | hospital)", wards, {
  reference: { ward: "medical" },
});
console.log(
  modelTable(model, { labels: { ward: "Ward", meanAge: "Mean age", hospital: "Hospitals" }, per: { meanAge: 10 } }),
);

// exceedance is the probability that a hospital's rate is over 1.2 times the typical one.
const rates = await groupRates(model, { group: "hospital", threshold: 1.2 });
writeFileSync("hospitals.csv", writeCsv(rates));
writeFileSync("hospitals.svg", svgText(plotGroupRates(rates)));
writeFileSync("hospitals-funnel.svg", svgText(plotGroupRates(rates, { type: "funnel" })));
