// Arguments that the sub-commands share.
import { Argument, InvalidArgumentError } from "commander";

export function positive(text) {
  const value = Number(text);
  if (!(value > 0 && value < Infinity)) throw new InvalidArgumentError("It must be a positive number.");
  return value;
}

/** Adds `--scale` and `--seed`. */
export function withData(command) {
  return command
    .option("--scale <factor>", "multiplies the rows and the levels of each grouping factor", positive, 1)
    .option("--seed <number>", "seeds the data", positive, 1);
}

/** Also adds a list of shapes to choose from. */
export function withShapes(command, names) {
  const choice = new Argument("[shapes...]", "the shapes to run; all of them by default").choices(names);
  return withData(command).addArgument(choice);
}
