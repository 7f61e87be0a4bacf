"""The columns of the results that are summarised, and which way is better."""

from typing import NamedTuple


class Metric(NamedTuple):
    column: str
    title: str
    higher_is_better: bool
    format: str


_ALL = [
    Metric("score", "Score", True, ",.1f"),
    Metric("gap", "Gap", True, ",.1f"),
    Metric("held_out_log_likelihood", "Held-out log-lik.", True, ",.4f"),
    Metric("error", "Held-out error", False, ".4f"),
    Metric("rmse", "Held-out RMSE", False, ",.4g"),
    Metric("search_error", "Error in the search", False, ".4f"),
    Metric("mdl", "MDL", False, ",.1f"),
    Metric("f1", "F1", True, ".3f"),
    Metric("precision", "Precision", True, ".3f"),
    Metric("sensitivity", "Sensitivity", True, ".3f"),
    Metric("specificity", "Specificity", True, ".3f"),
    Metric("shd_cpdag", "CPDAG SHD", False, ",.1f"),
    Metric("shd_dag", "DAG SHD", False, ",.1f"),
    Metric("shd_skeleton", "Skeleton SHD", False, ",.1f"),
    Metric("added", "Added arcs", False, ",.1f"),
    Metric("missing", "Missing arcs", False, ",.1f"),
    Metric("reversed", "Reversed arcs", False, ",.1f"),
    Metric("seconds", "Seconds", False, ",.3f"),
    Metric("cpu_seconds", "CPU seconds", False, ",.3f"),
    Metric("evaluations", "Evaluations", False, ",.0f"),
    Metric("generations_to_best", "Generations to the best", False, ",.1f"),
]
METRICS = {metric.column: metric for metric in _ALL}
