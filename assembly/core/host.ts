// The two calls that the engine makes to JavaScript.

/** Ends the job: the host throws. `status` is a `Status`; `detail` is an index or a size that the message names. */
@external("host", "fail")
export declare function fail(status: i32, detail: f64): void;

/** Reports a finished iteration of the optimiser. */
@external("host", "progress")
export declare function progress(iteration: i32, logLik: f64): void;
