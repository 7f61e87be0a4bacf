"""Networks as classifiers: cross-validated error, the search for a front, and the choice."""
