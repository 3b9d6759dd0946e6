# Fits with lme4 or glmmTMB, each with its default settings.
source("job.R")
suppressMessages(library(job$package, character.only = TRUE))

fit <- function(formula, data, family = "poisson", zero = NULL) {
  formula <- as.formula(formula)
  if (job$package == "glmmTMB") {
    model <- glmmTMB(formula, data, family = family, ziformula = as.formula(if (is.null(zero)) "~ 0" else zero))
    return(list(model = model, estimates = fixef(model)$cond, errors = sqrt(diag(vcov(model)$cond))))
  }
  model <- if (family == "nbinom2") glmer.nb(formula, data) else glmer(formula, data, family = family)
  list(model = model, estimates = fixef(model), errors = sqrt(diag(as.matrix(vcov(model)))))
}

describe <- function(fitted) {
  components <- VarCorr(fitted$model)
  if (job$package == "glmmTMB") components <- components$cond
  list(
    logLik = as.numeric(logLik(fitted$model)),
    estimates = I(unname(fitted$estimates)),
    errors = I(unname(fitted$errors)),
    sds = I(unname(unlist(lapply(components, attr, "stddev"))))
  )
}

invisible(fit("y ~ x1 + (1 | g)", head(data, 200)))
serve(function() fit(job$formula, data, job$family, job$zeroInflation), describe)
