"""How the islands' best scores rose, and when they took in migrants."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

from markupsafe import Markup

from distbn.data.summary import plural
from distbn.errors import listing
from distbn.report.chart import COLOURS, Point, Series, chart
from distbn.report.page import Section, side_by_side, table

if TYPE_CHECKING:
    from distbn.run.result import HistoryRow

    Story = list[HistoryRow]
    """The rows of one island, by epoch."""

MOST_LINES = len(COLOURS)
MOST_MIGRATIONS = 60
"""Marked on one line."""
MOST_ISLANDS = 200
"""Listed in the table."""


def convergence_section(history: Sequence[HistoryRow], score: str) -> Section:
    islands: dict[int, Story] = defaultdict(list)
    for row in history:
        islands[row.island].append(row)
    sign = -1 if score == "mdl" else 1
    ranked = sorted(islands.values(), key=lambda story: -sign * story[-1].best)
    parts: list[str] = [_outline(history, len(ranked))]
    if any(len(story) > 1 for story in ranked):
        parts.append(_charts(_across_the_ranks(ranked), ranked[0][-1].best, score))
    return Section("Convergence", [*parts, _island_table(ranked)])


def _outline(history: Sequence[HistoryRow], islands: int) -> str:
    epochs = len({row.epoch for row in history})
    text = f"{plural(islands, 'island')} ran for {plural(epochs, 'epoch')}"
    immigrants = sum(row.immigrants for row in history)
    text += f" and took in {plural(immigrants, 'migrant')}." if immigrants else ", on their own."
    if islands == 1:
        text = f"One island ran for {plural(epochs, 'epoch')}."
    if islands > MOST_LINES and epochs > 1:
        text += f" The charts show {MOST_LINES}, evenly spaced from the best to the worst."
    return text


def _across_the_ranks(ranked: list[Story]) -> list[Story]:
    if len(ranked) > MOST_LINES:
        ranked = [ranked[n * (len(ranked) - 1) // (MOST_LINES - 1)] for n in range(MOST_LINES)]
    return sorted(ranked, key=lambda story: story[0].island)


def _charts(stories: list[Story], best: float, score: str) -> Markup:
    migrated = any(row.immigrants for story in stories for row in story)
    dots = " A dot marks where an island took in migrants." if migrated else ""
    scores = chart(
        _series(stories, lambda row: row.best),
        "Generation",
        f"Best score ({score})",
        f"The best network of each island, at the end of each epoch.{dots}",
    )
    gaps = chart(
        _series(stories, lambda row: 1 + abs(best - row.best)),
        "Generation",
        "1 + distance from the run's best score",
        "The same on a logarithmic scale, where late gains show.",
        log_y=True,
    )
    return side_by_side(scores, gaps)


def _series(stories: list[Story], height: Callable[[HistoryRow], float]) -> list[Series]:
    mixed = len({story[0].algorithm for story in stories}) > 1
    lines, migrations = [], []
    for story, colour in zip(stories, COLOURS, strict=False):
        name = f"Island {story[0].island}" + (f" ({story[0].algorithm})" if mixed else "")
        lines.append(Series(name, [(row.generation, height(row)) for row in story], colour=colour))
        # Migrants arrive between two epochs, and are counted in the later one.
        arrivals = [(before, row) for before, row in pairwise(story) if row.immigrants]
        marks = [
            Point(before.generation, height(before), _migration(row))
            for before, row in arrivals[:: len(arrivals) // MOST_MIGRATIONS + 1]
        ]
        migrations.append(Series("", marks, line=None, colour=colour))
    return lines + migrations


def _migration(row: HistoryRow) -> str:
    migrants = plural(row.immigrants, "migrant")
    return f"Island {row.island} took in {migrants} from {listing(map(str, row.sources))}"


def _island_table(ranked: list[Story]) -> Markup:
    header = ["Island", "Algorithm", "Best score", "Reached by generation", "Generations"]
    header += ["Evaluations", "Migrants in", "Host"]
    return table(header, map(_island_row, ranked), {"Best score": ",.1f"}, MOST_ISLANDS)


def _island_row(story: Story) -> list[object]:
    last = story[-1]
    reached = next((row for row in story if row.best == last.best), last)
    return [
        *(last.island, last.algorithm, last.best, reached.generation, last.generation),
        *(last.evaluations, sum(row.immigrants for row in story), last.host),
    ]
