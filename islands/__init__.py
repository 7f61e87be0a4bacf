"""The island model: populations that evolve separately and exchange migrants at barriers."""
