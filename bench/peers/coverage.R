# The share of some data sets in which the default 95% interval of `arm`, from the package's summary, holds the truth.
source("job.R")
suppressMessages(library(job$package, character.only = TRUE))

holds <- function(rows) {
  fitter <- if (job$package == "glmmTMB") glmmTMB else glmer
  table <- coef(summary(fitter(as.formula(job$formula), data = rows, family = poisson)))
  arm <- (if (is.list(table)) table$cond else table)["arm", ]
  isTRUE(abs(arm[[1]] - job$truth) <= qnorm(0.975) * arm[[2]])
}

serve(function() mean(sapply(split(data, data$set), holds)))
