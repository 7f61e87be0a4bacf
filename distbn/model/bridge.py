"""The bridge to pgmpy, which takes seconds to import."""

from pgmpy.factors.discrete import TabularCPD
from pgmpy.models import DiscreteBayesianNetwork

from distbn.model.model import Model


def to_pgmpy(model: Model) -> DiscreteBayesianNetwork:
    network = DiscreteBayesianNetwork()
    network.add_nodes_from(model.dag.nodes)
    network.add_edges_from(model.dag.arcs)
    network.add_cpds(*(_cpd(model, name) for name in model.dag.nodes))
    return network


def _cpd(model: Model, name: str) -> TabularCPD:
    parents = model.dag.parents[name]
    return TabularCPD(
        name,
        model.arity(name),
        model.tables[name].reshape(-1, model.arity(name)).T.copy(),
        evidence=list(parents),
        evidence_card=[model.arity(parent) for parent in parents],
        state_names={each: list(model.variables[each].states) for each in model.family(name)},
    )
