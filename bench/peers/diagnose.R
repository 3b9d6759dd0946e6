# DHARMa's residuals and dispersion test from refits of a glmmTMB model. The first fit is not timed.
source("job.R")
suppressMessages({
  library(glmmTMB)
  library(DHARMa)
})

model <- glmmTMB(as.formula(job$formula), data, family = poisson)
check <- function(n) testDispersion(simulateResiduals(model, n = n, refit = TRUE), plot = FALSE)$p.value

invisible(suppressMessages(suppressWarnings(check(2))))
serve(function() check(job$replicates))
