"""Inference: exact where that is affordable, and sampled with a stated error where it is not.

The rest of distbn asks through the names below. Kernels are loaded only for many rows or for a
large question, so that a small one starts quickly.
"""

from distbn.model.inference.question import Answer, Given, relevant_tables
from distbn.model.inference.rows import (
    Evidence,
    class_probabilities,
    complete_rows,
    infer_rows,
    posterior,
)
from distbn.model.inference.single import Explanation, infer, infer_draws, most_probable

__all__ = [
    "Answer",
    "Evidence",
    "Explanation",
    "Given",
    "class_probabilities",
    "complete_rows",
    "infer",
    "infer_draws",
    "infer_rows",
    "most_probable",
    "posterior",
    "relevant_tables",
]
