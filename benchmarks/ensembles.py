"""Ensembles: what a second worker gains, and the driver's memory."""

import resource
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import distbn
from benchmarks.support import parser, print_table
from cluster.opening import open_pool

Row = list[object]


def workers(seconds: float = 70, rounds: int = 3) -> Iterator[Row]:
    """A job that takes one worker about `seconds` by the wall clock. Ray is started beforehand."""
    frame = distbn.load("alarm").sample(1000)

    def timed(count: int, resamples: int) -> tuple[float, distbn.Result]:
        start = time.perf_counter()
        result = distbn.learn_ensemble(
            frame, algorithm="order-ga", resamples=resamples, workers=count
        )
        return time.perf_counter() - start, result

    timed(1, 1)  # loads the kernels
    resamples = round(100 * seconds / timed(1, 100)[0])
    with open_pool(2):
        timed(2, 20)  # both workers load the kernels
        for _ in range(rounds):
            (alone, expected), (together, result) = timed(1, resamples), timed(2, resamples)
            assert result.strengths.equals(expected.strengths)
            yield [resamples, f"{alone:.1f}", f"{together:.1f}", f"{alone / together:.2f}"]


def peak_megabytes(network: str, resamples: int, count: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        options = {"algorithm": "order-ga", "generations": 1, "workers": count, "out": folder}
        distbn.learn_ensemble(distbn.load(network).sample(200), resamples=resamples, **options)
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def memory(count: int) -> Iterator[Row]:
    """The driver's peak, each time in a new process, with the run's folder written."""
    for resamples in (100, 10_000):
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
            peak = fresh.submit(peak_megabytes, "alarm", resamples, count).result()
        yield [f"{resamples:,}", count, f"{peak:.0f}"]


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("table", choices=["workers", "memory"])
    arguments.add_argument("--workers", type=int, default=2, help="for the table of memory")
    given = arguments.parse_args()
    tables = {
        "workers": ("Resamples,Seconds of one worker,Of two,Speed-up", workers()),
        "memory": ("Resamples,Workers,Driver's peak in MB", memory(given.workers)),
    }
    header, table = tables[given.table]
    print_table(header.split(","), table)
