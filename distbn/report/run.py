"""report.html: a run's findings, its network to explore and ask, and then how it came about."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, cast

from markupsafe import Markup

from distbn.graph.dag import Arc
from distbn.history import HistoryRow
from distbn.model.arcs import Arcs
from distbn.model.network import Network, graphs_of, model_of
from distbn.record import ConsensusRecord, RunRecord, Strength
from distbn.report.arcs import Votes, arcs_section
from distbn.report.ask import ask_section
from distbn.report.blanks import blank_arcs, blank_arcs_warning, em_section
from distbn.report.cautions import run_cautions
from distbn.report.convergence import convergence
from distbn.report.findings import Findings
from distbn.report.inputs import data_section, labels_of
from distbn.report.network import network_section, still_picture
from distbn.report.page import Section, bullets, fields, fill, render_page, terms, warning_box
from distbn.report.privacy import file_name
from distbn.report.settings import settings_section


class Additions(NamedTuple):
    """What a kind of run says beyond what every run does. Its sentences come first."""

    findings: Sequence[str] = ()
    warnings: Sequence[str] = ()
    pairs: Sequence[Strength] | None = None
    """Those of a consensus."""
    cautions: Sequence[str] = ()
    subject: str = "Network"
    """Of the title."""
    opening: Sequence[Section] = ()
    """They stand before the network."""


def render_run(
    network: Network,
    record: RunRecord,
    history: Sequence[HistoryRow],
    strengths: Mapping[Arc, float] | None = None,
    sections: Iterable[Section] = (),
    added: Additions = Additions(),  # noqa: B008
) -> str:
    """`strengths` are shares of graphs, or else score losses. `sections` follow the arcs."""
    lead = _findings(network, record, strengths, added, history)
    model, arcs, votes = lead.model, lead.arcs, lead.votes
    page = [
        *added.opening,
        network_section(model, arcs, lead.directions_given, votes),
        ask_section(model, graphs_of(network)),
    ]
    if network.arcs or (votes and votes.pairs):
        from_blanks = set(blank_arcs(record))
        page.append(arcs_section(model, arcs, from_blanks, lead.directions_given, votes))
    page += sections
    page.append(data_section(record["data"], labels_of(model.variables.values()), model.variables))
    if record.get("em_rounds"):
        page.append(em_section(record))
    page += [_score_section(record, lead), settings_section(record)]
    origin = "fitted to" if lead.given else "learned from"
    return render_page(
        f"{added.subject} {origin} {file_name(record['data']['source'])}",
        _headline(network, record),
        page,
        _warning(record, added),
        [*added.findings, *lead.found()],
        [*added.cautions, *run_cautions(lead)],
    )


def notebook_view(
    network: Network,
    record: RunRecord,
    strengths: Mapping[Arc, float] | None = None,
    added: Additions = Additions(),  # noqa: B008
) -> str:
    """A fragment without scripts or style sheets, which notebooks drop or apply to themselves."""
    lead = _findings(network, record, strengths, added)
    view = fill(
        "notebook.html",
        headline=_headline(network, record) | _score(record),
        warning=_warning(record, added),
        findings=bullets([*added.findings, *lead.found()]),
        cautions=bullets([*added.cautions, *run_cautions(lead)]),
        picture=still_picture(lead.model, lead.arcs),
    )
    return str(view)


def _findings(
    network: Network,
    record: RunRecord,
    strengths: Mapping[Arc, float] | None,
    added: Additions,
    history: Sequence[HistoryRow] = (),
) -> Findings:
    model = model_of(network)
    if added.pairs is None:
        return Findings(model, Arcs(model.dag, record, strengths), record, None, history)
    votes = Votes(added.pairs, cast(ConsensusRecord, record))
    marks = {arc: votes.pair(arc).mark for arc in model.dag.arcs}
    return Findings(model, Arcs(model.dag, record, strengths, marks), record, votes, history)


def _warning(record: RunRecord, added: Additions) -> Markup:
    return warning_box(added.warnings) + blank_arcs_warning(record)


def _headline(network: Network, record: RunRecord) -> dict[str, str]:
    data = record["data"]
    effective = data.get("effective_rows")
    return {
        "Rows": f"{data['rows']:,}",
        **({} if effective is None else {"Effective rows, as weighted": f"{effective:,.1f}"}),
        "Variables": f"{len(network.variables):,}",
        "Arcs": f"{len(network.arcs):,}",
    }


def _score(record: RunRecord) -> dict[str, str]:
    return {f"Score ({record['settings']['score']})": f"{record['score']:,.1f}"}


def _score_section(record: RunRecord, lead: Findings) -> Section:
    score, facts = record["settings"]["score"], _score(record)
    meanings = {
        "Score": "How well the network describes the rows, with a penalty for its complexity. "
        f"{'Lower' if score == 'mdl' else 'Higher'} is better. Compare it only with the same "
        "kind of score on the same table."
    }
    if (prior := record.get("log_prior")) is not None:
        facts["Log prior"] = f"{prior:,.1f}"
        meanings["Log prior"] = "What the analyst's beliefs about arcs add to the score."
    if lead.given:
        return Section("Score", [fields(facts), terms(meanings)])
    facts |= {"Time": f"{record['seconds']:,.2f} s", "Stopped": record["stopped_because"]}
    meanings["Stopped"] = "Why the run ended: it was done, or it reached the limit that is named."
    parts: list[str] = [fields(facts), terms(meanings)]
    if lead.searched:
        parts += convergence(lead.history, score)
    return Section("Search", parts)
