"""What follows a search: the cost of report.html, in CPU seconds."""

import subprocess
import sys
from collections.abc import Iterator

import distbn
from benchmarks.support import parser, print_table

# In a process of its own, so that the page pays for its imports and templates as in a real run.
FIRST_REPORT = """
import sys, time, distbn
result = distbn.learn(distbn.load(sys.argv[1]).sample(5000), generations=3, islands=2, workers=1)
start = time.process_time()
page = result._report()
print(time.process_time() - start, len(page.encode()))
"""


def reports() -> Iterator[list[object]]:
    for name in ("alarm", "andes", "link"):
        done = subprocess.run(
            [sys.executable, "-c", FIRST_REPORT, name], stdout=subprocess.PIPE, check=True
        )
        seconds, size = map(float, done.stdout.split())
        yield [name, len(distbn.load(name).variables), f"{seconds:.2f}", f"{size / 1000:,.0f}"]


if __name__ == "__main__":
    parser(__doc__).parse_args()
    print_table(["Network", "Variables", "Seconds", "kB"], reports())
