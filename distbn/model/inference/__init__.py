"""Inference: exact where that is affordable, and sampled with a stated error where it is not.

The rest of distbn asks through the names below. Kernels are loaded only for many rows or for a
large question, so that a small one starts quickly.
"""

from distbn.model.inference.question import Answer, Given, relevant_tables
from distbn.model.inference.rows import (
    Completions,
    Evidence,
    RowAnswers,
    class_probabilities,
    complete_rows,
    infer_rows,
    posterior,
    row_codes,
)
from distbn.model.inference.single import Explanation, infer, infer_draws, most_probable

__all__ = [
    "Answer",
    "Completions",
    "Evidence",
    "Explanation",
    "Given",
    "RowAnswers",
    "class_probabilities",
    "complete_rows",
    "infer",
    "infer_draws",
    "infer_rows",
    "most_probable",
    "posterior",
    "relevant_tables",
    "row_codes",
]
