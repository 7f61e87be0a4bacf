"""Answers in the page, beside those of `query`."""

import json
import shlex
from itertools import combinations, pairwise
from string import ascii_lowercase

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import distbn
from distbn.cli import app
from distbn.data.table import Variable
from distbn.graph.dag import Dag
from distbn.report import ask
from tests.browser.support import find, rows_of, wait_for_answers
from tests.model.networks import awkward_network, network_of, random_network
from tests.report.pages import network, page_of

# Figures are shown rounded, and have all their digits in their titles.
FIGURES = """(cards) => cards.map((card) => {
  const titles = (kind) => [...card.querySelectorAll(
    `.states .${kind}[title]:not([title=""]), .spread.${kind} b`)].map((e) => Number(e.title));
  const states = [...card.querySelectorAll(".states bdi")].map((e) => e.textContent);
  const [name, note] = ["h3", ".note"].map((part) => card.querySelector(part).textContent);
  return { name, note, states, now: titles("now"), prior: titles("prior") };
})"""
GIVE = """(form, evidence) => {
  for (const [variable, value] of evidence) {
    form.elements.variable.value = variable;
    form.elements.variable.dispatchEvent(new Event("change"));
    form.elements[form.elements.state.hidden ? "number" : "state"].value = value;
    form.requestSubmit();
  }
}"""
MEASURED = ["50%", "2.5%", "97.5%", "mean", "deviation"]


def give(page, asked, evidence):
    numbered = [
        [
            asked.variables.index(name),
            value if name in asked.measurements else asked.states(name).index(value),
        ]
        for name, value in evidence.items()
    ]
    page.locator(".ask form").evaluate(GIVE, numbered)


def cards(page):
    wait_for_answers(page)
    page.locator("[name=more]").evaluate("(more) => { while (!more.hidden) more.click(); }")
    return {each["name"]: each for each in page.locator(".cards .card").evaluate_all(FIGURES)}


def assert_as_query(page, asked, evidence, tolerance=1e-6, names=None, **keywords):
    shown = cards(page)
    names = names or [name for name in asked.variables if name not in evidence]
    for kind, given in (("now", evidence), ("prior", {})):
        answers = asked.query(names, given, **keywords)
        for name in names:
            figures = shown[name][kind]
            labels = shown[name]["states"] or MEASURED[: max(len(figures), 3)]
            assert figures == pytest.approx(answers[name][labels].tolist(), abs=tolerance), name


@pytest.mark.parametrize(
    "seed", [0, 1, 4, 7, *(pytest.param(each, marks=pytest.mark.slow) for each in range(8, 24))]
)
def test_answers_equal_those_of_query_on_random_networks(visit, seed):
    asked = random_network(seed, size=6 + 2 * seed, density=3 / (6 + 2 * seed))
    if seed % 2:  # its tables then reach the page as counts
        asked = distbn.fit(asked, asked.sample(200)).network
    row = asked.sample(1, seed).iloc[0]
    evidence = row.sample(1 + seed // 2, random_state=seed).to_dict()
    page = visit(page_of(asked))
    give(page, asked, evidence)
    assert_as_query(page, asked, evidence)


def test_evidence_is_chosen_and_taken_back_by_keys_or_clicks(visit):
    asia = distbn.load("asia")
    page = visit(page_of(asia))
    page.get_by_label("Variable that is known").focus()
    page.keyboard.type("xr")
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    find(page, "smoke")
    page.locator("aside .states button", has_text="no").click()
    assert_as_query(page, asia, {"xray": "yes", "smoke": "no"})
    assert page.locator(".node.observed").count() == 2
    page.get_by_label("Filter variables").fill("lung")
    assert page.locator(".cards button").first.inner_text().split() == ["yes", "14.2%", "5.5%"]
    page.get_by_label("Filter variables").fill("")
    page.locator(".evidence button", has_text="smoke").press("Enter")
    assert_as_query(page, asia, {"xray": "yes"})
    page.get_by_label("Largest change first").check()
    assert list(cards(page))[:3] == ["xray", "either", "lung"]


def test_impossible_evidence_is_said_plainly(visit):
    asia = distbn.load("asia")
    page = visit(page_of(asia))
    give(page, asia, {"either": "no", "lung": "yes"})
    assert not cards(page)["dysp"]["now"]
    assert "This evidence is impossible" in page.inner_text(".outcome")
    page.locator(".evidence button", has_text="either").click()
    assert_as_query(page, asia, {"lung": "yes"})


def test_too_large_a_network_answers_exactly_what_it_can_and_samples_the_rest(visit):
    """Every two roots have a child, so all of those together would need a table of 26⁵ cells."""
    roots = [Variable(f"r{number}", tuple(ascii_lowercase)) for number in range(5)]
    pairs = {f"{a.name}{b.name}": (a.name, b.name) for a, b in combinations(roots, 2)}
    chain = [f"s{number:02}" for number in range(len(pairs))]
    arcs = [(parent, child) for child, both in pairs.items() for parent in both]
    arcs += [*zip(pairs, chain, strict=True), *pairwise(chain)]
    variables = [*roots, *(Variable(name, ("no", "yes")) for name in [*pairs, *chain])]
    dag = Dag([each.name for each in variables], arcs)
    asked = network_of(variables, dag, np.random.default_rng(0))
    page = visit(page_of(asked))
    give(page, asked, evidence := {"r0r1": "yes"})
    assert_as_query(page, asked, evidence, names=["r0", "r3r4", "s03"])
    assert "too large or too complex" in page.inner_text(".outcome")

    give(page, asked, {chain[-1]: "yes"})
    shown, rows = cards(page), asked.sample(60_000).query("r0r1 == 'yes' and s09 == 'yes'")
    for name in ("r0", "r3r4", "s08"):
        shares = rows[name].value_counts(normalize=True)[shown[name]["states"]]
        assert shown[name]["now"] == pytest.approx(shares.tolist(), abs=0.02)
        assert shown[name]["note"].startswith("Estimated by sampling")
    assert "For 23 of the 25 variables" in page.inner_text(".outcome")


def test_a_table_that_has_no_room_is_left_out_with_what_rests_on_it(visit, monkeypatch):
    monkeypatch.setattr(ask, "MOST_BYTES", 400)
    asked = network("abcdef", [*((name, "e") for name in "abcd"), ("a", "f")])
    page = visit(page_of(asked))
    give(page, asked, {"f": "yes"})
    assert_as_query(page, asked, {"f": "yes"}, names=["a", "b"])
    assert "Too large" in cards(page)["e"]["note"]
    assert "For 1 of the 6 variables, a table" in page.inner_text(".outcome")
    find(page, "e")
    assert "too large for this page" in page.inner_text(".parameters")


def test_few_rows_are_warned_of(visit):
    frame = pd.DataFrame({"a": ["rare"] * 3 + ["usual"] * 97, "b": ["x", "y"] * 50})
    asked = distbn.fit([("a", "b")], frame).network
    page = visit(page_of(asked))
    for state, warnings in (("usual", 0), ("rare", 1)):
        give(page, asked, {"a": state})
        wait_for_answers(page)
        assert page.get_by_text("the table of a has only 3 rows").count() == warnings


def by_the_command(page, folder, variable):
    """The answer of the command that the page gives."""
    words = shlex.split(page.inner_text(".command code"))[1:]
    words = [{"RUN": str(folder), "VARIABLE": variable}.get(word, word) for word in words]
    done = CliRunner().invoke(app, [*words, "--json"], catch_exceptions=False)
    return json.loads(done.stdout)[variable]


def test_the_command_in_the_page_takes_any_name(visit, tmp_path):
    asked = awkward_network()
    asked.export(tmp_path / "network.json")
    page = visit(page_of(asked))
    give(page, asked, {"<script>": ">=5", 'a"b\\': 'say "hi"', "=1+1": "-1", "[x|y:z]": "it's"})
    card, expected = (
        cards(page)["my var"],
        by_the_command(page, tmp_path / "network.json", "my var"),
    )
    assert dict(zip(card["states"], card["now"], strict=True)) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("kind", ["posterior", "ensemble"])
def test_a_run_of_many_graphs_answers_as_its_folder_does(visit, runs, kind):
    page, asked = visit(runs[kind] / "report.html"), distbn.load(runs[kind])
    give(page, asked, evidence := {"dysp": "yes", "smoke": "no"})
    assert_as_query(page, asked, evidence)
    answers = []
    for source in (0, 1):
        page.get_by_label("Answer from").select_option(index=source)
        answers.append(cards(page)["lung"]["now"])
        expected = by_the_command(page, runs[kind], "lung")
        assert answers[-1] == pytest.approx(list(expected.values()), abs=1e-6)
    assert answers[0] != pytest.approx(answers[1], abs=1e-4)


def test_graphs_that_have_no_room_leave_the_consensus(visit, runs, monkeypatch):
    monkeypatch.setattr(ask, "MOST_BYTES", 1500)
    asked = distbn.load(runs["posterior"])
    page = visit(page_of(asked))
    give(page, asked, {"dysp": "yes"})
    assert_as_query(page, asked, {"dysp": "yes"}, average=False)
    assert page.inner_text(".command code").endswith("--no-average")
    assert page.get_by_text("answers from the consensus network alone").is_visible()


@pytest.fixture(scope="module")
def clinic():
    rng, rows = np.random.default_rng(0), 500
    sex, ward = rng.integers(2, size=rows), rng.integers(3, size=rows)
    age = rng.normal(5 + sex, 1 + sex)
    bmi = rng.normal(2 + (0.5 + 0.2 * ward) * age)
    dose = np.exp(rng.normal(0.2 * bmi - 0.1 * age, 0.3))
    ill = rng.random(rows) < 1 / (1 + np.exp(6 - bmi))
    states = {"sex": np.take(["f", "m"], sex), "ward": np.take(list("abc"), ward)}
    frame = pd.DataFrame({**states, "age": age, "bmi": bmi, "dose": dose, "ill": ill})
    arcs = [("sex", "age"), ("age", "bmi"), ("ward", "bmi"), ("age", "dose"), ("bmi", "dose")]
    return distbn.fit([*arcs, ("bmi", "ill")], frame, numeric="gaussian", rank_normal=["dose"])


def test_measurements_are_answered_exactly_where_query_is(visit, clinic):
    page, asked = visit(clinic._report()), clinic.network
    for evidence in ({"dose": 3.5}, {"dose": 99.0, "ward": "c"}):
        give(page, asked, evidence)
        names = [name for name in asked.variables if name not in [*evidence, "ill"]]
        assert_as_query(page, asked, evidence, names=names)
    for age, warnings in ((500.0, 1), (clinic.network.query("age")["97.5%"], 0)):
        give(page, asked, {"age": age})
        wait_for_answers(page)
        assert page.get_by_text("age is far outside its usual values").count() == warnings


def test_what_no_formula_gives_is_sampled_and_said_to_be(visit, clinic):
    page, asked = visit(clinic._report()), clinic.network
    give(page, asked, evidence := {"ill": "True"})
    assert_as_query(page, asked, evidence, 0.01, ["sex", "ward"])
    assert_as_query(page, asked, evidence, 0.12, ["age", "bmi"])
    assert "by sampling" in cards(page)["sex"]["note"]
    page.locator(".cards").get_by_label("The value of bmi").fill("7")
    page.keyboard.press("Enter")
    assert_as_query(page, asked, evidence | {"bmi": 7}, names=["sex", "age", "dose"])
    page.locator(".evidence button", has_text="ill").click()
    expected = asked.query("ill", {"bmi": 7}).tolist()
    assert cards(page)["ill"]["now"] == pytest.approx(expected, abs=1e-6)

    page.locator(".evidence button", has_text="bmi").click()
    give(page, asked, {"ill": "False", "dose": 500.0})
    card = cards(page)["sex"]
    assert not card["now"]
    assert card["note"].startswith("The evidence is too unlikely for this page")
    assert "hardly changes" not in page.inner_text(".outcome")


def test_the_noise_of_sampling_is_not_called_a_change(visit):
    """Evidence on `alarm` leaves few effective draws, and says next to nothing about `coin`."""
    rng = np.random.default_rng(0)
    size = rng.normal(size=400)
    frame = pd.DataFrame({"size": size, "alarm": size + rng.logistic(size=400) > 4})
    frame = pd.concat([frame.assign(coin=side) for side in "abcd"])
    arcs = [("size", "alarm"), ("coin", "size")]
    fitted = distbn.fit(arcs, frame, numeric="gaussian")
    page = visit(fitted._report())
    give(page, fitted.network, {"alarm": "True"})
    assert cards(page)["coin"]["now"] != pytest.approx([0.25] * 4, abs=0.003)
    assert "The evidence changes 1 answer: size." in page.inner_text(".outcome")


def test_a_measurement_opens_with_its_coefficients(visit, clinic):
    page = visit(clinic._report())
    find(page, "dose")
    estimates = [float(row[1]) for row in rows_of(page, ".parameters tbody") if len(row) == 3]
    expected = clinic.network.coefficients("dose")["estimate"]
    assert estimates == pytest.approx(expected.tolist(), rel=1e-3)
    assert page.locator(".edge text").count() == 4
