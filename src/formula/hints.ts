// What to write in place of a function that formulas lack.
import { quote, suggest } from "../core/text.ts";

const AS_COLUMN = "Compute it as a column of the data, and name that column.";

/** Functions of R and its usual packages, with the advice for them. */
const HINTS: readonly (readonly [string, string])[] = [
  ["bs rcs pspline bSpline lspline", "For a curve, write ns(x, df = 4) or s(x)."],
  ["te ti t2 lo", "For a curve, write s(x); for a surface, ns(x, 3) * ns(z, 3) or matern(x, z)."],
  ["relevel reorder fct_relevel C", 'To choose the first level, use the option reference: { column: "level" }.'],
  ["ordered as.ordered as.character as_factor", "For categories, write factor(x)."],
  ["as.numeric as.integer as.double", "Numbers need no conversion. For a condition as 0 or 1, write I(1 * (x > 3))."],
  ["as.logical", "Write a condition, such as I(x != 0)."],
  ["interaction paste paste0", "For the combinations of two columns, write a:b."],
  ["min max", "For the lesser or greater in each row, write pmin(x, 10) or pmax(x, 0)."],
  ["mean sd var", "To centre or standardise, write scale(x, scale = FALSE) or scale(x)."],
  ["quantile seq findInterval ntile cut2", "For intervals, write cut(x, c(0, 18, 65, Inf))."],
  ["if_else case_when fifelse", "Write ifelse(condition, yes, no)."],
  ["floor", "Write I(x %/% 1)."],
  ["tan", "Write I(sin(x) / cos(x))."],
  ["sinpi cospi", "Write sin(pi * x) or cos(pi * x)."],
  ["expm1", "Write I(exp(x) - 1)."],
  ["ln", "The natural logarithm is log(x)."],
  ["logit qlogis", "Write log(p / (1 - p))."],
  ["strata cluster Error", "For groups, write (1 | group)."],
  ["round signif ceiling trunc sign asin acos atan atan2 sinh cosh tanh asinh gamma lgamma factorial", AS_COLUMN],
  ["plogis lag lead diff cumsum rank sum median ave rev nchar substr as.Date year month weekdays", AS_COLUMN],
];

/** `known` are the functions that there are, one of which may have been misspelt. */
export function unknownFunction(name: string, known: readonly string[]): string {
  const hint = HINTS.find(([names]) => names.split(" ").includes(name))?.[1];
  return `Unknown function ${quote(name)}. ${hint ?? `${suggest(name, known)} Anything else can be computed as a column.`}`;
}
