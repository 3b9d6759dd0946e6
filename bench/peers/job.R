# The R side of harness/peers.mjs: gives `job`, `data` and `serve`.
job <- jsonlite::read_json(commandArgs(trailingOnly = TRUE)[1], simplifyVector = TRUE)
data <- read.csv(job$data, stringsAsFactors = TRUE)

send <- function(...) {
  cat("\ncountmix-bench ", jsonlite::toJSON(list(...), auto_unbox = TRUE, digits = NA, na = "null"), "\n", sep = "")
  flush(stdout())
}

# Times `task` again and again, and sends `describe` of its value each time. Warm up before calling this.
serve <- function(task, describe = identity) {
  send(warm = TRUE)
  repeat {
    start <- Sys.time()
    value <- suppressMessages(suppressWarnings(task()))
    seconds <- as.numeric(Sys.time() - start, units = "secs")
    send(seconds = seconds, result = describe(value))
  }
}
