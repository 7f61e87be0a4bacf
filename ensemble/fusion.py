"""Fuse the members' graphs into one DAG."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal, NamedTuple

from ensemble.graphs import Arc, Rules, reverse
from ensemble.members import Member
from ensemble.repair import Builder, orient
from ensemble.tally import Support, Tally
from ensemble.threshold import estimate_threshold
from ensemble.weighting import WEIGHTINGS

MAJORITY = 0.5

Threshold = float | Literal["auto"]
Vote = Callable[[Tally, Arc], bool]


class Consensus(NamedTuple):
    arcs: Sequence[Arc]
    strengths: Sequence[Support]  # strongest first; a pair with an arc points as the arc does
    threshold: float
    dropped: Sequence[Arc]  # above the threshold, but would close a cycle or break a rule
    turned: Sequence[Arc]  # in `arcs`, though the vote is for the other direction


@dataclass(frozen=True)
class Fusion:
    method: str
    weights: str
    threshold: Threshold
    repeats: int
    rules: Rules

    def fuse(self, members: Iterable[Member]) -> Consensus:
        """`members` may be in any order. They are read twice, and none of them is kept."""
        fused = [self._decide(tally, self.threshold) for tally in self._tallies(members)]
        if self.repeats == 1:
            return fused[0]
        tally = self._new_tally()
        for consensus in fused:
            tally.add(self.rules.classify(consensus.arcs), 1)
        return self._decide(tally, MAJORITY)

    def _new_tally(self) -> Tally:
        return Tally(over_classes=self.method != "paper")

    def _tallies(self, members: Iterable[Member]) -> Iterable[Tally]:
        """One for each repeat."""
        scores = defaultdict(list)
        for member in members:
            scores[member.id.repeat].append(member.result.score)
        weigh = {repeat: WEIGHTINGS[self.weights](some) for repeat, some in scores.items()}
        tallies = {repeat: self._new_tally() for repeat in scores}
        for member_id, result, *_ in members:
            tallies[member_id.repeat].add(result.graph, weigh[member_id.repeat](result.score))
        return tallies.values()

    def _decide(self, tally: Tally, threshold: Threshold) -> Consensus:
        return decide(tally, self.method, threshold, self.rules)


def decide(tally: Tally, method: str, threshold: Threshold, rules: Rules) -> Consensus:
    measure, build, has_the_vote = METHODS[method]
    measured = measure(tally)
    cut = estimate_threshold(measured.values()) if threshold == "auto" else threshold
    # Nothing is above a threshold of 1, so there it stands for a unanimous vote.
    passed = [arc for arc, share in measured.items() if share > cut or share == 1]
    passed.sort(key=lambda arc: (-measured[arc], sorted(rules.rank[node] for node in arc)))
    arcs = build(passed, tally, rules)
    kept = set(arcs)
    strengths = [
        tally.support(reverse(pair.arc)) if reverse(pair.arc) in kept else pair
        for pair in tally.pairs()
    ]
    return Consensus(
        arcs=arcs,
        strengths=sorted(strengths, key=lambda pair: (-pair.strength, pair.arc)),
        threshold=cut,
        dropped=[arc for arc in passed if kept.isdisjoint((arc, reverse(arc)))],
        turned=[arc for arc in arcs if has_the_vote(tally, reverse(arc))],
    )


def _pair_strengths(tally: Tally) -> dict[Arc, float]:
    return {pair.arc: pair.strength for pair in tally.pairs()}


def _leads(tally: Tally, arc: Arc) -> bool:
    return tally.lead(arc) > 0


def _directed_first(
    has_the_vote: Vote, passed: Sequence[Arc], tally: Tally, rules: Rules
) -> list[Arc]:
    """Clear directions go in first, so that a cycle is broken by turning the least clear.

    The other pairs are directed so as to leave their direction open in the result's class too.
    """
    builder = Builder(rules)

    def place(arcs: Iterable[Arc]) -> None:
        for arc in arcs:
            if not builder.add(arc):
                builder.add(reverse(arc))

    edges = [arc for arc in passed if not has_the_vote(tally, arc)]
    place(sorted(filter(partial(has_the_vote, tally), passed), key=tally.lead, reverse=True))
    directed = set(orient(edges, builder.arcs, rules, tally.lead))
    place(arc if arc in directed else reverse(arc) for arc in edges)
    return builder.arcs


def _arc_shares(tally: Tally) -> dict[Arc, float]:
    arcs = [arc for pair in tally.pairs() for arc in (pair.arc, reverse(pair.arc))]
    return {arc: tally.share(arc) for arc in arcs}


def _heaviest_first(passed: Sequence[Arc], tally: Tally, rules: Rules) -> list[Arc]:
    """The lightest arc of a cycle, or into a node with too many parents, is the one left out."""
    builder = Builder(rules)
    for arc in sorted(passed, key=lambda arc: (-tally.share(arc), rules.rank[arc[0]])):
        builder.add(arc)
    return builder.arcs


class Method(NamedTuple):
    measure: Callable[[Tally], dict[Arc, float]]  # what is compared with the threshold
    build: Callable[[Sequence[Arc], Tally, Rules], list[Arc]]
    has_the_vote: Vote  # whether a direction has won


METHODS = {
    "class": Method(
        _pair_strengths, partial(_directed_first, Tally.is_directed), Tally.is_directed
    ),
    "majority": Method(_pair_strengths, partial(_directed_first, _leads), _leads),
    "paper": Method(_arc_shares, _heaviest_first, _leads),
}
