"""`learn --prove`: bound the score of every network, after the search has found a good one."""

import logging
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from queue import SimpleQueue

from cluster import interruption
from distbn.errors import InputError
from distbn.graph.dag import Dag
from distbn.jit import Flags
from distbn.proof.branch_and_cut import BranchAndCut
from distbn.registry import plugin_digests
from distbn.run.bounded import Proof
from distbn.run.checkpoint import CheckpointStore
from distbn.run.workers import MOST_THREADS
from distbn.scoring.fixed_point import in_nats
from distbn.search.exact.families import Families, ScoredSets, components, join
from distbn.search.exact.listing import TooManySets, check_listed, list_sets, weak_bound
from distbn.search.exact.size import all_sets, check_sets
from distbn.search.exact.subsets import MOST_NODES, best_choice
from distbn.search.problem import Problem
from islands.timer import halt_after

THREAD_SETS = 500_000
"""From about so many parent sets, listing them takes a second."""
SECONDS_BETWEEN_NOTICES = 10

_log = logging.getLogger("distbn")


class Prover:
    """Made before the search, whose checkpoints may replace the one that holds an earlier proof."""

    def __init__(self, problem: Problem, store: CheckpointStore) -> None:
        self._problem, self._store = problem, store
        self._earlier = self._load()

    @staticmethod
    def check(problem: Problem) -> None:
        if problem.data.has_blanks:
            raise InputError(
                "--prove cannot bound a score with blanks that EM estimates, since that is no sum "
                "over the variables. Use --missing state or drop, or leave out --prove."
            )
        check_sets(problem, "--prove")

    def prove(self, searched: Proof, seconds: float, workers: int | None) -> Proof:
        """Go on from what the search and earlier invocations have shown, and save the result."""
        proof = searched
        if earlier := self._earlier:
            proof = proof.with_network(earlier.best).with_bound(earlier.bound)
            proof = proof._replace(evaluations=earlier.evaluations)
        if not (proof.optimal or interruption.requested()):
            proof = _tighten(self._problem, proof, seconds, workers)
        self._save(proof)
        return proof

    def _load(self) -> Proof | None:
        """Another release's scores may differ, and so its bound."""
        problem, checkpoint = self._problem, next(self._store.checkpoints(), None)
        if checkpoint is None or not (saved := checkpoint.progress.get("proof")):
            return None
        dag = Dag(problem.data.names, map(tuple, saved["network"]))
        bound = None if checkpoint.identity.from_other_release else saved["bound"]
        return Proof(problem.candidate(problem.graph_of(dag)), bound, saved["evaluations"])

    def _save(self, proof: Proof) -> None:
        """Add it to the search's last checkpoint."""
        if checkpoint := next(self._store.checkpoints(), None):
            arcs = self._problem.dag_of(proof.best.graph).arcs
            saved = {"network": arcs, "bound": proof.bound, "evaluations": proof.evaluations}
            self._store.supersede({**checkpoint.progress, "proof": saved}, checkpoint.attachments)


def _tighten(problem: Problem, known: Proof, seconds: float, workers: int | None) -> Proof:
    copies = [problem, *(replace(problem) for _ in range(_threads(problem, workers) - 1))]
    before, proof = problem.budget.spent, known
    with halt_after(seconds) as halt:
        try:
            if len(listed := _list_by_node(copies, halt)) == problem.size:
                check_listed(problem, families := join(listed), known.best)
                proof = _choose(problem, families, known, halt)
            else:
                proof = known.with_bound(_bound_early(problem, listed))
            proof = proof._replace(cut_short=not proof.optimal)
        except TooManySets as error:
            _log.warning("Nothing is proved, and the search's network is kept. %s", error)
    if gain := proof.best.total - known.best.total:
        _log.info(f"The proof found a network that scores {in_nats(gain):,.4f} more.")
    evaluations = sum(each.budget.spent for each in copies) - before
    return proof._replace(evaluations=known.evaluations + evaluations)


def _threads(problem: Problem, workers: int | None) -> int:
    """A plug-in holds Python's lock, and need not be safe to run on several threads."""
    if workers == 1 or plugin_digests(problem.score) or all_sets(problem) < THREAD_SETS:
        return 1
    from joblib import cpu_count  # slow to import

    return min(cpu_count(), workers or MOST_THREADS, problem.size)


def _list_by_node(copies: Sequence[Problem], halt: Flags) -> list[ScoredSets]:
    """Until it is halted. On a thread for each copy, since a scorer has scratch arrays."""
    idle, nodes, notice = SimpleQueue[Problem](), copies[0].size, _now_and_then()
    for copy in copies:
        idle.put(copy)

    def sets_of(node: int) -> ScoredSets | None:
        problem = idle.get()
        try:
            return list_sets(problem, node, halt)
        finally:
            idle.put(problem)

    by_node: list[ScoredSets] = []
    with ThreadPoolExecutor(len(copies)) as executor:
        try:
            for sets in executor.map(sets_of, range(nodes)):
                if sets is None:
                    break
                by_node.append(sets)
                notice(f"Proving: listed the parent sets of {len(by_node)} of {nodes} variables.")
        except BaseException:
            halt[0] = True  # or else the executor would wait for the other threads
            raise
    return by_node


def _bound_early(problem: Problem, listed: Sequence[ScoredSets]) -> int | None:
    """A plug-in's own bound is not trusted before `check_listed` has tried it."""
    _log.warning(
        f"The proof ended after it had listed the parent sets of {len(listed):,} of "
        f"{problem.size:,} variables. For a close bound, give more time or a lower --max-parents."
    )
    return None if plugin_digests(problem.score) else weak_bound(problem, listed)


def _choose(problem: Problem, families: Families, proof: Proof, halt: Flags) -> Proof:
    """Where dynamic programming fits, it takes seconds, however hard the integer program is."""
    if max(map(len, components(families.arcs()))) <= MOST_NODES:
        if (chosen := best_choice(families, halt)) is None:
            return proof.with_bound(families.highest)
        best = families.network(chosen, problem.width)
        return proof.with_network(best).with_bound(best.total)
    solver, notice = BranchAndCut(families, proof.best.total, halt), _now_and_then()
    while not (solver.finished or halt[0]):
        solver.step()
        bound, gap = in_nats(solver.bound), in_nats(solver.bound - solver.score)
        notice(f"Proving: no network scores above {bound:,.1f}, a gap of {gap:,.1f}.")
    if solver.chosen is not None:
        proof = proof.with_network(families.network(solver.chosen, problem.width))
    return proof.with_bound(solver.bound)


def _now_and_then() -> Callable[[str], None]:
    due = time.monotonic() + SECONDS_BETWEEN_NOTICES

    def notice(text: str) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + SECONDS_BETWEEN_NOTICES
            _log.info("%s", text)

    return notice
