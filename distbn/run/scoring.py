"""Score a given graph on a table."""

from distbn.data.table import Table
from distbn.errors import InputError, listing
from distbn.graph.dag import Dag
from distbn.graph.parent_sets import no_parents
from distbn.limits import MAX_PARENTS
from distbn.model.model import table_shape
from distbn.scoring.formulas import UNIT
from distbn.scoring.scorer import local_score, make_scorer


def score_dag(table: Table, dag: Dag, score: str, ess: float = 1.0) -> float:
    """The table may have further columns."""
    if absent := sorted(set(dag.nodes) - set(table.names)):
        raise InputError(f"The data has no values for variables of the network: {listing(absent)}.")
    scorer = make_scorer(table, score, ess, slots=1, fold=False)
    column = {name: index for index, name in enumerate(table.names)}
    total = 0
    for name, parents in dag.parents.items():
        table_shape([table.variables[column[each]] for each in (*parents, name)])
        if len(parents) > MAX_PARENTS:
            raise InputError(f"{name!r} has {len(parents)} parents; the limit is {MAX_PARENTS}.")
        row = no_parents()
        row[: len(parents)] = sorted(column[parent] for parent in parents)
        total += local_score(scorer, column[name], row)
    return (-total if score == "mdl" else total) / UNIT
