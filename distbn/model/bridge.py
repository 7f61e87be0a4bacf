"""The bridge to pgmpy, which takes seconds to import."""

from pgmpy.factors.continuous import LinearGaussianCPD
from pgmpy.factors.discrete import TabularCPD
from pgmpy.models import DiscreteBayesianNetwork, LinearGaussianBayesianNetwork

from distbn.errors import InputError, listing
from distbn.model.local.linear import LinearRegression
from distbn.model.model import Model


def to_pgmpy(model: Model) -> DiscreteBayesianNetwork | LinearGaussianBayesianNetwork:
    if model.regressions:
        _require_linear_gaussian(model)
        network, cpd = LinearGaussianBayesianNetwork(), _linear_cpd
    else:
        network, cpd = DiscreteBayesianNetwork(), _tabular_cpd
    network.add_nodes_from(model.dag.nodes)
    network.add_edges_from(model.dag.arcs)
    network.add_cpds(*(cpd(model, name) for name in model.dag.nodes))
    return network


def _require_linear_gaussian(model: Model) -> None:
    if discrete := [name for name, each in model.variables.items() if not each.gaussian]:
        raise InputError(
            "pgmpy's networks are all discrete or all linear Gaussian, and this one has "
            f"measurements beside the discrete {listing(discrete)}. Leave those out, or bin the "
            "measurements."
        )
    if transformed := [name for name, each in model.variables.items() if each.transform]:
        raise InputError(
            f"pgmpy's linear Gaussian network cannot hold the rank-based transform of "
            f"{listing(transformed)}. Fit the graph without --rank-normal."
        )


def _linear_cpd(model: Model, name: str) -> LinearGaussianCPD:
    regression = model.regressions[name]
    assert isinstance(regression, LinearRegression)
    (intercept,), (slopes,), (deviation,) = regression.estimate
    return LinearGaussianCPD(
        name, [intercept, *slopes], float(deviation), list(regression.parents.measured)
    )


def _tabular_cpd(model: Model, name: str) -> TabularCPD:
    parents = model.dag.parents[name]
    return TabularCPD(
        name,
        model.arity(name),
        model.tables[name].reshape(-1, model.arity(name)).T.copy(),
        evidence=list(parents),
        evidence_card=[model.arity(parent) for parent in parents],
        state_names={each: list(model.variables[each].states) for each in model.family(name)},
    )
