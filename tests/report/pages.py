"""Runs made up without a search, and ways to read a page."""

from html.parser import HTMLParser

import numpy as np

from distbn.data.table import Variable
from distbn.graph.dag import Dag
from distbn.history import HistoryRow
from distbn.report.run import render_run
from tests.model.networks import network_of


def network(names, arcs, states=("no", "yes")):
    variables = [Variable(name, states) for name in names]
    return network_of(variables, Dag(names, arcs), np.random.default_rng(0))


def record(network, command="learn", **knowledge):
    column = {"treatment": "categorical", "detail": "", "states": 2, "missing": 0}
    is_ensemble = command == "ensemble"
    return {
        "command": command,
        **({"members": 10, "threshold": 0.5} if is_ensemble else {}),
        "score": -1234.5,
        "seconds": 0.5,
        "stopped_because": "converged",
        "settings": {
            "score": "bic",
            "seed": 12345,
            **({"resamples": 10, "repeats": 1, "resampling": "bootstrap"} if is_ensemble else {}),
            "knowledge": {"required": [], "forbidden": [], "tiers": []} | knowledge,
        },
        "data": {
            "sha256": "0" * 64,
            "source": "folder/survey.csv",
            "decimal": ".",
            "rows": 100,
            "incomplete_rows": 0,
            "dropped_rows": {"empty": 0, "not data": 0, "incomplete": 0},
            "columns": [{"name": name, **column} for name in network.variables],
            "left_out": [],
            "notices": [],
        },
        "versions": {"distbn": "0"},
    }


def page_of(network):
    return render_run(network, record(network), ())


def ring_history(islands, epochs):
    """Island i starts i behind, and all rise by one in each epoch."""
    return [
        HistoryRow(
            *(epoch, island, "hc", -1000.0 - island + epoch, 10 * epoch, min(epoch, 1), "here", 1),
            *([(island - 1) % islands] if epoch else [], 3 * epoch + 3, epoch / 10, 3 * epoch + 2),
        )
        for epoch in range(epochs)
        for island in range(islands)
    ]


class Page(HTMLParser):
    """The elements as (tag, attributes), the texts outside scripts, and the rows of tables."""

    def __init__(self, html):
        super().__init__()
        self.elements, self.texts, self.rows = [], [], []
        self._open = None
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))
        self._open = tag
        if tag == "tr":
            self.rows.append([])

    def handle_endtag(self, tag):
        self._open = None

    def handle_data(self, text):
        if self._open == "td":
            self.rows[-1].append(text)
        if text.strip() and self._open not in ("script", "style"):
            self.texts.append(text.strip())

    def find(self, tag, kind=None):
        """The attributes of each such element, of the class `kind` if one is given."""
        found = [attributes for name, attributes in self.elements if name == tag]
        return [each for each in found if not kind or kind in each.get("class", "").split()]
