"""report.html: a run's network, its search, its data and its settings on one page."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePath

from markupsafe import Markup

from distbn.graph.dag import Arc
from distbn.history import HistoryRow
from distbn.model.arcs import SUPPORT, Arcs
from distbn.model.network import Network, model_of
from distbn.record import RunRecord
from distbn.report.blanks import blank_arcs, blank_arcs_warning, em_section
from distbn.report.convergence import convergence_section
from distbn.report.inputs import data_section, labels_of, settings_section
from distbn.report.network import arcs_section, network_section
from distbn.report.page import Section, fill, render_page


def render_run(
    network: Network,
    record: RunRecord,
    history: Sequence[HistoryRow],
    strengths: Mapping[Arc, float] | None = None,
    sections: Iterable[Section] = (),
    marks: Mapping[Arc, str] | None = None,
    warnings: Sequence[str] = (),
) -> str:
    """`strengths` are shares of graphs, or else score losses. `sections` follow the network."""
    model = model_of(network)
    arcs = Arcs(model.dag, record, strengths, marks)
    page = [network_section(model, arcs, _given(record)), *sections]
    if network.arcs:
        page.append(arcs_section(model, arcs, set(blank_arcs(record)), _given(record)))
    if record.get("em_rounds"):
        page.append(em_section(record))
    if history and arcs.measure != SUPPORT:  # or else no one search made the network
        page.append(convergence_section(history, record["settings"]["score"]))
    page.append(data_section(record["data"], labels_of(model.variables.values()), model.variables))
    page.append(settings_section(record))
    origin = "fitted to" if _given(record) else "learned from"
    title = f"Network {origin} {PurePath(record['data']['source']).name}"
    return render_page(title, _headline(network, record), page, _warning(record, warnings))


def notebook_view(network: Network, record: RunRecord, warnings: Sequence[str] = ()) -> str:
    """A fragment without scripts or style sheets, which notebooks drop or apply to themselves."""
    headline, picture = _headline(network, record), network._repr_svg_()
    warning = _warning(record, warnings)
    return str(fill("notebook.html", headline=headline, warning=warning, picture=picture))


def _warning(record: RunRecord, warnings: Sequence[str]) -> Markup:
    return fill("caveats.html", caveats=warnings) + blank_arcs_warning(record)


def _given(record: RunRecord) -> bool:
    """Whether the user gave the graph, so that no search ran."""
    return record["command"] == "fit"


def _headline(network: Network, record: RunRecord) -> dict[str, str]:
    data, prior = record["data"], record.get("log_prior")
    effective = data.get("effective_rows")
    search = {"Search": f"{record['seconds']:,.2f} s", "Stopped": record["stopped_because"]}
    return {
        "Variables": f"{len(network.variables):,}",
        "Arcs": f"{len(network.arcs):,}",
        "Rows": f"{data['rows']:,}",
        **({} if effective is None else {"Effective rows": f"{effective:,.1f}"}),
        f"Score ({record['settings']['score']})": f"{record['score']:,.1f}",
        **({} if prior is None else {"Log prior": f"{prior:,.1f}"}),
        **({} if _given(record) else search),
    }
