"""Counting kernels, local scores and their caches."""
