/** A model of the embedded trial, and its maximum log-likelihood by integration on a dense grid. */
export const FORMULA = "seizures ~ treatment * log(baseline / 4) + log(age) + I(period == 4) + (1 | subject)";
export const LOG_LIK = -665.2907;
