# bnlearn's boot.strength with tabu search, then averaged.network.
# Usage: Rscript boot_strength.R FOLDER RESAMPLES SEED
# FOLDER holds data.csv and truth.csv, and gets strengths.csv and result.csv.
suppressPackageStartupMessages(library(bnlearn))
options(warn = -1)  # of states that a resample lacks
arguments <- commandArgs(trailingOnly = TRUE)
setwd(arguments[1])
set.seed(as.integer(arguments[3]))

data <- read.csv("data.csv", colClasses = "factor", check.names = FALSE)
truth <- empty.graph(names(data))
arcs(truth) <- as.matrix(read.csv("truth.csv", colClasses = "character"))
varied <- data[sapply(data, nlevels) > 1]  # bnlearn refuses a constant column

seconds <- system.time({
  strengths <- boot.strength(varied, R = as.integer(arguments[2]), algorithm = "tabu")
  averaged <- averaged.network(strengths)
})

learned <- empty.graph(names(data))
arcs(learned, check.cycles = FALSE) <- arcs(averaged)
write.csv(strengths, "strengths.csv", row.names = FALSE)
result <- data.frame(shd = shd(learned, truth), seconds = seconds[["user.self"]] + seconds[["sys.self"]])
write.csv(result, "result.csv", row.names = FALSE)
