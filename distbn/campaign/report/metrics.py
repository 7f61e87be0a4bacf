"""The columns of the results that are summarised: what each means, and which way is better."""

import math
from typing import NamedTuple

from distbn.campaign.grid import OwnMetric

HIGHER, LOWER = "higher", "lower"


class Metric(NamedTuple):
    name: str
    title: str
    better: str | None
    format: str
    meaning: str
    own: bool = False

    @property
    def column(self) -> str:
        """In the report's frame, where a user's name must not meet one of the report's own."""
        return f"own {self.name}" if self.own else self.name

    @property
    def sign(self) -> int:
        """The factor that makes lower better."""
        return -1 if self.better == HIGHER else 1

    @property
    def tie(self) -> float:
        """Values this close are equal: the scores of equivalent networks differ by rounding."""
        return 1e-12 if self.own else 1e-5

    @property
    def explanation(self) -> str:
        if self.better is None:
            return f"{self.meaning} It is not ranked, since the spec does not say what is `better`."
        return f"{self.meaning} {self.better.capitalize()} is better."

    def formatted_for(self, largest: float) -> "Metric":
        """A user's metric may have any size. Its largest value gets four digits."""
        if not (self.own and 0.01 <= largest < 1e9):
            return self
        return self._replace(format=f",.{max(3 - math.floor(math.log10(largest)), 0)}f")


def own_metric(own: OwnMetric) -> Metric:
    return Metric(own.name, own.name, own.better, ",.4g", "A metric that the spec gives.", True)


_MEANINGS = {
    "score": "How well the network fits the training rows, with a penalty for its size, in nats.",
    "gap": "The score minus that of the true network, on the same rows.",
    "held_out_log_likelihood": "The mean log-probability of rows that the search never saw.",
    "error": "The share of held-out rows whose class was predicted wrongly.",
    "rmse": "The root mean squared error of the target, on held-out rows.",
    "search_error": "The error that a classifier's search saw, which is optimistic.",
    "mdl": "The description length of the network and the training rows together.",
    "f1": "The harmonic mean of precision and sensitivity: 1 if all arcs are exactly right.",
    "precision": "The share of the learned arcs that are true, with their directions.",
    "sensitivity": "The share of the true arcs that were learned, with their directions.",
    "specificity": "The share of the pairs without a true arc that were left without one.",
    "shd_cpdag": "The structural Hamming distance: edges to add, remove or turn to get the true "
    "network. A direction that no data could tell does not count.",
    "shd_dag": "Arcs to add, remove or turn to get the true network.",
    "shd_skeleton": "Edges to add or remove to get the true network, whatever their directions.",
    "added": "Learned arcs between variables that the true network does not join.",
    "missing": "True arcs between variables that the learned network does not join.",
    "reversed": "Learned arcs that point against the true ones.",
    "ancestor_aid": "The adjustment identification distance: ordered pairs of variables whose "
    "causal effect would come out wrong, when adjusting for the cause's ancestors.",
    "parent_aid": "Ordered pairs with a wrong causal effect, adjusting for the cause's parents.",
    "oset_aid": "Ordered pairs with a wrong causal effect, adjusting for the optimal set.",
    "sid": "The structural intervention distance: Parent AID, with every arc taken as directed.",
    "seconds": "The time of the search.",
    "cpu_seconds": "The processor time of the search.",
    "evaluations": "Local scores that the search asked for. Other programs count other work.",
    "generations_to_best": "The generation in which the best network was found.",
}
_ALL = [
    ("score", "Score", HIGHER, ",.1f"),
    ("gap", "Gap", HIGHER, ",.1f"),
    ("held_out_log_likelihood", "Held-out log-lik.", HIGHER, ",.4f"),
    ("error", "Held-out error", LOWER, ".4f"),
    ("rmse", "Held-out RMSE", LOWER, ",.4g"),
    ("search_error", "Error in the search", LOWER, ".4f"),
    ("mdl", "MDL", LOWER, ",.1f"),
    ("f1", "F1", HIGHER, ".3f"),
    ("precision", "Precision", HIGHER, ".3f"),
    ("sensitivity", "Sensitivity", HIGHER, ".3f"),
    ("specificity", "Specificity", HIGHER, ".3f"),
    ("shd_cpdag", "CPDAG SHD", LOWER, ",.1f"),
    ("shd_dag", "DAG SHD", LOWER, ",.1f"),
    ("shd_skeleton", "Skeleton SHD", LOWER, ",.1f"),
    ("added", "Added arcs", LOWER, ",.1f"),
    ("missing", "Missing arcs", LOWER, ",.1f"),
    ("reversed", "Reversed arcs", LOWER, ",.1f"),
    ("ancestor_aid", "Ancestor AID", LOWER, ",.1f"),
    ("parent_aid", "Parent AID", LOWER, ",.1f"),
    ("oset_aid", "Oset AID", LOWER, ",.1f"),
    ("sid", "SID", LOWER, ",.1f"),
    ("seconds", "Seconds", LOWER, ",.3f"),
    ("cpu_seconds", "CPU seconds", LOWER, ",.3f"),
    ("evaluations", "Evaluations", LOWER, ",.0f"),
    ("generations_to_best", "Generations to the best", LOWER, ",.1f"),
]
METRICS = {row[0]: Metric(*row, _MEANINGS[row[0]]) for row in _ALL}

OVERVIEW = (
    "score",
    "gap",
    "held_out_log_likelihood",
    "error",
    "rmse",
    "f1",
    "shd_cpdag",
    "seconds",
)
HEADLINE = (*OVERVIEW, "ancestor_aid")
"""Those that are tested and get a grid, with the spec's own and the one that was asked for."""
