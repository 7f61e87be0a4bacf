# bnlearn's side of gaussian.py: Rscript gaussian.R tabu|scores FOLDER SCORE
suppressMessages(library(bnlearn))
arguments <- commandArgs(trailingOnly = TRUE)
setwd(arguments[2])
data <- read.csv("data.csv", stringsAsFactors = TRUE)

if (arguments[1] == "tabu") {
  write.csv(arcs(tabu(data, score = arguments[3])), stdout(), row.names = FALSE)
} else {
  graphs <- lapply(readLines("graphs.txt"), model2network)
  cat("score", sprintf("%.9f", sapply(graphs, score, data, type = arguments[3])), sep = "\n")
}
