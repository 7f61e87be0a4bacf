"""The figure of how a network differs from a reference."""

from dataclasses import replace

from distbn.graph.metrics import Comparison
from distbn.model.figures.figure import Figure, Key, compose
from distbn.model.figures.options import FigureOptions
from distbn.model.figures.sources import variables_of
from distbn.model.subject import Subject

# Each differs from the others in its line or its head, and not only in its colour.
_KINDS = {
    "Shared": ("Thin", 'color="#7d8791" penwidth=0.9'),
    "Added": ("Thick", 'color="#c44e00" penwidth=2.4'),
    "Missing": ("Dashed", 'color="#0072b2" penwidth=1.5 style=dashed arrowhead=empty'),
    "Reversed": ("Double", 'color="#1c1c1c:invis:#1c1c1c" penwidth=0.9 arrowsize=1'),
}


def difference_figure(
    network: Subject, reference: Subject, found: Comparison, options: FigureOptions
) -> Figure:
    """A reversed arc points as in the network."""
    shared = sorted(set(network.dag.arcs) & set(reference.dag.arcs))
    kinds = dict(zip(_KINDS, (shared, found.added, found.missing, found.reversed), strict=True))
    styles = {arc: _KINDS[kind][1] for kind, arcs in kinds.items() for arc in arcs}
    figure = compose(
        [network.dag, reference.dag], styles, variables_of(network, reference), options
    )
    keys = []
    for kind, arcs in kinds.items():
        drawn = sum(arc in figure.picture.arcs for arc in arcs)
        count = f"{drawn:,}" if drawn == len(arcs) else f"{drawn:,} of {len(arcs):,}"
        look, style = _KINDS[kind]
        keys.append(Key(f"{kind} ({count})", look, arc=style))
    return replace(figure, keys=[*keys, *figure.keys])
