"""The strength of an arc in a single run: the score that the network would lose without it."""

from distbn.data.table import Table
from distbn.graph.dag import Arc, Dag
from distbn.graph.parent_sets import no_parents
from distbn.scoring.formulas import UNIT
from distbn.scoring.scorer import local_score, make_scorer


def score_losses(table: Table, dag: Dag, score: str, ess: float = 1.0) -> dict[Arc, float]:
    """A loss is negative if the score would rather do without the arc, as with a required one."""
    scorer = make_scorer(table, score, ess, slots=1, fold=False)
    column = {name: index for index, name in enumerate(table.names)}

    def family_score(child: str, parents: set[str]) -> int:
        row = no_parents()
        row[: len(parents)] = sorted(column[parent] for parent in parents)
        return local_score(scorer, column[child], row)

    losses = {}
    for child, found in dag.parents.items():
        parents = set(found)
        whole = family_score(child, parents)
        for parent in found:
            losses[parent, child] = (whole - family_score(child, parents - {parent})) / UNIT
    return losses
