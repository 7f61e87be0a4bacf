"""Ensembles: many runs on resamples, fused into one adjacency matrix."""
