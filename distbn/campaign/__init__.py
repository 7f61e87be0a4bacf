"""Benchmark campaigns: a spec, its grid of cells, their journal, and the report."""
