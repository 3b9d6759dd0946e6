/** Why the engine gave up on a job. `src/wasm/status.ts` turns each into a message. */
export const enum Status {
  /** Detail: the bytes that the job would have held. */
  OutOfMemory = 1,
  /** Detail: the entries that the Cholesky factor of the random effects would have. */
  FactorTooLarge = 2,
  /** A given covariance matrix is not positive semi-definite. Detail: its levels. */
  NotSemidefinite = 3,
  /** Detail: how many times its limit a step of expectation propagation would cost. */
  TooMuchWork = 4,
}
