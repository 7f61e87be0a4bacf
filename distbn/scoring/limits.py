"""The sizes of a family in a table with measurements. The command line imports this for help."""

MAX_GAUSSIAN_PARENTS = 63
"""Up to MAX_PARENTS of them may be discrete."""
