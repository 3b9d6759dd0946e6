// Thall, P. F. and Vail, S. C. (1990). Some covariance models for longitudinal count data with overdispersion.
// Biometrics 46, 657-671. The figures are those of `epil` in the R package MASS.

const PERIODS = 4;
const PLACEBO_PATIENTS = 28;

const BASELINE = [
  11, 11, 6, 8, 66, 27, 12, 52, 23, 10, 52, 33, 18, 42, 87, 50, 18, 111, 18, 20, 12, 9, 17, 28, 55, 9, 10, 47, 76, 38,
  19, 10, 19, 24, 31, 14, 11, 67, 41, 7, 22, 13, 46, 36, 38, 7, 36, 11, 151, 22, 41, 32, 56, 24, 16, 22, 25, 13, 12,
];

const AGE = [
  31, 30, 25, 36, 22, 29, 31, 42, 37, 28, 36, 24, 23, 36, 26, 26, 28, 31, 32, 21, 29, 21, 32, 25, 30, 40, 19, 22, 18,
  32, 20, 30, 18, 24, 30, 35, 27, 20, 22, 28, 23, 40, 33, 21, 35, 25, 26, 25, 22, 32, 25, 35, 21, 41, 32, 26, 21, 36,
  37,
];

const SEIZURES = [
  5, 3, 3, 3, 3, 5, 3, 3, 2, 4, 0, 5, 4, 4, 1, 4, 7, 18, 9, 21, 5, 2, 8, 7, 6, 4, 0, 2, 40, 20, 23, 12, 5, 6, 6, 5, 14,
  13, 6, 0, 26, 12, 6, 22, 12, 6, 8, 4, 4, 4, 6, 2, 7, 9, 12, 14, 16, 24, 10, 9, 11, 0, 0, 5, 0, 0, 3, 3, 37, 29, 28,
  29, 3, 5, 2, 5, 3, 0, 6, 7, 3, 4, 3, 4, 3, 4, 3, 4, 2, 3, 3, 5, 8, 12, 2, 8, 18, 24, 76, 25, 2, 1, 2, 1, 3, 1, 4, 2,
  13, 15, 13, 12, 11, 14, 9, 8, 8, 7, 9, 4, 0, 4, 3, 0, 3, 6, 1, 3, 2, 6, 7, 4, 4, 3, 1, 3, 22, 17, 19, 16, 5, 4, 7, 4,
  2, 4, 0, 4, 3, 7, 7, 7, 4, 18, 2, 5, 2, 1, 1, 0, 0, 2, 4, 0, 5, 4, 0, 3, 11, 14, 25, 15, 10, 5, 3, 8, 19, 7, 6, 7, 1,
  1, 2, 3, 6, 10, 8, 8, 2, 1, 0, 0, 102, 65, 72, 63, 4, 3, 2, 4, 8, 6, 5, 7, 1, 3, 1, 5, 18, 11, 28, 13, 6, 3, 4, 0, 3,
  5, 4, 3, 1, 23, 19, 8, 2, 3, 0, 1, 0, 0, 0, 0, 1, 4, 3, 2,
];

function byPatient<T>(value: (patient: number) => T): T[] {
  return SEIZURES.map((_, row) => value(Math.floor(row / PERIODS)));
}

/**
 * Thall and Vail's (1990) trial of progabide against placebo: 59 patients with epilepsy, each seen after four two-week
 * periods. `seizures` counts one period, `baseline` the eight weeks before the trial, and `age` is in years.
 */
export const epilepsy = {
  subject: byPatient((patient) => patient + 1),
  treatment: byPatient<string>((patient) => (patient < PLACEBO_PATIENTS ? "placebo" : "progabide")),
  period: SEIZURES.map((_, row) => (row % PERIODS) + 1),
  baseline: byPatient((patient) => BASELINE[patient]),
  age: byPatient((patient) => AGE[patient]),
  seizures: SEIZURES,
};
