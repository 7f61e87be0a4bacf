import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pytest import approx

from distbn import InputError, learn
from distbn.data.evidence import read_evidence, read_held_out
from distbn.data.options import ReadOptions
from distbn.data.read import read_like, read_table, read_with_uncoded
from distbn.data.stacking import read_tables
from distbn.data.summary import describe
from tests.data.tables import notices, read_column, read_text, survey, variable, written

FREQUENCIES = "smoker,cough,Freq\nno,no,54\nno,yes,6\nyes,no,8\nyes,yes,32\n"
ARFF = "@relation r\n@attribute sky {sun,rain}\n@attribute walk {yes,no}\n@data\n"
SURVEY = survey().assign(w=np.random.default_rng(1).lognormal(0, 1, 120))


def expanded(frame, counts="n"):
    return frame.loc[frame.index.repeat(frame[counts])].drop(columns=counts)


def repeated(table):
    return table.with_counts(table.row_counts).take(np.arange(table.rows).repeat(table.row_counts))


def assert_same_cases(counted, plain):
    ours = repeated(counted)
    assert ours.variables == plain.variables
    for name in ("codes", "case_weights", "intervened"):
        np.testing.assert_array_equal(getattr(ours, name), getattr(plain, name))


def kish(weights):
    return weights.sum() ** 2 / (weights**2).sum()


def random_frequencies(rng):
    """Columns near the thresholds between kinds, and rows near those for headings and totals."""
    rows = int(rng.integers(8, 50))
    frame = pd.DataFrame(
        {
            "word": rng.choice(["a", "b", "c", "rare"], rows, p=[0.4, 0.3, 0.25, 0.05]),
            "label": [f"L{each}" for each in rng.permutation(rows)],
            "serial": rng.permutation(rows),
            "whole": rng.integers(0, rng.integers(5, 40), rows),
            "real": rng.normal(size=rows).round(int(rng.integers(0, 3))) / 2,
            "zeros": rng.exponential(size=rows).round(2) * (rng.random(rows) < 0.6),
            "class": np.resize(["u", "v", "w"], rows),
        },
        dtype=object,
    )
    frame = frame.mask(rng.random(frame.shape) < 0.02)
    frame.iloc[rng.integers(rows)] = None
    for row, caption in ((0, "units"), (rows - 1, "mean")):
        if rng.random() < 0.4:
            frame.iloc[row] = [caption, None, None, None, "cm" if not row else 0.123, None, None]
    frame["w"], frame["set"] = rng.lognormal(size=rows), rng.choice(["", "word", "real;word"], rows)
    counts = rng.integers(0, rng.choice([2, 3, 5, 30]), rows)
    counts[1:7] += 1
    frame.insert(int(rng.integers(8)), "n", counts)
    return frame


@pytest.mark.parametrize("seed", range(60))
def test_counts_read_as_repeated_rows_do(seed):
    rng = np.random.default_rng(seed)
    frame = random_frequencies(rng)
    options = {"missing": ["state", "drop", "em"][seed % 3], "interventions": "set"}
    options |= [{}, {"binning": "uniform"}, {"target": "class"}, {"bins": 7}][seed % 4]
    options |= {"survey_weights": "w"} if seed % 5 == 0 else {"drop": "w"}
    counted, plain = (
        read_table(frame, counts="n", **options),
        read_table(expanded(frame), **options),
    )
    assert_same_cases(counted.table, plain.table)
    for key in plain.summary.keys() - {"roles", "effective_rows"}:
        assert counted.summary[key] == plain.summary[key], key


@pytest.mark.parametrize(
    "text",
    [
        "Freq,smoker,cough\n54,no,no\n6,no,yes\n8,yes,no\n32,yes,yes\n",
        '"","smoker","cough","Freq"\n"1","no","no",54\n"2","no","yes",6\n"3","ex","no",0\n'
        '"4","yes","no",8\n"5","yes","yes",32\n',
        '"smoker" "cough" "Freq"\n"1" "no" "no" 54\n"2" "no" "yes" 6\n"3" "yes" "no" 8\n'
        '"4" "yes" "yes" 32\n',
        "smoker,cough,Freq\nno,no,54.0\nno,yes,6\nyes,no,8e0\nyes,yes,3.2e1\n",
        "smoker;cough;Freq\nno;no;54,0\nno;yes;6,0\nyes;no;8,0\nyes;yes;32,0\n",
        "smoker,cough,Freq\nno,no,50\nno,no,4\nno,yes,6\n,,\nyes,no,8\nyes,yes,32\n",
        FREQUENCIES.replace("yes,no,8", "smoker,cough,Freq\nyes,no,8"),
        FREQUENCIES + "Total,,100\n",
        FREQUENCIES + "Sum,Sum,100\n",
        FREQUENCIES + "Total,,\n",
    ],
)
def test_frequency_tables_as_people_write_them(text, tmp_path):
    plain = read_table(expanded(pd.read_csv(written(tmp_path, FREQUENCIES)), "Freq"))
    assert_same_cases(read_text(tmp_path, text, counts="Freq").table, plain.table)


def test_the_summary_gives_rows_and_lines(tmp_path):
    summary = read_text(tmp_path, FREQUENCIES + "ex,no,0\n", counts="Freq").summary
    assert describe(summary)[0].startswith("Read 100 rows and 2 variables from 5 lines of ")
    assert summary["left_out"] == summary["notices"] == []


@pytest.mark.parametrize(
    "options",
    [
        {"columns": "smoker,cough"},
        {"columns": "smoker,cough,Freq"},
        {"drop": "Freq"},
        {"categorical": "all"},
        {"na": "6,8"},
    ],
)
def test_other_options_leave_the_counts_alone(options, tmp_path):
    table = read_text(tmp_path, FREQUENCIES, counts="Freq", **options).table
    assert (table.names, table.counts.tolist()) == (("cough", "smoker"), [54, 6, 8, 32])


def test_counts_of_one_and_equal_weights_are_none():
    plain = read_table(survey()).table.fingerprint()
    reading = read_table(survey().assign(n=1, w=0.3), counts="n", survey_weights="w")
    assert reading.table.fingerprint() == plain
    assert reading.summary["effective_rows"] == 120


def test_large_counts_are_not_expanded_and_have_limits():
    frame = pd.DataFrame({"a": ["x", "y"], "b": ["u", "v"], "n": 500_000_000})
    table = read_table(frame, counts="n").table
    assert (table.rows, table.cases) == (2, 10**9)
    for count in (500_000_001, 1e300):
        with pytest.raises(InputError, match="more than 1,000,000,000 rows"):
            read_table(frame.assign(n=count), counts="n")
    with pytest.raises(InputError, match="the limit is 800,000,000"):
        read_table(frame.assign(**{f"c{n}": frame.a for n in range(23)}), counts="n")


@pytest.mark.parametrize("missing", ["state", "drop"])
def test_survey_weights_add_up_to_kishs_size_of_the_rows_that_remain(missing):
    reading = read_table(SURVEY, survey_weights="w", missing=missing)
    weights = (SURVEY.dropna() if missing == "drop" else SURVEY).w.to_numpy()
    assert reading.table.case_weights == approx(weights * kish(weights) / weights.sum())
    assert reading.summary["effective_rows"] == reading.table.size == approx(kish(weights), 1e-9)
    assert f"effective sample size is {kish(weights):.1f}." in describe(reading.summary)[1]


@pytest.mark.parametrize("unit", [1e-200, 0.1, 3, 12345.678, 1e200])
def test_the_unit_of_survey_weights_changes_nothing(unit):
    scaled = read_table(SURVEY.assign(w=SURVEY.w * unit), survey_weights="w").table
    assert scaled.fingerprint() == read_table(SURVEY, survey_weights="w").table.fingerprint()


def test_bins_follow_survey_weights():
    frame = pd.DataFrame({"x": np.arange(100) + 0.5, "w": np.repeat([3.0, 1.0], [25, 75])})
    frame["y"] = np.resize(["a", "b"], 100)
    assert variable(read_table(frame, survey_weights="w", bins=2), "x").cuts == (25,)
    frame["y"], frame["w"] = np.repeat(list("abab"), [30, 10, 20, 40]), 1.0
    assert variable(read_table(frame, survey_weights="w", target="y"), "x").cuts == (60,)
    frame.loc[30:39, "w"] = 4.0
    assert variable(read_table(frame, survey_weights="w", target="y"), "x").cuts == (30,)


def test_a_weight_of_zero_drops_the_row():
    frame = SURVEY.assign(w=SURVEY.w.where(SURVEY.city != "Zürich", 0))
    reading, rest = (read_table(each, survey_weights="w") for each in (frame, frame[frame.w > 0]))
    assert reading.table.fingerprint() == rest.table.fingerprint()
    assert f"Dropped {(frame.w == 0).sum()} rows with a weight of 0." in describe(reading.summary)
    with pytest.raises(InputError, match="no rows of data with a count or weight above 0"):
        read_table(frame.assign(w=0), survey_weights="w")


@pytest.mark.parametrize("option", ["counts", "survey_weights"])
@pytest.mark.parametrize("cell", ["-3", "", "NA", "inf", "nan", "many"])
def test_a_faulty_weight_is_refused_with_its_line(option, cell, tmp_path):
    text = f"A title\n\n{FREQUENCIES}ex,no,0\n\nex,yes,{cell}\n"
    found = repr(cell) if cell else "blank"
    with pytest.raises(InputError, match=f"column 'Freq' is {found} in line 10 of .*data.csv"):
        read_text(tmp_path, text, **{option: "Freq"})


def test_each_format_names_the_row_in_its_own_way(tmp_path):
    frame = pd.DataFrame({"a": list("xyx"), "b": ["u", "two\nlines", "v"], "n": [1, 2, 2.5]})
    frame.to_csv(tmp_path / "t.csv", index=False)
    frame.to_excel(tmp_path / "t.xlsx", index=False, startrow=3, startcol=1)
    for data, place in [
        (tmp_path / "t.csv", "line 5 of"),
        (tmp_path / "t.xlsx", "row 7 of"),
        (pa.table(frame), "row 3 of"),
        (frame.set_axis([7, 8, 9]), "the row with index 9"),
    ]:
        with pytest.raises(InputError, match=f"'n' is '2.5' in {place}.*--survey-weights"):
            read_table(data, counts="n")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"counts": "W"}, "--counts: Unknown column 'W'. Did you mean 'w'"),
        ({"counts": "w", "survey_weights": "w"}, "both --counts and --survey-weights"),
        ({"interventions": "w", "target": "w"}, "both --target and --interventions"),
        ({"survey_weights": SURVEY.w}, "name of one column of the table, not a Series"),
        ({"survey_weights": "w", "columns": "w,age"}, "--survey-weights, .* leave 'age'"),
    ],
)
def test_a_column_has_one_role(options, message):
    with pytest.raises(InputError, match=message):
        read_table(SURVEY, **options)


def test_whole_instance_weights_are_counts(tmp_path):
    rows = "sun,yes,{40}\n% {3}\nsun,no\n{0 rain}, { 2.0 }\n{0 rain, 1 no}\nrain,no {5}\n{},{0}\n"
    path = written(tmp_path, ARFF + rows, "t.arff")
    reading = read_table(path)
    assert reading.table.counts.tolist() == [40, 1, 2, 1, 5]
    assert reading.table.in_natural_order().codes.tolist() == [[1, 1, 0, 0, 0], [1, 0, 1, 0, 0]]
    assert (reading.summary["rows"], notices(reading)) == (49, "")
    assert read_evidence(path, reading.table.variables).codes.shape == (2, 6)


def test_other_instance_weights_are_taken_as_they_are(tmp_path):
    reading = read_table(written(tmp_path, ARFF + "sun,yes,{0.5}\nrain,no\nsun,no,{4}\n", "t.arff"))
    assert (reading.table.counts, reading.table.case_weights.tolist()) == (None, [0.5, 1, 4])
    assert "used as they are" in notices(reading)
    with pytest.raises(InputError, match="instance weight is '-1' in line 7"):
        read_table(written(tmp_path, ARFF + "sun,yes\n\nrain,no,{-1}\n", "t.arff"))


def test_each_table_of_a_list_keeps_its_counts_and_its_own_effective_size():
    first, second = SURVEY[:50].assign(n=2), SURVEY[50:].assign(n=1, w=SURVEY.w * 1000)
    options = {"counts": "n", "survey_weights": "w", "missing": "drop"}
    reading = read_tables([first, second], ReadOptions.check(options))
    alone = [read_table(each, **options).table for each in (first, second)]
    assert reading.parts == [each.rows for each in alone]
    assert (reading.table.weights == np.concatenate([each.weights for each in alone])).all()
    with pytest.raises(InputError, match=r"table at index 1: .* row with index 50"):
        read_tables([first, second.assign(n=-1)], ReadOptions.check(options))


def test_a_table_for_a_network_has_its_weights():
    frame, options = SURVEY.assign(n=np.arange(120) % 3), {"counts": "n", "survey_weights": "w"}
    table, settings = read_table(frame, **options).table, ReadOptions.check(options)
    for read in (read_like, read_held_out):
        assert read(frame, table.variables, settings).fingerprint() == table.fingerprint()
        with pytest.raises(InputError, match="'n' is a variable of the network"):
            read(frame, read_table(frame).table.variables, settings)
    assert read_evidence(survey(), table.variables, **options).codes.shape == (6, 120)


@pytest.mark.parametrize("options", [{}, {"binning": "uniform"}, {"target": "smoker"}])
def test_bins_can_be_cut_on_some_of_the_cases(options):
    frame = survey().assign(n=4)
    training = np.arange(120) % 5 * (frame.age < 80).to_numpy()
    uncoded = read_with_uncoded(frame, ReadOptions.check({"counts": "n", **options}))[1]
    table, seen = (
        uncoded.binned_on(training),
        read_table(expanded(frame.assign(n=training)), **options),
    )
    assert table.cases == 480
    assert_same_cases(table.with_counts(training), seen.table)
    assert table.variables != uncoded.code().variables


SPREAD = np.random.default_rng(0).lognormal(0, 0.8, 200)
BODIES = np.random.default_rng(0).normal(75, 15, 200).round(1)


@pytest.mark.parametrize(
    ("name", "values", "option"),
    [
        ("Freq", [270, 30, 0, 160], "--counts Freq"),
        ("n", np.arange(200), "--counts n"),  # set aside as an identifier
        ("WTMEC2YR", SPREAD * 30_000, "--survey-weights WTMEC2YR"),
        ("sample_weight", SPREAD, "--survey-weights sample_weight"),
        ("pweight", SPREAD, "--survey-weights pweight"),
        ("wt", SPREAD, "--survey-weights wt"),
        ("weight", SPREAD, "--survey-weights weight"),
        ("Weight", BODIES / BODIES.mean(), "--survey-weights Weight"),
        ("INT", [0, 1, 2, 2], "--interventions INT"),
        ("intervention", ["p", None, "p", None], "--interventions intervention"),
        ("weight", BODIES, None),
        ("weight", BODIES * 45, None),
        ("birth_weight", SPREAD, None),
        ("wt", SPREAD - 1, None),
        ("frequency", ["daily", "weekly"], None),
        ("count", [0.5, 2], None),
        ("N", [0, 1, 1, 0], None),
        ("intervention", [0, 1, 1, 0], None),
        ("intervention", ["drug", "placebo"], None),
    ],
)
def test_a_column_that_looks_like_an_options_gets_a_notice(name, values, option):
    found = [line for line in notices(read_column(values, name)).splitlines() if "looks" in line]
    assert [f"pass {option}." in line for line in found] == [True] * bool(option)


def test_so_do_weights_that_columns_leaves_out_unless_they_are_dropped():
    frame, chosen = SURVEY.rename(columns={"w": "WTMEC2YR"}), {"columns": "age,city"}
    assert "WTMEC2YR. To weigh the rows" in notices(read_table(frame, **chosen))
    for option in ("drop", "survey_weights"):
        assert notices(read_table(frame, **chosen, **{option: "WTMEC2YR"})) == ""


def test_a_run_resumes_only_with_the_same_weights(tmp_path):
    options = {"algorithm": "hc", "workers": 1, "survey_weights": "w", "out": tmp_path}
    first = learn(SURVEY, **options)
    assert learn(SURVEY.assign(w=SURVEY.w * 7), resume=True, **options).score == first.score
    with pytest.raises(InputError, match="Cannot resume"):
        learn(SURVEY.assign(w=SURVEY.w + 1), resume=True, **options)
