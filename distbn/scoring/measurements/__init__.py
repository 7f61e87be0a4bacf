"""The kernels below the scores of tables in which measurements stay numbers."""
