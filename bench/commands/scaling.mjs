// How time and memory grow with ten times the rows and groups.
import { fitIsolated } from "../harness/isolated.mjs";
import { withShapes } from "../harness/options.mjs";
import { count, duration, multiple, printSetting, printTable, progress, verdict, wrong } from "../harness/report.mjs";
import { shapes } from "../shapes.mjs";

const NAMES = [
  "intercept-large",
  "intercept-sparse",
  "slope-large",
  "nested",
  "nbinom2",
  "zero-inflated",
  "ar1-series",
];
const MEASURES = [
  { label: "time", key: "seconds", show: duration, limit: 12 },
  { label: "memory", key: "megabytes", show: (megabytes) => `${count(megabytes)} MB`, limit: 11 },
];

function scaling(names, { seed, scale }) {
  const rows = (names.length > 0 ? names : NAMES).flatMap((name) => {
    progress(name);
    const [small, large] = [1, 10].map((times) =>
      fitIsolated(shapes[name], { seed, scale: times * scale, repeat: true }),
    );
    return MEASURES.map(({ label, key, show, limit }) => {
      const ratio = large[key] / small[key];
      const outcome = small.sound && large.sound ? verdict(ratio <= limit) : wrong("fit failed");
      return [
        name,
        count(small.rows),
        label,
        show(small[key]),
        show(large[key]),
        multiple(ratio),
        `${limit}x`,
        outcome,
      ];
    });
  });
  printTable(
    "Ten times the data",
    ["Shape", "Rows", "Measure", "At that size", "At ten times", "Ratio", "At most", ""],
    rows,
  );
  printSetting();
}

export default function (program) {
  withShapes(program.command("scaling"), NAMES)
    .description("compare time and peak memory at ten times the rows and groups")
    .action(scaling);
}
