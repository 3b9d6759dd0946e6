/** The stable codes of `CountmixError`. `docs/errors.md` says what each means. */
export type ErrorCode =
  | "formula"
  | "unknown-column"
  | "unknown-level"
  | "unknown-term"
  | "invalid-count"
  | "invalid-data"
  | "invalid-option"
  | "invalid-model"
  | "invalid-file"
  | "ambiguous-file"
  | "not-estimable"
  | "not-comparable"
  | "needs-data"
  | "too-large"
  | "cancelled"
  | "worker"
  | "unsupported"
  | "internal";

/** Where a problem lies. Rows and lines count from 1; `position` is an offset into the formula, from 0. */
export interface ErrorDetails {
  column?: string;
  row?: number;
  line?: number;
  value?: string | number;
  position?: number;
  option?: string;
  /** The values that the option could take, where only the file can tell. */
  choices?: readonly string[];
}

/** Every failure that countmix foresees. The message names the cause and the remedy; `code` is for programs. */
export class CountmixError extends Error {
  /** Consoles print the class's own name, which minifying would shorten. */
  static override readonly name = "CountmixError";
  override readonly name = "CountmixError";
  readonly code: ErrorCode;
  readonly details: ErrorDetails;

  constructor(code: ErrorCode, message: string, details: ErrorDetails = {}) {
    super(message);
    this.code = code;
    this.details = details;
  }
}
