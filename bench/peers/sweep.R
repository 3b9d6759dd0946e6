# Fits every model of a sweep with glmmTMB, and writes each log-likelihood: Rscript sweep.R MODELS RESULTS
paths <- commandArgs(trailingOnly = TRUE)
suppressMessages(library(glmmTMB))
families <- list(
  poisson = poisson, nbinom2 = nbinom2, nbinom1 = nbinom1, binomial = binomial,
  truncatedPoisson = truncated_poisson, truncatedNbinom2 = truncated_nbinom2
)

results <- lapply(readLines(paths[1]), function(line) {
  job <- jsonlite::fromJSON(line)
  zero <- as.formula(if (is.null(job$options$zeroInflation)) "~ 0" else job$options$zeroInflation)
  tryCatch({
    model <- suppressMessages(suppressWarnings(glmmTMB(
      as.formula(job$formula), as.data.frame(job$data), family = families[[job$options$family]](), ziformula = zero
    )))
    list(logLik = -model$fit$objective, converged = model$fit$convergence == 0 && isTRUE(model$sdr$pdHess))
  }, error = function(error) list(converged = FALSE))
})
jsonlite::write_json(results, paths[2], auto_unbox = TRUE, digits = NA, na = "null")
