"""What a score in plain Python costs: BIC as a plug-in, beside the built-in BIC, on one core."""

import math
from collections.abc import Iterator
from pathlib import Path

from scipy.special import xlogy

import distbn
from benchmarks.support import parser, print_table, reference_table
from distbn.extend import Score


class PlainBic(Score):
    def local_score(self, child, parents):
        counts = self.counts(child, parents)
        likelihood = xlogy(counts, counts / counts.sum(axis=1, keepdims=True)).sum()
        return likelihood - self.penalty(child, parents)

    def penalty(self, child, parents):
        return self.configurations(parents) * (self.states[child] - 1) * math.log(self.rows) / 2


class BoundedBic(PlainBic):
    def upper_bound(self, child, parents):
        return -self.penalty(child, parents)


def rows(folder: Path | None, tables: list[str]) -> Iterator[list[str]]:
    for name in tables:
        frame = reference_table(folder, name)
        for algorithm in ("tabu", "order-ga"):
            built_in, *plugins = (
                distbn.learn(frame, algorithm=algorithm, score=score, workers=1)
                for score in ("bic", BoundedBic, PlainBic)
            )
            ratios = (f"{each.seconds / built_in.seconds:.0f}" for each in plugins)
            gap = max(abs(each.score - built_in.score) for each in plugins)
            yield [name, algorithm, f"{built_in.seconds:.2g}", *ratios, f"{gap:.1f}"]


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--tables", nargs="+", default=["insurance", "alarm"])
    options = arguments.parse_args()
    header = ["Table", "Algorithm", "Built-in, s", "Times as long", "Without a bound", "BIC apart"]
    print_table(header, rows(options.data_dir, options.tables))
