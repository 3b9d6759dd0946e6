// Every function, command and kind of input, so that no slow corner goes unseen. The parts are in ../breadth/.
import { Argument } from "commander";
import { withData } from "../harness/options.mjs";
import { printSetting } from "../harness/report.mjs";

const PARTS = ["functions", "fits", "readers", "commands", "overheads"];

async function breadth(chosen, options) {
  const { openChromium } = await import("../breadth/chromium.mjs");
  const { createFolder } = await import("../breadth/program.mjs");
  const parts = chosen.length > 0 ? chosen : PARTS;
  const wanted = options.chromium && (parts.includes("functions") || parts.includes("fits"));
  const chromium = wanted ? await openChromium() : undefined;
  const folder = createFolder();
  try {
    for (const part of parts) await (await import(`../breadth/${part}.mjs`)).default(options, { chromium, folder });
    printSetting(chromium ? [`Chromium ${chromium.version}`] : [], "one worker");
  } finally {
    folder.remove();
    await chromium?.close();
  }
}

export default function (program) {
  withData(program.command("breadth"))
    .description("time every function and command, awkward inputs, and what reading, workers and starting add")
    .addArgument(new Argument("[parts...]", "the parts to run; all of them by default").choices(PARTS))
    .option("--files <folder>", "also fit the models of the folder's cases.json to the files in its data/")
    .option("--only <pattern>", "only the lines whose names match this regular expression", (text) => new RegExp(text))
    .option("--no-chromium", "leave out the browser")
    .action(breadth);
}
