# Every profile interval of a glmmTMB fit with one random intercept, with the default settings. The fit is not timed.
source("job.R")
suppressMessages(library(glmmTMB))

model <- glmmTMB(as.formula(job$formula), data, family = poisson)
count <- length(model$fit$par)

# The last parameter is the log of the SD.
describe <- function(limits) {
  limits[count, ] <- exp(limits[count, ])
  unname(limits[, 1:2])
}

serve(function() confint(model, parm = seq_len(count), method = "profile"), describe)
