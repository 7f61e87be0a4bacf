"""What blanks did to a run: the arcs that only they support, or the rounds of structural EM."""

from markupsafe import Markup

from distbn.data.summary import plural
from distbn.graph.dag import Arc
from distbn.record import RunRecord
from distbn.report.chart import Series, chart
from distbn.report.names import named_arc
from distbn.report.page import Section, fill, side_by_side, table
from distbn.scoring.blank_arcs import ADVICE


def blank_arcs(record: RunRecord) -> list[Arc]:
    return [(parent, child) for parent, child in record.get("blank_arcs", [])]


def blank_arcs_warning(record: RunRecord) -> Markup:
    """It names every arc, however many there are."""
    if not (arcs := list(map(named_arc, blank_arcs(record)))):
        return Markup()
    return fill("blank_arcs.html", count=plural(len(arcs), "arc"), advice=ADVICE, arcs=arcs)


def em_section(record: RunRecord) -> Section:
    learned = record["command"] == "learn"  # other commands only fill their blanks by EM
    rounds = record["em_rounds"]
    score = f"Score ({record['settings']['score'] if learned else 'bic'})"
    text = (
        f"The blanks were estimated by structural EM, in {plural(len(rounds), 'round')}. Each "
        "fills them from the current network and searches on. The log-likelihood says how probable "
        "the network makes the observed cells: higher is better, and it should level off."
    )
    if learned:
        text += " The search that is shown below is that of the last round, on the filled table."
    rows = [
        (number, each["log_likelihood"], each["score"], each["arcs"], each["seconds"])
        for number, each in enumerate(rounds, start=1)
    ]
    formats = {"Log-likelihood": ",.1f", score: ",.1f", "Seconds so far": ",.2f"}
    figures = table(["Round", "Log-likelihood", score, "Arcs", "Seconds so far"], rows, formats)
    line = Series("", [row[:2] for row in rows], marker="dot")
    curve = chart([line], "Round", "Log-likelihood", "The fit to the observed cells, by round.")
    return Section("EM rounds", [text, side_by_side(curve, figures)])
