// The flags that say what is done with the random effects.
import { InvalidArgumentError, Option } from "commander";
import { SCOPES } from "../core/model.ts";
import type { Scope } from "../core/model.ts";
import type { Scopes } from "../predict/scope.ts";
import { listFlag, numberFlag, pairsFlag } from "./flags.ts";

function oneScope(text: string): Scope {
  if (SCOPES.includes(text as Scope)) return text as Scope;
  throw new InvalidArgumentError(`The scopes are ${SCOPES.join(", ")}.`);
}

function scopeFlag(text: string, earlier?: Scopes): Scopes {
  return text.includes("=") ? pairsFlag(oneScope)(text, typeof earlier === "object" ? earlier : {}) : oneScope(text);
}

export function scopeOptions(): [scope: Option, effects: Option] {
  return [
    new Option("--scope <scope>", `${SCOPES.join(", ")}; or GROUP=SCOPE for each grouping factor`).argParser(scopeFlag),
    new Option("--effects <group=b0,...>", "where a group's conditional effects are held").argParser(
      pairsFlag((text) => listFlag(numberFlag)(text)),
    ),
  ];
}
