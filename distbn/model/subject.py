"""What is exported or drawn."""

from collections.abc import Collection
from typing import NamedTuple

from distbn.graph.dag import Arc, Dag
from distbn.model.arcs import Arcs
from distbn.model.model import Model


class Subject(NamedTuple):
    """A graph, with whatever else is known of it."""

    dag: Dag
    fixed: Collection[Arc] = ()
    latent: Collection[str] = ()
    model: Model | None = None
    arcs: Arcs | None = None
