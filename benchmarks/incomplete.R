# Rscript incomplete.R TABLE.csv
# Prints the CPU seconds of structural.em, then a line "parent child" for each arc.

suppressPackageStartupMessages(library(bnlearn))
path <- commandArgs(trailingOnly = TRUE)[1]
data <- read.csv(path, colClasses = "factor", na.strings = "", check.names = FALSE)
set.seed(0)
# With the default fit, a parent configuration without rows ends in an error.
spent <- system.time(network <- structural.em(data, maximize = "tabu", fit = "bayes"))
cat(sprintf("%.3f\n", spent[[1]] + spent[[2]]))
cat(sprintf("%s %s\n", arcs(network)[, 1], arcs(network)[, 2]), sep = "")
