import shutil

import pytest

import distbn
from distbn import InputError
from distbn.campaign.builtin import Ensemble
from distbn.campaign.planning import plan_campaign
from distbn.errors import listing
from tests.campaign.support import ASIA, plan, write_spec
from tests.support import ROOT, reference_file

HC = 'algorithms = "hc"\n'


def keys(campaign):
    return [campaign.grid.key(cell) for cell in campaign.grid.cells()]


def names(campaign):
    return [each.name for each in campaign.grid.variants]


def test_the_smallest_spec(tmp_path):
    grid = plan(
        tmp_path,
        """
        networks = ["sachs", "child"]
        rows = [500, 2000]
        seeds = 3
        algorithms = ["order-ga", "hc", "bvd-mpso"]
        score = "bic"
        """,
    ).grid
    assert grid.size == len({grid.key(cell) for cell in grid.cells()}) == 36


def test_lists_make_a_grid_and_names(tmp_path):
    campaign = plan(
        tmp_path,
        ASIA
        + """algorithms = [
            { algorithm = "order-ga", islands = [1, 2], set = { population = [3, 5] } },
            { name = "mine", algorithm = ["hc", "tabu"], max_parents = 2 },
            { ensemble = "hc", resamples = 3 },
        ]""",
    )
    assert names(campaign) == [
        *(f"order-ga islands={i} population={p}" for i in (1, 2) for p in (3, 5)),
        *("mine hc", "mine tabu", "hc ensemble resamples=3"),
    ]
    assert campaign.learners[1].options == {"score": "bic", "islands": 1, "set": {"population": 5}}


def test_an_entry_may_have_its_own_tables_and_seeds(tmp_path):
    grid = plan(
        tmp_path,
        """networks = ["asia", { network = "cancer", rows = 30 }]
        rows = [10, 20]
        seeds = 2
        algorithms = ["hc", { algorithm = "tabu", on = ["asia-20", "cancer"], seeds = [7] }]""",
    ).grid
    own = [(grid.datasets[c.dataset].title, c.seed) for c in grid.cells() if c.variant == 1]
    assert own == [("asia-20", 7), ("cancer-30", 7)]
    assert grid.size == 8


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ASIA + 'algoritms = "hc"', "Unknown key 'algoritms'. Did you mean 'algorithms'"),
        (ASIA, "algorithms is missing"),
        (ASIA + "algorithms = []", "algorithms is empty"),
        (ASIA + "algorithms = [3]", "algorithms, entry 1 should be a name or a table, not 3"),
        (ASIA + 'algorithms = "tabuu"', "Did you mean 'tabu'"),
        (ASIA + 'algorithms = "PC"', 'as "bnlearn-pc" or "causal-learn-pc"'),
        (ASIA + 'algorithms = "mopso-bn"', '{ classifier = "mopso-bn" }'),
        (ASIA + 'algorithms = "en-esl-ga"', '{ ensemble = "esl-ga" }'),
        (ASIA + HC + "max_evaluations = [1000, 20000]", "give the list in an entry"),
        (ASIA + 'algorithms = ["hc", "hc"]', "Several algorithms are called hc"),
        (ASIA + 'algorithms = { algorithm = "hc", island = 2 }', "Did you mean 'islands'"),
        (ASIA + 'algorithms = { algorithm = "hc", workers = 2 }', "Unknown key 'workers'"),
        (ASIA + 'algorithms = { algorithm = "hc", islands = [1, 0] }', "hc islands=0 on asia-200"),
        (ASIA + 'algorithms = { algorithm = "hc", islands = [] }', "0 variants"),
        (ASIA + 'algorithms = { algorithm = "hc,tabu", islands = 1 }', "as many --islands"),
        (ASIA + 'algorithms = { algorithm = "hc", set = { size = 2 } }', "setting of hc: 'size'"),
        (ASIA + 'algorithms = { algorithm = "hc", set = 2 }', "`set` must be a table"),
        (ASIA + 'algorithms = { algorithm = "hc", on = "alarm" }', "table in `on`: 'alarm'"),
        (ASIA + 'algorithms = { algorithm = "hc", ensemble = "hc" }', "just one of the keys"),
        (ASIA + 'algorithms = { ensemble = "hc", threshold = 2 }', "from 0 to 1"),
        (ASIA + 'algorithms = { classifier = "tan" }', "needs a data file with a `target`"),
        (ASIA + 'algorithms = { function = "absent.py:f" }', "absent.py does not exist"),
        (ASIA + 'algorithms = { function = "math:absent" }', "no attribute 'absent'"),
        (ASIA + 'algorithms = { function = "json:loads", set = { s = 1 } }', "cannot be called"),
        (ASIA + 'algorithms = { command = "learn {data}" }', "a list of arguments"),
        (ASIA + 'algorithms = { command = ["no-such-program"] }', "no program"),
        (ASIA + 'algorithms = { command = ["cat", "{time_limit}"] }', "gives no time_limit"),
        (ASIA + 'algorithms = { command = ["cat"], set = { a = 1 } }', "No argument holds {a}"),
        (ASIA + 'algorithms = { command = ["cat", "{dat}"] }', "Did you mean 'data'"),
        (ASIA + 'algorithms = { command = ["sh", "absent.sh"] }', "absent.sh does not exist"),
        (ASIA + 'score = "qnml"\nalgorithms = "pgmpy-hc"', "pgmpy-hc has no qnml"),
        (ASIA + HC + 'score = "bci"', "Unknown score 'bci'"),
        (ASIA + HC + "seeds = 0", "seeds: Give a count"),
        (ASIA + HC + "seeds = [1, 1]", "there twice"),
        (ASIA + HC + "timeout = nan", "timeout should be a finite number"),
        (HC + 'networks = "asia"\nrows = [1, 2]\nseeds = 600000', "1,200,000 cells"),
        (HC + 'networks = "asia"\nrows = 10000000000', "at most 125,000,000 rows"),
        (HC + 'networks = "asia"\nrows = "many"', "rows, entry 1 should be a valid integer"),
        (HC + 'networks = "asia"', "how many `rows`"),
        (HC + 'networks = "asai"\nrows = 9', "Did you mean 'asia'"),
        (HC + 'networks = { network = "asia", row = 9 }', "Did you mean 'rows'"),
        (HC + 'data = "absent.csv"', "absent.csv does not exist. --data-dir"),
        (HC + 'data = { file = "a.csv", taget = "a" }', "Did you mean 'target'"),
        (HC, "Name some `networks`"),
        ("networks = [", "not valid TOML"),
    ],
)
def test_a_fault_is_named(tmp_path, text, message):
    with pytest.raises(InputError) as refusal:
        plan(tmp_path, text)
    assert message in str(refusal.value)


def test_a_budget_may_have_an_exponent_and_a_peer_capitals(tmp_path):
    ours, peer = plan(
        tmp_path, ASIA + 'max_evaluations = 2e4\nalgorithms = ["hc", "PGMPY-HC"]'
    ).learners
    assert (ours.options["max_evaluations"], peer.method) == (20_000, "pgmpy-hc")


def test_all_faults_are_named_at_once(tmp_path):
    with pytest.raises(InputError, match=r"(?s)3 faults.*asai.*entry 1.*entry 3"):
        plan(tmp_path, 'networks = "asai"\nrows = 9\nalgorithms = ["x", "hc", "y"]')


def test_a_budget_that_cannot_bind_is_pointed_out(tmp_path, caplog):
    plan(tmp_path, ASIA + 'time_limit = 1\nalgorithms = ["hc", "pgmpy-hc"]')
    assert "`time_limit` does not bind pgmpy-hc," in caplog.text


def test_keys_follow_content_and_not_its_spelling(tmp_path):
    def key(algorithm, before=ASIA):
        return keys(plan(tmp_path, f"{before}algorithms = {algorithm}"))

    plain = key('"hc"')
    assert plain == key('{ algorithm = "HC", name = "other", timeout = 5, topology = "ring" }')
    assert plain == key('"hc"', ASIA + "ess = 1\n")
    changed = [
        key('{ algorithm = "hc", set = { shake = 3 } }'),
        key('"hc"', ASIA + 'score = "k2"\n'),
        key('"hc"', ASIA + "max_evaluations = 100\n"),
        key('"hc"', ASIA + "sample_seed = 4\n"),
        key('"hc"', ASIA + "seeds = [1]\n"),
        key('"hc"', ASIA.replace("200", "201")),
        key('"hc"', ASIA.replace("asia", "cancer")),
    ]
    assert len({each for (each,) in [plain, *changed]}) == 8


def test_a_file_is_known_by_its_content(tmp_path):
    frame = distbn.load("asia").sample(50)
    frame.to_csv(tmp_path / "a.csv", index=False)
    (tmp_path / "elsewhere").mkdir()
    shutil.copy(tmp_path / "a.csv", tmp_path / "elsewhere" / "b.csv")
    first = keys(plan(tmp_path, HC + 'data = "a.csv"'))
    moved = write_spec(tmp_path, HC + 'data = "b.csv"')
    assert keys(plan_campaign(moved, tmp_path / "elsewhere")) == first
    frame[1:].to_csv(tmp_path / "a.csv", index=False)
    assert keys(plan(tmp_path, HC + 'data = "a.csv"')) != first


@pytest.mark.parametrize(
    "entry",
    [
        'function = "mine.py:f"',
        'command = ["cat", "mine.py"]',
        'command = ["cat", "--from=mine.py"]',
        'command = ["cat", "{script}"], set = { script = "mine.py" }',
        'command = ["HERE/mine.py"]',
    ],
)
def test_editing_a_script_makes_new_cells(tmp_path, entry):
    found, entry = [], entry.replace("HERE", str(tmp_path))
    for answer in ("[]", "()", "[]"):
        (tmp_path / "mine.py").write_text(f"def f(table): return {answer}")
        (tmp_path / "mine.py").chmod(0o755)
        found += keys(plan(tmp_path, f"{ASIA}algorithms = {{ {entry} }}"))
    assert found[0] == found[2] != found[1]


@pytest.mark.parametrize("paper", ["en-esl-ga", "op-pso-de", "bvd-mpso", "mopso-bn"])
def test_the_papers_specs_are_sound(paper):
    data = reference_file("uci").parent if paper in ("bvd-mpso", "mopso-bn") else None
    try:
        campaign = plan_campaign(ROOT / "benchmarks" / "campaigns" / f"{paper}.toml", data)
    except InputError as error:
        if all("bnlearn" in line for line in str(error).splitlines()[1:] or [""]):
            pytest.skip("needs bnlearn")
        raise
    assert paper in listing(names(campaign), most=100)
    for each in campaign.learners:  # a budget would cut the published number of resamples
        if isinstance(each, Ensemble):
            assert each.options.keys().isdisjoint({"max_evaluations", "time_limit"})
