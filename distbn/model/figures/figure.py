"""A picture with its legend, and the user's choices of variables, labels, groups and tiers."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from distbn.data.summary import plural
from distbn.errors import InputError, listing
from distbn.graph.dag import Arc, Dag
from distbn.model.drawing import FONT, Picture
from distbn.model.figures.options import FigureOptions
from distbn.model.figures.sources import Groups, Variables, names_in, read_groups, read_labels
from distbn.model.figures.tiers import rows_of, with_the_rest


class Key(NamedTuple):
    """An entry of the legend. It has the style of a box or of an arc, or else is only a note."""

    text: str
    look: str = ""
    """The style in words, for a DOT file."""
    box: str | None = None
    arc: str | None = None


@dataclass(frozen=True)
class Figure:
    picture: Picture
    keys: Sequence[Key] = ()
    tiers: Groups = field(default_factory=dict)


# Each fill has a lightness of its own, so they differ in grey and in every kind of colour vision.
GROUP_STYLES = {
    "Light blue, rounded": 'fillcolor="#a6d4f2"',
    "Orange ellipse": 'shape=ellipse style=filled fillcolor="#d9861c" margin="0.03,0.02"',
    "Dark blue box": 'style=filled fillcolor="#1f5a9e" fontcolor=white',
    "Yellow hexagon": 'shape=hexagon style=filled fillcolor="#fcee8c" margin="0.02,0.02"',
    "Green octagon": 'shape=octagon style=filled fillcolor="#2a836f" fontcolor=white '
    'margin="0.03,0.02"',
    "Pink note": 'shape=note style=filled fillcolor="#dd9fb4"',
    "Wine trapezium": 'shape=trapezium style=filled fillcolor="#701c40" fontcolor=white '
    'margin="0.01,0.01"',
    "Black house": 'shape=house style=filled fillcolor="#1c1c1c" fontcolor=white '
    'margin="0.01,0.01"',
}
_UNGROUPED = Key("Other", "White", box="fillcolor=white")
_CENTRE = 'penwidth=2.5 color="#111111"'


def compose(
    dags: Sequence[Dag], arcs: Mapping[Arc, str], variables: Variables, options: FigureOptions
) -> Figure:
    """`arcs` are those of all the `dags`, with their styles. The caller adds their keys."""
    labels = read_labels(options.labels, variables)
    centres = names_in(options.around, variables.names, "--around")
    shown = set(variables.names)
    if centres:
        shown = set().union(*(_neighbourhood(dag, centres, options.steps) for dag in dags))
    captions = {name: labels.get(name, name) for name in sorted(shown)}
    arcs = {arc: style for arc, style in arcs.items() if shown.issuperset(arc)}
    boxes, keys = _coloured(read_groups(options.groups, variables, "group"), shown)
    if centres:
        boxes |= {name: f"{boxes.get(name, '')} {_CENTRE}" for name in centres}
        names = [captions[name] for name in dict.fromkeys(centres)]
        keys.append(_scope(names, options.steps, len(shown), len(variables.names)))
    tiers = with_the_rest(_among(read_groups(options.tiers, variables, "tier"), shown), shown, arcs)
    picture = Picture(captions, arcs, {}, boxes, rows_of(tiers, arcs), options.font or FONT)
    return Figure(replace(picture, sideways=options.direction == "right"), keys, tiers)


def _neighbourhood(dag: Dag, centres: Collection[str], steps: int | None) -> set[str]:
    """Without `steps`, the Markov blanket: all who share a family with a centre."""
    found = set(centres)
    if steps is None:
        families = ({child, *parents} for child, parents in dag.parents.items())
        return found.union(*(family for family in families if not found.isdisjoint(family)))
    for _ in range(min(steps, len(dag.nodes))):
        found = found.union(*(arc for arc in dag.arcs if not found.isdisjoint(arc)))
    return found


def _scope(centres: Sequence[str], steps: int | None, shown: int, variables: int) -> Key:
    reach = f"All within {plural(steps, 'arc')}" if steps else "The Markov blanket"
    return Key(f"{reach} of {listing(centres, 4)}: {shown:,} of {plural(variables, 'variable')}")


def _among(groups: Groups, shown: Collection[str]) -> Groups:
    kept = {group: [name for name in names if name in shown] for group, names in groups.items()}
    return {group: names for group, names in kept.items() if names}


def _coloured(groups: Groups, shown: Collection[str]) -> tuple[dict[str, str], list[Key]]:
    """A group keeps its style whichever others are shown, so that a paper's figures agree."""
    if len(groups) > len(GROUP_STYLES):
        raise InputError(
            f"--groups has {len(groups):,} groups, and a reader can tell only {len(GROUP_STYLES)} "
            "colours apart. Merge some, or draw them as --tiers."
        )
    styles, groups = dict(zip(groups, GROUP_STYLES.items(), strict=False)), _among(groups, shown)
    boxes = {name: styles[group][1] for group, names in groups.items() for name in names}
    keys = [Key(group, *styles[group]) for group in groups]
    if styles and len(boxes) < len(shown):
        return dict.fromkeys(shown, _UNGROUPED.box or "") | boxes, [*keys, _UNGROUPED]
    return boxes, keys
