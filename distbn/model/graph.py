"""What a network's arcs say, whatever its probabilities are."""

import logging
from collections.abc import Collection, Iterable
from itertools import combinations, islice
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from distbn.data.lookup import find_name, find_names
from distbn.declaration import takes
from distbn.errors import InputError, listing
from distbn.graph.dag import Arc, Dag
from distbn.graph.equivalence import reversible_arcs
from distbn.model.drawing import inline_svg
from distbn.model.figures.options import ExportOptions
from distbn.model.subject import Subject

Names = str | Iterable[str]

_log = logging.getLogger("distbn")


class EquivalenceClass(NamedTuple):
    """The arcs that all equivalent graphs share, and those that some have the other way."""

    directed: list[Arc]
    undirected: list[Arc]


class Graph:
    """Variables and the arcs between them. Every `Network` is one; or see `load_graph`."""

    # Methods import networkx when they are called, since most commands do without it.

    _causal = True
    """Whether somebody chose the directions, and not a search."""

    def __init__(self, dag: Dag, fixed: Collection[Arc] = (), latent: Collection[str] = ()) -> None:
        """`fixed` are the arcs that knowledge or experiments direct."""
        self._dag, self._fixed, self._latent = dag, fixed, latent

    @property
    def variables(self) -> list[str]:
        """Every variable's name, sorted, those without arcs too."""
        return list(self._dag.nodes)

    @property
    def arcs(self) -> list[Arc]:
        """(parent, child) pairs, sorted."""
        return list(self._dag.arcs)

    def parents(self, variable: str) -> list[str]:
        """The variables with an arc into this one, sorted."""
        return list(self._dag.parents[self._name(variable)])

    def children(self, variable: str) -> list[str]:
        """The variables with an arc from this one, sorted."""
        name = self._name(variable)
        return [child for parent, child in self._dag.arcs if parent == name]

    def markov_blanket(self, variable: str) -> list[str]:
        """Its parents, its children and their other parents. Given those, no other tells of it."""
        children = self.children(variable)
        others = {parent for child in children for parent in self._dag.parents[child]}
        return sorted(others.union(self.parents(variable), children) - {self._name(variable)})

    def d_separated(self, first: Names, second: Names, given: Names = ()) -> bool:
        """Whether the graph implies that `first` and `second` are independent, `given` those.

        Each is a name or a list of names.
        """
        from distbn.graph.separation import d_separated

        groups = [self._names(each) for each in (first, second, given)]
        if not (groups[0] and groups[1]):
            raise InputError("Name at least one variable on each side of the separation.")
        for one, other in combinations(groups, 2):
            if shared := one & other:
                raise InputError(f"{min(shared)!r} is named twice in the separation. Name it once.")
        return d_separated(self._dag, *groups)

    def adjustment_sets(
        self, treatment: str, outcome: str, *, unobserved: Names = (), most: int = 100
    ) -> list[list[str]]:
        """The minimal sets to adjust for, to estimate the total effect of `treatment` on `outcome`.

        `[[]]` means that no adjustment is needed, and `[]` that none is enough. No set holds a
        latent or `unobserved` variable. The search stops at `most` sets; the smallest come first.
        """
        from distbn.graph.separation import minimal_adjustment_sets

        if not isinstance(most, Integral) or most < 1:
            raise InputError(f"--most must be a whole number, 1 or more, not {most!r}.")
        hidden = self._names(unobserved).union(self._latent)
        found = minimal_adjustment_sets(self._dag, *self._effect(treatment, outcome), hidden)
        self._warn_of_open_directions(self._name(treatment))
        return sorted(islice(found, most), key=lambda names: (len(names), names))

    def optimal_adjustment_set(
        self, treatment: str, outcome: str, *, unobserved: Names = ()
    ) -> list[str] | None:
        """The valid set that gives the most precise estimate in large samples.

        None if it holds a latent or `unobserved` variable, or if no directed path leads from the
        treatment to the outcome.
        """
        from distbn.graph.separation import optimal_adjustment_set

        hidden = self._names(unobserved).union(self._latent)
        found = optimal_adjustment_set(self._dag, *self._effect(treatment, outcome))
        return found if hidden.isdisjoint(found or ()) else None

    def equivalence_class(self) -> EquivalenceClass:
        """The CPDAG, as the lists `directed` and `undirected`, which together are `arcs`.

        The knowledge and the experiments of the run that the graph comes from direct further arcs.
        """
        reversible = reversible_arcs(self._dag, self._fixed)
        directed = [arc for arc in self._dag.arcs if arc not in reversible]
        return EquivalenceClass(directed, sorted(reversible))

    @takes(ExportOptions)
    def export(self, path: str | PathLike[str], *, overwrite: bool = False, **options: Any) -> None:
        """Write the format that the extension names. A network: .json, .bif, .xmlbif, .xdsl, .net
        or .uai. Any graph: .csv (arc list), .txt (model string), .dagitty or .graphml; or a
        picture, which takes the options, as .pdf, .svg, .png or .dot.
        """
        from distbn.model.export import export

        file = Path(path).expanduser()
        export(self._subject(), file, overwrite, ExportOptions.check(options))
        if self._latent and file.suffix.lower() not in (".dagitty", ".pdf", ".svg", ".png"):
            _log.warning(
                f"The file does not mark the latent variables: {listing(sorted(self._latent))}. "
                "A .dagitty file does."
            )

    def __repr__(self) -> str:
        size = f"{len(self._dag.nodes):,} variables and {len(self._dag.arcs):,} arcs"
        return f"<{type(self).__name__} of {size}>"

    def _repr_svg_(self) -> str:
        """How a notebook shows it."""
        return inline_svg(self._dag, fixed=self._fixed)

    def _subject(self) -> Subject:
        return Subject(self._dag, self._fixed, self._latent)

    def _name(self, given: object) -> str:
        return find_name(given, self._dag.parents)

    def _names(self, given: object) -> set[str]:
        return set() if given is None else set(find_names(given, self._dag.parents))

    def _warn_of_open_directions(self, treatment: str) -> None:
        undirected = () if self._causal else self.equivalence_class().undirected
        if arcs := [" -> ".join(arc) for arc in undirected if treatment in arc]:
            _log.warning(
                "The sets hold if the arcs point as they were learned, but the data cannot tell "
                f"the direction of {listing(arcs)}."
            )

    def _effect(self, treatment: str, outcome: str) -> tuple[str, str]:
        if self._name(treatment) == self._name(outcome):
            raise InputError(f"{treatment!r} cannot be both the treatment and the outcome.")
        return self._name(treatment), self._name(outcome)


def parts_of(graph: Graph) -> tuple[Dag, Collection[Arc], Collection[str]]:
    """The DAG, its fixed arcs and its latent variables, for use inside distbn."""
    return graph._dag, graph._fixed, graph._latent
