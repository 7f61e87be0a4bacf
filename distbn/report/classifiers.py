"""The classifiers of a Pareto run, and what the top of its page says about them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from distbn.data.summary import plural
from distbn.data.table import Table
from distbn.graph.dag import Dag
from distbn.model.graph import Graph
from distbn.record import FrontRow, ParetoRecord
from distbn.registry import BASELINES
from distbn.report.inputs import labels_of
from distbn.report.names import joined, named
from distbn.report.page import sentence

_PICKS = {
    "knee": "the best compromise between MDL and {loss}, called the knee",
    "error": "the member with the lowest error",
    "log-loss": "the member with the lowest log-loss",
    "mdl": "the member with the lowest MDL",
}


class Classifier(NamedTuple):
    name: str
    dag: Dag
    row: FrontRow


@dataclass(frozen=True)
class Classifiers:
    record: ParetoRecord
    table: Table
    member_dags: list[Dag]
    baseline_dags: Mapping[str, Dag]

    @cached_property
    def members(self) -> list[Classifier]:
        pairs = zip(self.member_dags, self.record["front"], strict=True)
        return [Classifier(f"Member {number}", *pair) for number, pair in enumerate(pairs)]

    @cached_property
    def baselines(self) -> list[Classifier]:
        return [
            Classifier(BASELINES[key][0].upper() + BASELINES[key][1:], self.baseline_dags[key], row)
            for key, row in self.record["baselines"].items()
        ]

    @property
    def picked(self) -> Classifier:
        return self.members[self.record["picked"]]

    @property
    def target(self) -> str:
        return self.record["settings"]["target"]

    @property
    def named_target(self) -> Markup:
        return named(self.target, labels_of(self.table.variables))

    @property
    def by_log_loss(self) -> bool:
        return "log_loss" in self.picked.row

    @property
    def loss(self) -> str:
        """The second objective, in words."""
        return "log-loss" if self.by_log_loss else "error"

    @property
    def reason_for_pick(self) -> str:
        if len(self.members) == 1:
            return "the only one"
        pick = self.record["settings"]["pick"]
        return _PICKS.get(pick, "the one that was asked for").format(loss=self.loss)

    def predictors(self, classifier: Classifier) -> list[str]:
        return Graph(classifier.dag).markov_blanket(self.target)

    def findings(self) -> Iterator[str]:
        picked, (commonest, guessing) = self.picked, self._guess
        yield sentence(
            "The picked network predicts {} wrongly in {:.1%} of the rows{}, by cross-validation. "
            "Always answering “{}”, the most common of its {:,} classes, would be wrong in {:.1%}.",
            self.named_target,
            picked.row["error"],
            ", as weighted" * self.table.weighted,
            Markup("<bdi>{}</bdi>").format(commonest),
            len(self.table.variables[self._column].states),
            guessing,
        )
        if used := self.predictors(picked):
            others = plural(len(picked.dag.nodes) - 1, "other variable")
            yield sentence("It uses {:,} of {}: {}.", len(used), others, joined(map(named, used)))
        yield self._choice()
        if self.baselines:
            figures = (
                f"{BASELINES[key]} {self._figure(row)}"
                for key, row in self.record["baselines"].items()
            )
            yield f"The {self.loss} of standard classifiers on these rows: {', '.join(figures)}."

    def cautions(self) -> Iterator[str]:
        yield sentence(
            "These errors are optimistic: the networks were chosen on the rows that measure them, "
            "so expect more mistakes on new rows. `distbn validate --learner pareto` measures "
            "them on rows that were held out."
        )
        if self.table.has_blanks:
            yield "The errors and MDL were measured after filling in the missing values."
        if not self.predictors(self.picked):
            yield "The picked network uses no other variable, so it gives every row one answer."
        elif self.picked.row["error"] >= self._guess[1] - 1e-9:
            yield "The picked network is no better than always guessing the most common class."
        if better := self._better_baselines():
            text = "The picked network predicts worse than {}."
            if self._loss(self.members[-1].row) < self._loss(self.picked.row):
                text += f" If only predictions matter, take {self.members[-1].name}: "
                text += f"`--pick {self.loss}`."
            yield sentence(text, " and ".join(better))

    def _better_baselines(self) -> list[str]:
        own, rows = self._loss(self.picked.row), self.record["baselines"]
        return [BASELINES[key] for key, row in rows.items() if self._loss(row) < own]

    def _loss(self, row: FrontRow) -> float:
        return row.get("log_loss", row["error"])

    def _choice(self) -> str:
        picked, best = self.picked, self.members[-1]
        own = f"Its {self.loss} is {self._figure(picked.row)}."
        if len(self.members) == 1:
            return f"The search kept only this network. {own}"
        text = (
            f"The search kept {len(self.members):,} networks, called the front. They trade a low "
            f"{self.loss} against a low MDL, which rewards describing the whole table well and "
            f"simply. The picked one is {picked.name}, {self.reason_for_pick}. {own}"
        )
        if best is picked:
            return text
        return (
            f"{text} {best.name} has the lowest, {self._figure(best.row)}, and has "
            f"{plural(best.row['arcs'], 'arc')}."
        )

    def _figure(self, row: FrontRow) -> str:
        return format(self._loss(row), ".3f" if self.by_log_loss else ".1%")

    @property
    def _column(self) -> int:
        return self.table.names.index(self.target)

    @cached_property
    def _guess(self) -> tuple[str, float]:
        """The commonest class, and its error on the rows that are predicted."""
        table, column = self.table, self._column
        weights = table.weights
        if table.intervened is not None:
            weights = weights * ~table.intervened[column]
        totals = np.bincount(table.codes[column], weights)
        return table.variables[column].states[totals.argmax()], 1 - totals.max() / totals.sum()
