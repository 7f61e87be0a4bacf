# Rscript bnlearn.R TABLE METHOD SCORE ESS MAX_PARENTS SEED PENALTY [ALPHA]
# TABLE holds 32-bit integers: columns, rows, each column's states, then each column's codes.
# A column without states is a measurement, and holds doubles.
# Prints "seconds cpu_seconds evaluations", then a line "parent child" for each arc.
# An undirected edge has a line for each direction.

suppressPackageStartupMessages(library(bnlearn))
arguments <- commandArgs(trailingOnly = TRUE)
method <- arguments[2]

input <- file(arguments[1], "rb")
shape <- readBin(input, "integer", 2)
columns <- lapply(readBin(input, "integer", shape[1]), function(states) {
  if (states == 0) return(readBin(input, "double", shape[2]))
  factor(readBin(input, "integer", shape[2]), levels = seq_len(states) - 1)
})
close(input)
data <- as.data.frame(columns, col.names = paste0("v", seq_along(columns) - 1))

options <- list(score = sub("bdeu", "bde", arguments[3]), maxp = as.numeric(arguments[5]))
if (options$score %in% c("bde", "bds")) options$iss <- as.numeric(arguments[4])
penalty <- as.numeric(arguments[7])
if (penalty != 1) options$k <- penalty * log(nrow(data)) / 2
if (method %in% c("mmhc", "h2pc")) options <- list(maximize.args = options)
if (method == "pc.stable") options <- list(alpha = as.numeric(arguments[8]))
learn <- function(table) suppressWarnings(do.call(method, c(list(table), options)))

# R loads a package's functions on first use, which is no part of a search.
measured <- sapply(data, is.numeric)
example <- if (all(measured)) gaussian.test else if (any(measured)) clgaussian.test else learning.test
invisible(learn(head(example, 100)))

set.seed(as.integer(arguments[6]))
start <- Sys.time()
cpu_start <- proc.time()
network <- learn(data)
cpu <- proc.time() - cpu_start
seconds <- as.numeric(Sys.time() - start, units = "secs")

cat(sprintf("%.6f %.6f %.0f\n", seconds, cpu[[1]] + cpu[[2]], ntests(network)))
found <- arcs(network)
cat(sprintf("%s %s\n", substring(found[, 1], 2), substring(found[, 2], 2)), sep = "")
