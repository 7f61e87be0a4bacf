"""Networks with measurements: their coefficients, samples, files and pictures."""

import json
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from threadpoolctl import threadpool_limits

import distbn
from distbn.data.read import read_table
from distbn.errors import InputError
from distbn.graph.dag import Dag
from distbn.model.coefficients import arc_labels
from distbn.model.fit import fit, fit_regression, with_observed_rows
from distbn.model.fit_set import fit_graph_set
from distbn.model.graph_set import format_graphs, parse_graphs
from distbn.model.local.linear import reverse_covered
from distbn.model.local.parents import columns_of
from distbn.model.native import format_network, parse_network
from distbn.model.network import Network, model_of
from distbn.model.prior import DEFAULT_PRIOR
from distbn.model.state_order import in_declared_order
from tests.scoring.measured import random_columns, table_from

VERSION_2 = Path(__file__).parent / "fixtures" / "network-v2.json"


def waves():
    """In R, with i <- 1:60, the same formulas gave the table `d`."""
    i = np.arange(1, 61)
    x, y = np.sin(i), np.cos(2 * i) + np.sin(i)
    return pd.DataFrame(
        {
            "g": np.array(["a", "b", "c"])[i % 3],
            "h": np.array(["no", "yes"])[i // 4 % 2],
            "o": np.where(x + 2 * np.sin(5 * i) > 0, "yes", "no"),
            "x": x,
            "y": y,
            "z": x * (i % 3 + 1) - y + np.sin(i * i),
        }
    )


FRAME = waves()
GAUSSIAN = [("x", "y"), ("x", "z"), ("y", "z")]
MIXED = [*GAUSSIAN, ("g", "z"), ("h", "z"), ("h", "o"), ("x", "o")]


def table_of(frame, **options):
    return read_table(frame, numeric="gaussian", **options).table


def fitted(frame, arcs, **options):
    table = table_of(frame, **options)
    return fit(table, Dag(table.names, arcs))


def assert_same_regressions(first, second):
    assert first.regressions.keys() == second.regressions.keys()
    for name, each in first.regressions.items():
        other = second.regressions[name]
        assert each.rows == pytest.approx(other.rows)
        np.testing.assert_allclose(each.by_equation(), other.by_equation(), 1e-6, 1e-9)


def test_gaussian_coefficients_are_those_of_bnlearn_and_errors_those_of_lm():
    network = fitted(FRAME[["x", "y", "z"]], GAUSSIAN)
    expected = {  # bn.fit(model2network("[x][y|x][z|x:y]"), d): coefficients, then sd
        "x": [0.0272421447272, 0.711988444392],
        "y": [0.00246156417513, 0.966840417833, 0.715472363116],
        "z": [-0.0208057927804, 2.34781246419, -1.37039321368, 0.794496843048],
    }
    for name, values in expected.items():
        assert list(network.coefficients(name).estimate) == pytest.approx(values, rel=1e-9)
    errors = [0.102646052871, 0.202432264416, 0.145809330670]  # summary(lm(z ~ x + y, d))
    assert list(network.coefficients("z").error[["(intercept)", "x", "y"]]) == pytest.approx(errors)


def test_conditional_coefficients_are_those_of_bnlearn():
    expected = {  # bn.fit(model2network("[g][h][o][x][y|x][z|g:h:x:y]"), d)$z
        ("a", "no"): [-0.2189633737, 1.614302698, -0.9461461329, 0.4862793435],
        ("b", "no"): [0.1782220518, 2.413889934, -1.559093467, 0.6497881268],
        ("c", "no"): [0.01441271485, 3.128138768, -1.371115493, 0.5759096993],
        ("a", "yes"): [0.1273517537, 1.793747803, -1.905232796, 0.5690278202],
        ("b", "yes"): [-0.3145674451, 2.18242528, -1.347295168, 0.6255348971],
        ("c", "yes"): [-0.004058179596, 3.149017072, -1.171081083, 0.8824793447],
    }
    found = fitted(FRAME, MIXED).coefficients("z").estimate.groupby(["g", "h"]).agg(list)
    for states, values in expected.items():
        assert found[states] == pytest.approx(values, rel=1e-8)


@pytest.mark.parametrize("noise", [0, 5])
def test_a_small_group_takes_the_pooled_slope_and_an_empty_one_the_overall_line(noise):
    rare, x = FRAME.index < 3, FRAME.x.to_numpy()
    z = FRAME.y.mask(rare, 4 + x + noise * FRAME.z)
    frame = FRAME.assign(g=np.where(rare, "rare", "usual"), h=FRAME.h.mask(rare, "no"), z=z)
    found = fitted(frame, [("g", "z"), ("h", "z"), ("x", "z")]).coefficients("z").sort_index()
    design = np.column_stack([pd.get_dummies(frame.g + frame.h), x])
    (intercept, *_, slope), [squares], *_ = np.linalg.lstsq(design, z)
    deviation = np.sqrt(squares / 56)
    errors = np.sqrt(np.linalg.inv(design.T @ design).diagonal())
    small, empty = found.loc["rare", "no"], found.loc["rare", "yes"]
    rest = z - slope * x
    spread = max(deviation, rest[rare].std())
    assert list(small.estimate) == pytest.approx([spread, intercept, slope])
    assert list(small.error[1:]) == pytest.approx(spread * errors[[0, -1]])
    assert list(empty.estimate) == pytest.approx([rest.std(), rest.mean(), slope])


def test_log_odds_are_those_of_glm_but_for_the_weak_prior():
    found = fitted(FRAME, MIXED).coefficients("o")
    # glm(o ~ 0 + h + x, binomial, d). Each configuration repeats the slope.
    assert list(found.estimate) == pytest.approx([0.04678, 0.45747, -0.21826, 0.45747], rel=3e-3)
    assert list(found.error) == pytest.approx([0.36436, 0.37398, 0.37834, 0.37398], rel=3e-3)


def test_counts_are_repeated_rows_and_a_set_value_does_not_count():
    counts = np.arange(60) % 4
    repeated = fitted(FRAME.loc[FRAME.index.repeat(counts)], MIXED)
    counted = fitted(FRAME.assign(n=counts), MIXED, counts="n")
    assert_same_regressions(model_of(counted), model_of(repeated))
    trial = fitted(FRAME.assign(do=["y"] * 20 + [""] * 40), MIXED, interventions="do")
    pd.testing.assert_frame_equal(
        trial.coefficients("y"), fitted(FRAME[20:], MIXED).coefficients("y")
    )
    pd.testing.assert_frame_equal(trial.coefficients("z"), fitted(FRAME, MIXED).coefficients("z"))


def test_the_last_bits_do_not_depend_on_the_threads():
    table = table_from(random_columns(0, [0, 0, 0, 2], rows=30_000, density=1)[0])
    dag, stored = Dag(table.names, combinations(table.names, 2)), set()
    for threads in (1, 2):
        with threadpool_limits(threads):
            stored.add(format_network(model_of(fit(table, dag))))
    assert len(stored) == 1


def test_filled_rows_do_not_make_a_regression_surer():
    whole = model_of(fitted(FRAME, MIXED))
    blanks = table_of(FRAME.assign(y=FRAME.y.mask(FRAME.index >= 15)))
    found = with_observed_rows(whole, blanks, DEFAULT_PRIOR).regressions["y"]
    assert found.rows == [15]
    assert found.errors == pytest.approx(2 * whole.regressions["y"].errors)


def test_drawn_parameters_spread_as_their_errors_say():
    rng, regressions = np.random.default_rng(0), model_of(fitted(FRAME, MIXED)).regressions
    linear, logistic = regressions["z"], regressions["o"]
    half = np.quantile(linear.draw(20_000, rng).slopes - linear.slopes, 0.975, axis=0)
    student = stats.t.ppf(0.975, linear.freedom)[:, None]
    assert half == pytest.approx(student * linear.errors[:, 1:], rel=0.06)
    drawn = logistic.draw(20_000, rng)
    assert drawn.intercepts.std(axis=0) == pytest.approx(logistic.errors[:2], rel=0.03)
    assert pytest.approx(logistic.errors[2:], rel=0.03) == drawn.slopes.std(axis=0).T


def test_a_covered_arc_turns_without_changing_the_density():
    table = table_of(FRAME.loc[FRAME.index.repeat(100)])
    before = fit_regression(table, "hyx"), fit_regression(table, "hxyz")
    after, columns = reverse_covered(*before), columns_of(table)
    densities = [sum(each.log_densities(columns) for each in pair) for pair in (before, after)]
    assert densities[0] == pytest.approx(densities[1])
    for turned, family in zip(after, ["hyzx", "hyz"], strict=True):
        refitted = fit_regression(table, family)
        assert turned.parents == refitted.parents
        np.testing.assert_allclose(turned.by_equation(), refitted.by_equation(), 2e-3, 1e-4)


def test_a_declared_order_of_states_moves_the_coefficients_with_it():
    frame = FRAME.assign(
        h=pd.Categorical(FRAME.h, ["yes", "no"], True),
        o=pd.Categorical(FRAME.o, ["yes", "no"], True),
    )
    table = table_of(frame).in_natural_order()
    moved = in_declared_order(model_of(fit(table, Dag(table.names, MIXED))))
    assert moved.variables["o"].states == ("yes", "no")
    assert_same_regressions(moved, model_of(fitted(frame, MIXED)))


def test_a_sample_follows_the_network_on_the_original_scale():
    network = distbn.load(VERSION_2)
    sample = network.sample(20_000, seed=1)
    assert sample.dose.quantile(stats.norm.cdf([-1, 0, 1])).tolist() == pytest.approx(
        [5.5, 10, 55], rel=0.05
    )
    sample["dose"] = model_of(network).variables["dose"].transform.to_scores(sample.dose)
    again = fitted(sample, network.arcs)
    for name in ("level", "recovered"):
        found = again.coefficients(name)
        assert (abs(found.estimate - network.coefficients(name).estimate) < 4 * found.error).all()


def test_version_2_opens_and_is_written_again_as_it_was():
    network = distbn.load(VERSION_2)
    assert network.coefficients("level").loc[("f", "(intercept)")].tolist() == [5, 0.1, 60]
    assert network.coefficients("recovered").loc[("yes", "level")].tolist() == [0.5, 0.12, 100]
    assert format_network(model_of(network)).decode() == VERSION_2.read_text("utf-8")
    assert json.loads(format_network(model_of(distbn.load("asia"))))["version"] == 1


def test_a_network_written_by_hand_needs_no_errors():
    content = format_network(replace(model_of(distbn.load(VERSION_2)), rows=None))
    assert b"covariance_root" not in content
    found = Network(parse_network(content)).coefficients("level")
    assert found.estimate["m", "dose"] == -1.5
    assert found.error.isna().all()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[2.0, -1.5]", "[2.0]", "'level', slopes holds 1 numbers.*call for 2"),
        ("[2.0, -1.5]", "[2.0, NaN]", r"variables\.1\.regression\.slopes\.1.*finite"),
        ("[0.5, 1.0]", "[0.5, 0.0]", "'level', a deviation"),
        ("[60.0, 40.0]", "[60.0, -1.0]", "'level', a number of rows"),
        (', "covariance_root": [0.1]', "", "'dose' has no covariance_root"),
        ('["level", "recovered"],', "", "'recovered' and its parents are discrete"),
        ('["sex", "level"]', '["dose", "sex"]', "'sex' is a measurement or depends on one"),
        ('"level", "states": []', '"level", "states": ["a"]', "'level' .* cannot have states"),
    ],
)
def test_a_damaged_file_is_refused_by_place(old, new, message):
    with pytest.raises(InputError, match=message):
        parse_network(VERSION_2.read_text("utf-8").replace(old, new).encode())


def test_a_set_of_graphs_keeps_each_one_s_regressions():
    table = table_of(FRAME)
    dags = [Dag(table.names, arcs) for arcs in (MIXED, GAUSSIAN)]
    graphs = fit_graph_set(table, table, [(dag, 1.0) for dag in dags], lambda dag: set())
    stored = parse_graphs(format_graphs(graphs))
    for number, dag in enumerate(dags):
        assert_same_regressions(stored.model(number), model_of(fit(table, dag)))


def test_pgmpy_gets_the_same_joint_distribution_or_a_reason():
    frame = FRAME.loc[FRAME.index.repeat(100), ["x", "y", "z"]]
    converted = fitted(frame, GAUSSIAN).to_pgmpy()
    means, covariance = converted.to_joint_gaussian()
    assert means == pytest.approx(frame.mean().to_numpy(), abs=1e-7)
    assert covariance == pytest.approx(frame.cov().to_numpy(), rel=2e-3)
    with pytest.raises(InputError, match="beside the discrete g, h"):
        fitted(FRAME, MIXED).to_pgmpy()
    with pytest.raises(InputError, match="transform of y"):
        fitted(frame, GAUSSIAN, rank_normal=["y"]).to_pgmpy()


@pytest.mark.parametrize("suffix", [".bif", ".xmlbif", ".xdsl", ".net", ".uai"])
def test_a_discrete_format_is_refused_by_name(suffix, tmp_path):
    with pytest.raises(InputError, match=rf"\{suffix} file .* measurements: dose, level"):
        distbn.load(VERSION_2).export(tmp_path / f"network{suffix}")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("suffix", [".csv", ".txt", ".graphml", ".dagitty", ".dot", ".json"])
def test_the_other_formats_keep_the_graph(suffix, tmp_path):
    network = distbn.load(VERSION_2)
    network.export(path := tmp_path / f"mixed{suffix}")
    assert distbn.load_graph(path).arcs == network.arcs


def test_arcs_from_measurements_show_their_slopes():
    network, ranged = distbn.load(VERSION_2), "\N{MINUS SIGN}1.5 to 2.0"
    labels = arc_labels(model_of(network))
    assert labels == {("dose", "level"): ranged, ("level", "recovered"): "0.50"}
    assert ranged in network._repr_svg_()
