import re
from dataclasses import replace

import pandas as pd
import pytest
from markupsafe import Markup

import distbn
from distbn.report import front
from tests.support import as_frame, random_table

FRAME = as_frame(random_table(7, variables=9, rows=200, parents=4))
TARGET = "v001"


def learned(frame=FRAME, **options):
    return distbn.learn_pareto(frame, TARGET, generations=6, islands=3, workers=1, **options)


def words(html):
    return Markup(re.sub(r"<(script|style)\b.*?</\1>", "", html, flags=re.S)).striptags()


def opening(result):
    return words(result._report().partition("</header>")[0])


@pytest.fixture(scope="module")
def result():
    return learned(codebook={"columns": {TARGET: {"label": "Relapse"}}})


def test_the_page_leads_with_the_target_the_error_and_the_pick(result):
    text, shares = opening(result), FRAME[TARGET].value_counts(normalize=True)
    used, last = result.network.markov_blanket(TARGET), len(result.front) - 1
    for expected in [
        f"What was found The picked network predicts v001 (Relapse) wrongly in {result.error:.1%}",
        f"“{shares.index[0]}”, the most common of its {len(shares)} classes",
        f"would be wrong in {1 - shares.iloc[0]:.1%}",
        f"It uses {len(used)} of 8 other variables: {used[0]}",
        f"The picked one is Member {result.picked}, the best compromise between MDL and error",
        f"Member {last} has the lowest, {result.front.error[last]:.1%}",
        f"TAN {result.baselines.error['tan']:.1%}",
        "What to be careful about These errors are optimistic",
    ]:
        assert expected in text
    assert "wrongly in" in result._repr_html_()


def test_a_member_s_legend_claims_no_knowledge_that_was_not_given(result):
    legends = re.findall(r'<ul class="legend">.*?</ul>', result._report(), re.S)
    assert any("The direction is settled" in each for each in legends)
    assert not any("know" in each for each in legends)


def test_log_loss_is_explained_only_where_it_is_used(result):
    by_log_loss = learned(loss="log-loss")
    figure = by_log_loss.front.log_loss[by_log_loss.picked]
    assert f"Its log-loss is {figure:.3f}" in opening(by_log_loss)
    assert "How poor the predicted probabilities are" in by_log_loss._report()
    assert "log-loss" not in words(result._report()).lower()


def test_a_network_that_only_guesses_is_called_so():
    frame = pd.DataFrame({TARGET: list("aabb"), "other": list("xyxy"), "n": [30, 30, 10, 10]})
    text = opening(distbn.learn_pareto(frame, TARGET, algorithm="hc", counts="n"))
    assert "would be wrong in 25.0%" in text
    assert "The search kept only this network" in text
    assert "uses no other variable" in text


def test_a_pick_that_a_baseline_beats_is_called_so(result):
    def cautions(picked, error):
        found = result._classifiers()
        baselines = {"tan": found.record["baselines"]["tan"] | {"error": error}}
        record = found.record | {"picked": picked, "baselines": baselines}
        return words(" ".join(replace(found, record=record).cautions()))

    last = len(result.front) - 1
    advice = f"worse than TAN. If only predictions matter, take Member {last}: --pick error."
    assert cautions(0, error=0).endswith(advice)
    assert cautions(last, error=0).endswith("worse than TAN.")
    assert "worse" not in cautions(0, error=result.front.error[0])


def test_a_large_front_draws_less_but_names_every_network(result, monkeypatch):
    def parts(most):
        monkeypatch.setattr(front, "MOST_SHAPES", most)
        networks = front.front_section(result._classifiers()).parts[3]
        return [part.count('class="node"') for part in networks.split("data-part=")[1:]]

    count, arcs = len(result.front) + 3, result.front.arcs.sum() + result.baselines.arcs.sum()
    assert parts(9 * count + arcs) == [9] * count
    blankets = [1 + len(result.member(n).markov_blanket(TARGET)) for n in result.front.index]
    assert parts(9 * count + arcs - 1)[:-3] == blankets
    kept = (0, result.picked, len(blankets) - 1)
    assert parts(1)[:-3] == [size * (n in kept) for n, size in enumerate(blankets)]
