"""Fits with glmm or GPBoost: the Python side of harness/peers.mjs."""

import json
import sys
import time
import warnings

import numpy as np
import pandas as pd


def glmm_task(job, data):
    import glmm

    family = "negativebinomial" if job["family"] == "nbinom2" else job["family"]
    # A dictionary of arrays, with factors already coded, is the input that it reads fastest.
    columns = {name: c.to_numpy(float) if c.dtype.kind in "if" else pd.Categorical(c) for name, c in data.items()}

    def fit():
        # By default it would also refit the model once per term, for likelihood-ratio tables.
        return glmm.fit(columns, job["formula"], family, nagq=job["nodes"], anova_test="Wald")

    def describe(model):
        sds = np.concatenate([model.stddev_corr(i)[0] for i in range(len(model.varcorr))])
        return model.loglik, model.beta, model.se, sds

    return fit, describe


def gpboost_task(job, data):
    import gpboost

    likelihood = "negative_binomial" if job["family"] == "nbinom2" else job["family"]
    if job.get("zeroInflation"):
        likelihood = f"zero_inflated_{likelihood}"
    # It has no formulas, so its matrices are built outside the timing.
    predictors = pd.get_dummies(data.drop(columns=["y", "g", "h"], errors="ignore"), drop_first=True)
    x = np.column_stack([np.ones(len(data)), predictors.to_numpy(float)])
    y = data["y"].to_numpy(float)
    groups = np.column_stack([pd.factorize(data[name])[0] for name in ("g", "h") if name in data])

    def fit():
        model = gpboost.GPModel(
            group_data=groups, likelihood=likelihood, matrix_inversion_method=job["method"], num_parallel_threads=1
        )
        model.fit(y=y, X=x)
        return model, model.get_coef(std_err=True, format_pandas=False)

    def describe(fitted):
        model, (estimates, errors) = fitted
        sds = np.sqrt(model.get_cov_pars(format_pandas=False))
        return -model.get_current_neg_log_likelihood(), estimates, errors, sds

    return fit, describe


def send(**message):
    print("\ncountmix-bench", json.dumps(message).replace("NaN", "null"), flush=True)


def main():
    warnings.simplefilter("ignore")
    with open(sys.argv[1]) as file:
        job = json.load(file)
    data = pd.read_csv(job["data"])
    task = {"glmm": glmm_task, "gpboost": gpboost_task}[job["package"]]
    small = {**job, "formula": "y ~ x1 + (1 | g)", "method": "cholesky"}
    task(small, data[["y", "x1", "g"]].head(200))[0]()
    fit, describe = task(job, data)
    send(warm=True)
    while True:
        start = time.perf_counter()
        fitted = fit()
        seconds = time.perf_counter() - start
        log_lik, *vectors = describe(fitted)
        result = {name: np.ravel(v).tolist() for name, v in zip(("estimates", "errors", "sds"), vectors)}
        send(seconds=seconds, result={"logLik": log_lik, **result})


main()
