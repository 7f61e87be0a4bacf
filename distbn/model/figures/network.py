"""The figure of one graph: how its arcs are drawn, and what the legend says of them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from distbn.errors import InputError
from distbn.graph.dag import Arc
from distbn.model.arcs import SUPPORT, Arcs
from distbn.model.coefficients import arc_labels
from distbn.model.drawing import LINES, MOST_NUMBERS, REVERSIBLE, arc_styles, marks_of, pen
from distbn.model.figures.figure import Figure, Key, compose
from distbn.model.figures.options import ExportOptions
from distbn.model.figures.sources import variables_of
from distbn.model.subject import Subject
from distbn.record import AGAINST, UNDETERMINED

_MARKS = {
    REVERSIBLE: Key("The data cannot tell the direction", "Dashed", arc=LINES[REVERSIBLE]),
    UNDETERMINED: Key("The direction is undetermined", "Dashed", arc=LINES[UNDETERMINED]),
    AGAINST: Key("Turned against the vote", "Dotted", arc=LINES[AGAINST]),
}
_LATENT = 'style="rounded,filled,dashed"'
_SLOPES = "Numbers: slopes, or log odds for a discrete child, for each unit of the parent"


def network_figure(subject: Subject, options: ExportOptions) -> Figure:
    """Directions are judged in the whole graph, even if only a part is drawn."""
    dag, arcs = subject.dag, None if options.plain_arcs else subject.arcs
    widths = arcs.widths() if arcs else {}
    marks = marks_of(dag, widths, dag.arcs if options.plain_arcs else subject.fixed)
    figure = compose([dag], arc_styles(marks, widths), variables_of(subject), options)
    picture = figure.picture
    numbers, meaning = _numbers(subject, options.numbers)
    latent = [name for name in subject.latent if name in picture.captions]
    picture = replace(
        picture,
        numbers={arc: text for arc, text in numbers.items() if arc in picture.arcs},
        boxes={**picture.boxes}
        | {name: f"{picture.boxes.get(name, '')} {_LATENT}" for name in latent},
    )
    if options.numbers and picture.numbers and not picture.shown_numbers:
        raise InputError(
            f"--numbers needs a layout in layers, and at most {MOST_NUMBERS} numbers. Draw a part "
            "with --around."
        )
    keys = [
        *figure.keys,
        *[Key("Latent", "Dashed box", box=_LATENT)] * bool(latent),
        *_arc_keys([marks[arc] for arc in picture.arcs], arcs),
        *[Key(meaning)] * bool(picture.shown_numbers),
    ]
    return replace(figure, picture=picture, keys=keys)


def _numbers(subject: Subject, kind: str | None) -> tuple[Mapping[Arc, str], str]:
    """Those on the arcs, and what they mean."""
    if kind == "none":
        return {}, ""
    if kind == "strengths":
        if not ((arcs := subject.arcs) and (arcs.strengths or not subject.dag.arcs)):
            raise InputError(
                "--numbers strengths needs the folder of an ensemble or a posterior, or a result "
                "in Python. This graph has no strengths."
            )
        texts = {arc: format(each, arcs.measure.spec) for arc, each in arcs.strengths.items()}
        return texts, f"Numbers: {arcs.measure.name.lower()}"
    if kind and not (subject.model and subject.model.regressions):
        raise InputError("--numbers slopes needs a network with measurements. This one has none.")
    return arc_labels(subject.model) if subject.model else {}, _SLOPES


def _arc_keys(marks: Iterable[str], arcs: Arcs | None) -> Iterator[Key]:
    drawn = set(marks)
    if drawn and arcs and arcs.strengths:
        if arcs.measure == SUPPORT:
            yield Key("Joined in all graphs", "Widest", arc=pen(1))
            yield Key("In half of them", "Of middle width", arc=pen(0.5))
        else:
            yield Key("Wider: adds more to the score", arc=pen(1))
    yield from (key for mark, key in _MARKS.items() if mark in drawn)
