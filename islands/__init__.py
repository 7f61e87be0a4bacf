"""The island model: populations that evolve apart and trade migrants at barriers."""
