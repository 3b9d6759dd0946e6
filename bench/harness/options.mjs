// Arguments that the sub-commands share.
import { Argument, InvalidArgumentError } from "commander";

export function positive(text) {
  const value = Number(text);
  if (!(value > 0 && value < Infinity)) throw new InvalidArgumentError("It must be a positive number.");
  return value;
}

/** Adds a list of shapes to choose from, `--scale` and `--seed`. */
export function withShapes(command, names) {
  return command
    .addArgument(new Argument("[shapes...]", "the shapes to run; all of them by default").choices(names))
    .option("--scale <factor>", "multiplies the rows and the levels of each grouping factor", positive, 1)
    .option("--seed <number>", "seeds the data", positive, 1);
}
