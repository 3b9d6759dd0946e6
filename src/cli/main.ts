#!/usr/bin/env node
// Each command's file declares its flags, and imports its machinery only when it runs, so that starting stays quick.
import { createRequire } from "node:module";
import { Command } from "commander";
import { addBootstrapCommand } from "./bootstrap.ts";
import { addDemoCommand } from "./demo.ts";
import { addDiagnoseCommand } from "./diagnose.ts";
import { failureMessage, usageMessage } from "./failure.ts";
import { addFitCommand } from "./fit.ts";
import { addFitManyCommand } from "./fit-many.ts";
import { addMergeCommand } from "./merge.ts";
import { addModelsCommands } from "./models.ts";
import { addPowerCommands } from "./power.ts";
import { addPredictCommand } from "./predict.ts";
import { addReadingCommands } from "./readings.ts";
import { addSimulateCommand } from "./simulate.ts";
import { note, watchPipes } from "./terminal.ts";

const { version } = createRequire(import.meta.url)("countmix/package.json");

/** commander would take the flag after one whose value was forgotten as that value: --save --json. */
function refuseFlagsAsValues(command: Command, words: readonly string[]): void {
  words.forEach((word, k) => {
    const takesValue = command.options.some(({ long, required }) => required && long === word);
    if (!takesValue || !/^--[a-z]/.test(words[k + 1] ?? "")) return;
    command.error(
      `error: ${word} needs a value, but ${words[k + 1]} follows it. If that is the value, join them with "=".`,
    );
  });
}

const program = new Command("countmix")
  .description("Fit and explain mixed-effects models for counts.")
  .version(version, "-v, --version", "print the version")
  .helpOption("-h, --help", "print this help")
  .helpCommand("help [command]", "print the help of a command")
  .configureHelp({ subcommandTerm: (command) => command.name() })
  .configureOutput({ outputError: (text) => note(usageMessage(text)) })
  .showHelpAfterError("Add --help to see the usage.");

addFitCommand(program);
addFitManyCommand(program);
addPredictCommand(program);
addReadingCommands(program);
addModelsCommands(program);
addDiagnoseCommand(program);
addSimulateCommand(program);
addBootstrapCommand(program);
addPowerCommands(program);
addMergeCommand(program);
addDemoCommand(program);

let running = program;
program.hook("preSubcommand", (_, command) => refuseFlagsAsValues(command, program.args));
program.hook("preAction", (_, command) => void (running = command));
watchPipes();
try {
  await program.parseAsync();
} catch (error) {
  note(`Error: ${failureMessage(error, running)}`);
  process.exitCode = 1;
}
