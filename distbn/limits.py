"""The sizes past which distbn refuses. docs/limits.md also lists those of single modules."""

MAX_VARIABLES = 5_000
MAX_STATES = 255
MAX_PARENTS = 15
MAX_GAUSSIAN_PARENTS = 63
"""In a table with measurements that stay numbers. Up to MAX_PARENTS of them may be discrete."""
MAX_ISLANDS = 4_096
MAX_TABLE_CELLS = 1_000_000
"""Probabilities in one variable's table: its states times its parents' configurations."""
MAX_SAMPLE_CELLS = 1_000_000_000
"""Rows times variables in one sample."""
MAX_INFERENCE_CELLS = 50_000_000
"""Numbers in the messages of one exact inference, or in a joint distribution."""
MAX_DATA_CELLS = 500_000_000
"""Rows times columns in a table that is read."""
MAX_LINE_BYTES = 1 << 24
"""In one line of a text file, and so in one cell."""
MAX_CASES = 1_000_000_000
"""The sum of a column of counts."""
MAX_CASES_TIMES_BITS = 20_000_000_000
"""Cases, times the bits that one takes: the sum of log2(states). More would overflow a score."""
MAX_BINS = 100
MAX_SWARM_BITS = 25_000_000
"""The particles of one island of `pareto`, times the square of the variables."""
MAX_ROWS_TIMES_CLASSES = 50_000_000
"""Rows times classes in `pareto`."""
MAX_EXHAUSTIVE_VARIABLES = 5
MAX_FOLDS = 1_000_000
MAX_MEMBERS = 100_000
"""Resamples times repeats."""
