"""Inference: exact where that is affordable, and sampled with a stated error where it is not.

The rest of distbn asks through the names below. Kernels are loaded only for many rows or for a
large question, so that a small one starts quickly.
"""

from distbn.model.inference.mixture import Mixtures, Summary
from distbn.model.inference.question import Answer, Drawn, Given, Observation, Span, relevant_tables
from distbn.model.inference.rows import (
    Completions,
    Evidence,
    RowAnswers,
    Rows,
    blank_of,
    blanks_in,
    complete_rows,
    infer_rows,
    known_in,
    posterior,
    row_codes,
)
from distbn.model.inference.single import Explanation, describe, infer, infer_draws, most_probable
from distbn.model.inference.tables import (
    Predicted,
    class_probabilities,
    complete_table,
    predict_measurement,
)

__all__ = [
    "Answer",
    "Completions",
    "Drawn",
    "Evidence",
    "Explanation",
    "Given",
    "Mixtures",
    "Observation",
    "Predicted",
    "RowAnswers",
    "Rows",
    "Span",
    "Summary",
    "blank_of",
    "blanks_in",
    "class_probabilities",
    "complete_rows",
    "complete_table",
    "describe",
    "infer",
    "infer_draws",
    "infer_rows",
    "known_in",
    "most_probable",
    "posterior",
    "predict_measurement",
    "relevant_tables",
    "row_codes",
]
