# Fits with lme4 or glmmTMB, each with its default settings, or with mgcv's fastest method.
source("job.R")
suppressMessages(library(job$package, character.only = TRUE))

fit <- function(formula, data, family = "poisson", zero = NULL) {
  if (job$package == "mgcv") {
    formula <- as.formula(gsub("\\(1 \\| (\\w+)\\)", "s(\\1, bs = 're')", formula))
    model <- bam(formula, family, data, discrete = TRUE)
    fixed <- seq_len(model$nsdf)
    return(list(model = model, estimates = coef(model)[fixed], errors = sqrt(diag(vcov(model)))[fixed]))
  }
  formula <- as.formula(gsub("ar1\\((\\w+) ", "ar1(0 + factor(\\1) ", formula))
  if (job$package == "glmmTMB") {
    family <- if (family == "comPoisson") "compois" else tolower(sub("truncated", "truncated_", family))
    model <- glmmTMB(formula, data, family = family, ziformula = as.formula(if (is.null(zero)) "~ 0" else zero))
    return(list(model = model, estimates = fixef(model)$cond, errors = sqrt(diag(vcov(model)$cond))))
  }
  model <- if (family == "nbinom2") glmer.nb(formula, data) else glmer(formula, data, family = family)
  list(model = model, estimates = fixef(model), errors = sqrt(diag(as.matrix(vcov(model)))))
}

describe <- function(fitted) {
  coefficients <- list(estimates = I(unname(fitted$estimates)), errors = I(unname(fitted$errors)))
  # Its log-likelihood is conditional on the effects.
  if (job$package == "mgcv") return(coefficients)
  components <- VarCorr(fitted$model)
  if (job$package == "glmmTMB") components <- c(components$cond, components$zi)
  # A series repeats its one SD for every time.
  sds <- function(term) if (identical(names(attr(term, "blockCode")), "ar1")) attr(term, "stddev")[1] else attr(term, "stddev")
  c(coefficients, list(
    logLik = as.numeric(logLik(fitted$model)),
    sds = I(unname(unlist(lapply(components, sds))))
  ))
}

invisible(fit("y ~ x1 + (1 | g)", data.frame(y = 1:200 %% 3 + 1:200 %/% 50, x1 = sin(1:200), g = gl(20, 10))))
serve(function() fit(job$formula, data, job$family, job$zeroInflation), describe)
