"""`validate`: cross-validate a whole pipeline, from the bins to the probability tables."""
