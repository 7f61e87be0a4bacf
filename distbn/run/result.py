"""What a run returns, and the files that it is saved as."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cluster.folder import Location
from distbn.files import write_csv
from distbn.graph.dag import Arc
from distbn.history import HistoryRow, as_parquet, as_table
from distbn.model.arcs import Arcs
from distbn.model.native import write_network
from distbn.model.network import Network, model_of
from distbn.record import RunRecord, format_record
from distbn.run.folder import RECORD, REPORT, RunFolder

if TYPE_CHECKING:
    import pandas as pd

    from distbn.report.page import Section
    from distbn.report.run import Additions


class Result:
    """What `learn` returns: a network, its score, and how the search went.

    Attributes:
        network: The fitted `Network`.
        score: Its score, in nats.
        seconds: The time of the search, without reading the table, loading kernels or starting Ray.
        evaluations: How many local scores were asked for.
        stopped_because: "converged", "generations", "time limit", "evaluations",
            "rounds", "resamples" or "optimal".
        optimal: Whether `prove` or the algorithm `exact` showed that no network scores more.
        bound: What they showed that no network's score plus log prior exceeds, or else None.
        settings: Every option, with the defaults filled in.
    """

    def __init__(
        self,
        network: Network,
        record: RunRecord,
        history: Sequence[HistoryRow],
        strengths: Mapping[Arc, float] | None = None,
        marks: Mapping[Arc, str] | None = None,
    ) -> None:
        model = model_of(network)
        arcs = Arcs(model.dag, record, strengths, marks)
        causal = record["command"] == "fit" and model.causal
        self.network = Network(replace(model, causal=causal, fixed=frozenset(arcs.fixed)), arcs)
        self.score: float = record["score"]
        self.seconds: float = record["seconds"]
        self.evaluations: int = record["evaluations"]
        self.stopped_because: str = record["stopped_because"]
        self.optimal: bool = record.get("optimal", False)
        self.bound: float | None = record.get("bound")
        self.settings: dict[str, Any] = record["settings"]
        self._record, self._history, self._strengths = record, history, strengths

    @property
    def history(self) -> "pd.DataFrame":
        """A row for each epoch and island, as in history.parquet."""
        return as_table(self._history).to_pandas()

    def save(self, folder: Location) -> None:
        """Write the run's files into `folder`, a path or a URI that holds no other run."""
        target = RunFolder(folder)
        with target.claimed():
            publish(self, target)

    def __repr__(self) -> str:
        return f"<Result with {self.settings['score']} {self.score:,.1f}: {self.network!r}>"

    def _repr_html_(self) -> str:
        from distbn.report.run import notebook_view

        return notebook_view(self.network, self._record, self._strengths, self._additions())

    def _repr_svg_(self) -> str:
        return self.network._repr_svg_()

    def _write_files(self, folder: Path) -> None:
        """Write into a local scratch folder. A subclass adds its own files here."""
        write_network(model_of(self.network), folder / "network.json")
        write_csv(folder / "arcs.csv", ["from", "to"], self.network.arcs)

    def _sections(self) -> "list[Section]":
        """What a subclass adds to the report."""
        return []

    def _warnings(self) -> list[str]:
        """What a subclass says at the top of the report."""
        return []

    def _additions(self) -> "Additions":
        """A subclass replaces the fields that it has something for."""
        from distbn.report.run import Additions

        return Additions(warnings=self._warnings())

    def _report(self) -> str:
        from distbn.report.run import render_run

        added = self._sections(), self._additions()
        return render_run(self.network, self._record, self._history, self._strengths, *added)


def publish(result: Result, folder: RunFolder) -> None:
    """Write a result's files into a folder that is claimed, in place of any earlier result's."""
    with folder.staging() as scratch:
        result._write_files(scratch)
        (scratch / "history.parquet").write_bytes(as_parquet(as_table(result._history)))
    folder.write(RECORD, format_record(result._record))  # marks a whole run
    folder.delete(REPORT)
    try:
        page = result._report()
    except Exception as error:  # only a warning, since the run's other files are saved
        logging.getLogger("distbn").warning(f"The run is saved without {REPORT}: {error!r}")
    else:
        folder.write(REPORT, page.encode(errors="backslashreplace"))


def record_of(result: Result) -> Any:
    """The content of run.json: a `RunRecord`, or that of the result's command."""
    return result._record
