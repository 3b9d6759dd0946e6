# One replicate of a parametric bootstrap with lme4 or glmmTMB: simulate, then refit from the fitted model.
source("job.R")
suppressMessages(library(job$package, character.only = TRUE))

fitter <- if (job$package == "glmmTMB") glmmTMB else glmer
model <- fitter(as.formula(job$formula), data = data, family = poisson)
set.seed(job$seed)
replicate <- function() fixef(refit(model, simulate(model)[[1]]))

invisible(suppressMessages(suppressWarnings(replicate())))
serve(replicate, function(estimates) all(is.finite(unlist(estimates))))
