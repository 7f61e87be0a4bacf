"""Scores and searches on measurements, against FLOP (the package flopsearch) and bnlearn.

python -m benchmarks.gaussian flop --cases 50,4 200,8 --seeds 1 2
"""

import io
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from benchmarks.support import parser, print_table
from distbn.campaign.peers import PEERS
from distbn.campaign.peers.bnlearn import require as rscript
from distbn.data.read import read_table
from distbn.graph.dag import Dag
from distbn.graph.metrics import compare
from distbn.jit import load_kernels
from distbn.registry import find_score
from distbn.run.checkpoint import CheckpointStore
from distbn.run.learn import LearnJob
from distbn.run.options import LearnOptions
from distbn.scoring.graphs import score_dag

ROWS, RESTARTS, WITHOUT_RESTARTS = 1000, 20, 500
MIXED_TRUTHS = (True, 0), (True, 0.5), (False, 0.25)
"""Whether the network is strict, and how far its configurations differ in slopes and variances."""
PENALTIES = (1, 1.5, 2, 2.5, 3, None)
CASES = {  # variables, mean degree, and perhaps rows
    "flop": ["50,4", "50,8", "200,4", "200,8", "500,8"],
    "mixed": ["20,3"],
    "penalty": ["20,4,100", "50,4,200", "50,8", "50,4,10000", "200,8"],
    "mixed-penalty": ["20,3,300", "20,3"],
    "scores": ["12,3"],
    "rows": ["50,4,1000", "50,4,1000000"],
    "islands": ["50,16", "500,8"],
}
Rows = Iterator[list[object]]


class Case(NamedTuple):
    variables: int
    degree: int
    rows: int = ROWS

    def __str__(self) -> str:
        return f"{self.variables}, {self.degree}, {self.rows:,}"


class Run(NamedTuple):
    dag: Dag
    seconds: float  # of CPU in this process
    trace: list[tuple[float, float]]  # such seconds, and the best score by then
    elapsed: float


def gaussian_network(case: Case, seed: int) -> tuple[pd.DataFrame, Dag]:
    """Slopes are ±U(0.25, 1) and variances U(0.5, 2). No scale or name gives the order away."""
    rng, size = np.random.default_rng(seed), case.variables
    joined = _random_arcs(rng, case)
    slopes = joined * rng.uniform(0.25, 1, joined.shape) * rng.choice([-1, 1], joined.shape)
    noise = rng.uniform(0.5, 2, size) ** 0.5 * rng.standard_normal((case.rows, size))
    values = noise @ np.linalg.inv(np.eye(size) - slopes)
    return _shuffled(rng, list(((values - values.mean(0)) / values.std(0)).T), joined)


def mixed_network(
    case: Case, seed: int, strict: bool, interaction: float = 0.25
) -> tuple[pd.DataFrame, Dag]:
    """Two variables in five have two or three states. If `strict`, those come first."""
    rng = np.random.default_rng(seed)
    joined = _random_arcs(rng, case)
    states = rng.choice([0, 2, 3], case.variables, p=[0.6, 0.25, 0.15])
    columns: list[NDArray[Any]] = []
    for child, count in enumerate(
        states[np.argsort(states == 0, kind="stable")] if strict else states
    ):
        parents = [columns[parent] for parent in np.flatnonzero(joined[:, child])]
        columns.append(_draw_child(rng, count, parents, case.rows, interaction))
    labelled = [x if x.dtype == float else np.array(["a", "b", "c"])[x] for x in columns]
    return _shuffled(rng, labelled, joined)


def _draw_child(
    rng: np.random.Generator,
    states: int,
    parents: list[NDArray[Any]],
    rows: int,
    interaction: float,
) -> NDArray[Any]:
    """Each parent has an effect, from which each configuration departs by about `interaction`."""
    outputs, groups = max(states - 1, 1), np.zeros(rows, int)
    discrete = [each for each in parents if each.dtype != float]
    sums = np.zeros((rows, outputs))
    for parent in discrete:
        groups = 3 * groups + parent
        levels = [rng.permutation(np.linspace(-1, 1, parent.max() + 1)) for _ in range(outputs)]
        sums += (np.transpose(levels) * rng.uniform(0.4, 1, outputs))[parent]
    own = rng.normal(0, interaction, (3 ** len(discrete), len(parents) + outputs + 1))[groups]
    for place, parent in enumerate(parents):
        if parent.dtype == float:
            slopes = rng.choice([-1, 1], outputs) * rng.uniform(0.4, 1, outputs)
            sums += parent[:, None] * slopes * (1 if states else 1 + own[:, [place]])
    sums += own[:, -outputs - 1 : -1]
    if states:
        return (np.pad(1.5 * sums, ((0, 0), (1, 0))) + rng.gumbel(size=(rows, states))).argmax(1)
    values = sums[:, 0] + np.exp(own[:, -1] / 2) * rng.standard_normal(rows)
    return (values - values.mean()) / values.std()


def _random_arcs(rng: np.random.Generator, case: Case) -> NDArray[np.bool_]:
    chance = case.degree / (case.variables - 1)
    return np.triu(rng.random((case.variables, case.variables)) < chance, 1)


def _shuffled(
    rng: np.random.Generator, columns: list[NDArray[Any]], joined: NDArray[np.bool_]
) -> tuple[pd.DataFrame, Dag]:
    names = [f"X{number:03}" for number in rng.permutation(len(columns))]
    dag = Dag(names, [(names[parent], names[child]) for parent, child in np.argwhere(joined)])
    return pd.DataFrame(dict(zip(names, columns, strict=True)))[list(dag.nodes)], dag


def search(frame: pd.DataFrame, **options: Any) -> Run:
    """The default search, on one core unless the options say otherwise."""
    trace: list[tuple[float, float]] = []

    def note(rows: Sequence[Any]) -> None:
        trace.append((time.process_time() - start, max(row.best for row in rows)))

    defaults = {"numeric": "gaussian", "workers": 1, "progress": note}
    job = LearnJob(frame, LearnOptions.check(defaults | options))
    load_kernels()
    start = time.process_time()
    outcome = job.search(CheckpointStore(None, False))
    dag = job.problem.dag_of(job.factory.elite(outcome.statuses, ())[0].graph)
    return Run(dag, time.process_time() - start, trace, time.perf_counter() - outcome.start)


def run_flop(frame: pd.DataFrame, restarts: int) -> tuple[Dag, float]:
    found = PEERS["flop"](frame, numbers=list(frame), penalty=2, set={"restarts": restarts})
    return Dag(frame, found.arcs), found.cpu_seconds


def run_bnlearn(task: str, frame: pd.DataFrame, score: str, graphs: Sequence[Dag] = ()) -> Any:
    strings = (
        "".join(
            f"[{child}{'|' * bool(some)}{':'.join(some)}]" for child, some in dag.parents.items()
        )
        for dag in graphs
    )
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(Path(folder, "data.csv"), index=False)
        Path(folder, "graphs.txt").write_text("".join(f"{each}\n" for each in strings))
        command = [rscript(), str(Path(__file__).with_suffix(".R")), task, folder, score]
        return pd.read_csv(io.BytesIO(subprocess.check_output(command)))


def score_of(frame: pd.DataFrame, dag: Dag, name: str = "bic", penalty: float = 2) -> float:
    table = read_table(frame, numeric="gaussian").table
    return score_dag(table, dag, replace(find_score(name), penalty=penalty))


def shd(found: Dag, truth: Dag) -> int:
    return compare(found, truth).shd_cpdag


def against_flop(cases: Sequence[Case], seeds: Sequence[int]) -> Rows:
    """From WITHOUT_RESTARTS variables on, FLOP makes none, and runs on the first seed only."""
    yield [
        "Case",
        "FLOP: SHD",
        "seconds",
        "Default: SHD",
        "seconds",
        "--penalty 2: SHD",
        "seconds to FLOP's score",
        "largest share of FLOP's time",
    ]
    search(gaussian_network(Case(5, 2), 0)[0])  # a kernel's first call is slow
    for case in cases:
        large, figures = case.variables >= WITHOUT_RESTARTS, []
        for seed in seeds[:1] if large else seeds:
            frame, truth = gaussian_network(case, seed)
            theirs, seconds = run_flop(frame, 0 if large else RESTARTS)
            default, twice, goal = search(frame), search(frame, penalty=2), score_of(frame, theirs)
            reached = next((at for at, best in twice.trace if best > goal - 1e-4), np.inf)
            ours = shd(default.dag, truth), default.seconds, shd(twice.dag, truth), reached
            figures.append([shd(theirs, truth), seconds, *ours, reached / seconds])
        means = np.mean(figures, axis=0)[:-1]
        yield [case, *(f"{mean:.3g}" for mean in means), f"{np.max(figures, axis=0)[-1]:.2f}"]


def on_mixed_tables(cases: Sequence[Case], seeds: Sequence[int]) -> Rows:
    yield [
        "Case",
        "Truth",
        "SHD: bnlearn's tabu",
        "binned",
        "--mixed strict",
        "default",
        "its seconds",
    ]
    for case, (strict, interaction) in product(cases, MIXED_TRUTHS):
        figures = []
        for frame, truth in (mixed_network(case, seed, strict, interaction) for seed in seeds):
            tabu = Dag(frame, map(tuple, run_bnlearn("tabu", frame, "bic-cg").values))
            runs = [search(frame, numeric="bin"), search(frame, mixed="strict"), search(frame)]
            distances = [shd(dag, truth) for dag in (tabu, *(run.dag for run in runs))]
            figures.append([*distances, runs[-1].seconds])
        yield [
            case,
            f"{'strict' if strict else 'any arcs'}, {interaction}",
            *np.mean(figures, axis=0).round(1),
        ]


def by_penalty(cases: Sequence[Case], seeds: Sequence[int], mixed: bool = False) -> Rows:
    yield ["Case", *(f"SHD at {penalty or 'the default'}" for penalty in PENALTIES)]
    for case in cases:
        networks = [
            mixed_network(case, seed, seed % 2 == 0) if mixed else gaussian_network(case, seed)
            for seed in seeds
        ]
        figures = [
            [shd(search(frame, penalty=penalty).dag, truth) for penalty in PENALTIES]
            for frame, truth in networks
        ]
        yield [case, *np.mean(figures, axis=0).round(1)]


def against_bnlearns_scores(cases: Sequence[Case], seeds: Sequence[int]) -> Rows:
    """On 20 random graphs for each seed, and columns of all scales."""
    yield ["Case", "Score", "Largest difference"]
    for case, name in product(cases, ("bic-g", "aic-g", "bge", "bic-cg", "aic-cg")):
        gaps = []
        for rng, seed in ((np.random.default_rng(seed), seed) for seed in seeds):
            mixed = name.endswith("cg")
            frame = (mixed_network(case, seed, False) if mixed else gaussian_network(case, seed))[0]
            measured = list(frame.select_dtypes(float))
            frame[measured] = (frame[measured] + 3) * 10 ** rng.uniform(-3, 3, len(measured))
            orders = [
                sorted(rng.permutation(frame.columns), key=measured.__contains__) for _ in range(20)
            ]
            graphs = [
                Dag(frame, [x for x in combinations(o, 2) if rng.random() < 0.2]) for o in orders
            ]
            theirs = run_bnlearn("scores", frame, name, graphs)["score"].to_numpy()
            ours = np.array([score_of(frame, dag, name[:3], 1) for dag in graphs])
            gaps += list(np.abs(ours - theirs)[np.isfinite(theirs)])
        yield [case, name, f"{max(gaps):.1e} in {len(gaps)} graphs"]


def by_rows(cases: Sequence[Case], seeds: Sequence[int]) -> Rows:
    yield ["Case", "SHD", "Seconds: covariances and first climb", "the rest"]
    search(gaussian_network(Case(5, 2), 0)[0])
    for case in cases:
        frame, truth = gaussian_network(case, seeds[0])
        first = (run := search(frame)).trace[0][0]
        yield [case, shd(run.dag, truth), f"{first:.2f}", f"{run.seconds - first:.2f}"]


def by_islands(cases: Sequence[Case], seeds: Sequence[int]) -> Rows:
    yield ["Case", "Islands", "Workers", "Score above the truth's", "SHD", "Elapsed seconds"]
    for case in cases:
        frame, truth = gaussian_network(case, seeds[0])
        for islands, workers in (1, 1), (16, 1), (16, 2):
            run = search(frame, islands=islands, workers=workers, penalty=3, generations=8)
            gain = score_of(frame, run.dag, penalty=3) - score_of(frame, truth, penalty=3)
            yield [case, islands, workers, f"{gain:.1f}", shd(run.dag, truth), f"{run.elapsed:.1f}"]


PARTS = {
    "flop": against_flop,
    "mixed": on_mixed_tables,
    "penalty": by_penalty,
    "mixed-penalty": lambda cases, seeds: by_penalty(cases, seeds, mixed=True),
    "scores": against_bnlearns_scores,
    "rows": by_rows,
    "islands": by_islands,
}

if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}; all by default")
    arguments.add_argument("--cases", nargs="+", metavar="VARIABLES,DEGREE[,ROWS]")
    arguments.add_argument("--seeds", nargs="+", type=int, default=[1, 2, 3, 4, 5])
    given = arguments.parse_args()
    for part in given.parts or PARTS:
        chosen = [Case(*map(int, each.split(","))) for each in given.cases or CASES[part]]
        table_rows = PARTS[part](chosen, given.seeds)
        print_table(list(map(str, next(table_rows))), table_rows)
