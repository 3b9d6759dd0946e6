# The share of some data sets in which each of DHARMa's tests rejects at 5%, with its default simulations.
source("job.R")
suppressMessages({
  library(glmmTMB)
  library(DHARMa)
})

p_values <- function(rows) {
  simulated <- simulateResiduals(glmmTMB(as.formula(job$formula), rows, family = poisson))
  c(
    dispersion = testDispersion(simulated, plot = FALSE)$p.value,
    zeros = testZeroInflation(simulated, plot = FALSE)$p.value,
    outliers = testOutliers(simulated, margin = "upper", type = "binomial", plot = FALSE)$p.value,
    # It takes one series, so the groups are laid end to end.
    serial = testTemporalAutocorrelation(simulated, time = seq_len(nrow(rows)), plot = FALSE)$p.value
  )
}

serve(function() as.list(rowMeans(sapply(split(data, data$set), p_values) <= 0.05)))
