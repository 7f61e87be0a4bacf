"""`ensemble`: what joins tables and searches to the `ensemble` package, and the run's files."""
