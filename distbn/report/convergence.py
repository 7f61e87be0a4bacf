"""How the islands' best scores rose, and when they took in migrants."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain, pairwise

from markupsafe import Markup

from distbn.data.summary import plural
from distbn.errors import listing
from distbn.history import HistoryRow
from distbn.report.chart import COLOURS, MOST_POINTS, Point, Series, chart, evenly
from distbn.report.page import folded, side_by_side, table, terms

IslandRows = list[HistoryRow]
"""The rows of one island, by epoch."""

MOST_LINES = len(COLOURS)
MOST_LANES = 16
MOST_MIGRATIONS = 60
"""Marked on one line."""
MOST_ISLANDS = 200
"""Listed in the table."""

_TERMS = {
    "Island": "One of several searches that run side by side.",
    "Generation": "One step of an island's search.",
    "Epoch": "The generations between two migrations.",
    "Migrant": "A good network that one island passes to another.",
    "Evaluation": "Scoring one variable with one set of parents.",
}


def convergence(history: Sequence[HistoryRow], score: str) -> list[str]:
    """The parts of a section."""
    if not any(row.generation for row in history):
        return ["No generation ran to its end. The network is the best one found until the stop."]
    islands: dict[int, IslandRows] = defaultdict(list)
    for row in history:
        islands[row.island].append(row)
    sign = -1 if score == "mdl" else 1
    ranked = sorted(islands.values(), key=lambda rows: -sign * rows[-1].best)
    parts: list[str] = [_outline(history, ranked)]
    if any(len(rows) > 1 for rows in ranked):
        drawn = sorted(evenly(ranked, MOST_LINES), key=lambda rows: rows[0].island)
        charts = [_score_chart(drawn, score)]
        if any(row.immigrants for row in history):
            charts.append(_migration_chart(islands, sign))
        parts.append(side_by_side(*charts))
    return [*parts, terms(_TERMS), folded("Each island", _island_table(ranked))]


def _outline(history: Sequence[HistoryRow], ranked: list[IslandRows]) -> str:
    epochs = len({row.epoch for row in history})
    islands = sum(rows[-1].generation > 0 for rows in ranked)
    text = f"{plural(islands, 'island')} ran for {plural(epochs, 'epoch')}"
    immigrants = sum(row.immigrants for row in history)
    text += (
        f" and took in {plural(immigrants, 'migrant')}." if immigrants else ", with no migration."
    )
    if len(ranked) == 1:
        text = f"One island ran for {plural(ranked[0][-1].generation, 'generation')}."
    if idle := len(ranked) - islands:
        text += f" Another {idle:,} finished no generation."
    if len(ranked) > MOST_LINES and epochs > 1:
        text += f" The scores of {MOST_LINES} are drawn, evenly spaced from the best to the worst."
    return text


def _score_chart(islands: list[IslandRows], score: str) -> Markup:
    mixed = len({rows[0].algorithm for rows in islands}) > 1
    lines, migrations = [], []
    for rows, colour in zip(islands, COLOURS, strict=False):
        name = f"Island {rows[0].island}" + (f" ({rows[0].algorithm})" if mixed else "")
        lines.append(Series(name, [(row.generation, row.best) for row in rows], colour=colour))
        # Migrants arrive between two epochs, and are counted in the later one.
        arrivals = [(before, row) for before, row in pairwise(rows) if row.immigrants]
        marks = [
            Point(before.generation, before.best, _migration(row))
            for before, row in evenly(arrivals, MOST_MIGRATIONS)
        ]
        migrations.append(Series("", marks, line=None, colour=colour))
    caption = "The best network at the end of each epoch. Equal lines hide each other."
    if any(each.points for each in migrations):
        caption += " A dot marks where an island took in migrants."
    return chart(lines + migrations, "Generation", f"Best score ({score})", caption)


def _migration_chart(islands: Mapping[int, IslandRows], sign: int) -> Markup:
    """A lane for each island, and between the lanes the migrations from a better island."""
    lanes = {island: islands[island] for island in sorted(islands)[:MOST_LANES]}
    best = {(row.island, row.epoch): sign * row.best for rows in lanes.values() for row in rows}
    gains, transfers = [], []
    for before, row in chain.from_iterable(map(pairwise, lanes.values())):
        own = best[row.island, before.epoch]
        if best[row.island, row.epoch] > own:
            gains.append(Point(row.epoch, row.island, f"Island {row.island}: {row.best:,.1f}"))
        offers = [(best.get((source, before.epoch), own), source) for source in row.sources]
        offer, source = max(offers, default=(own, row.island))
        if offer > own:
            transfers.append([(before.epoch, source), (row.epoch, row.island)])
    series = [
        Series("", [(rows[0].epoch, island), (rows[-1].epoch, island)], colour="#dbe1e8")
        for island, rows in lanes.items()
    ]
    series += [
        Series("" if place else "Migrants from a better island", ends, colour="#8795a3")
        for place, ends in enumerate(evenly(transfers, MOST_POINTS))
    ]
    series.append(Series("A better network than before", gains, line=None, colour="#1d2733"))
    which = f"the first {MOST_LANES} islands" if len(islands) > MOST_LANES else "the islands"
    none = "" if transfers else " No migrant was better than its new island's best."
    return chart(series, "Epoch", "Island", f"How improvements spread among {which}.{none}")


def _migration(row: HistoryRow) -> str:
    migrants = plural(row.immigrants, "migrant")
    return f"Island {row.island} took in {migrants} from {listing(map(str, row.sources))}"


def _island_table(ranked: list[IslandRows]) -> Markup:
    header = ["Island", "Algorithm", "Best score", "Reached by generation", "Generations"]
    header += ["Evaluations", "Migrants in"]
    return table(header, map(_island_row, ranked), {"Best score": ",.1f"}, MOST_ISLANDS)


def _island_row(rows: IslandRows) -> list[object]:
    last = rows[-1]
    progress = last.best, last.best_generation, last.generation, last.evaluations
    return [last.island, last.algorithm, *progress, sum(row.immigrants for row in rows)]
