"""The script that `ray submit` runs on a cluster's head. It takes the arguments of `distbn`.

    ray submit cluster/hosts.yaml cluster/submit.py -- learn data.csv --out run

Only this file is copied there. The launcher file installs the package.
"""

import sys
from pathlib import Path

SEARCHES = (["learn"], ["ensemble"], ["pareto"], ["campaign", "run"])


def on_this_cluster(arguments: list[str]) -> list[str]:
    """An `--address` of the user's own comes later, and so wins."""
    for command in SEARCHES:
        if arguments[: len(command)] == command:
            return [*command, "--address", "auto", *arguments[len(command) :]]
    return arguments


if __name__ == "__main__":
    # The script lands in the home folder, where a `cluster.py` would hide our package.
    sys.path[:] = [each for each in sys.path if each != str(Path(__file__).resolve().parent)]
    sys.argv[1:] = on_this_cluster(sys.argv[1:])

    from distbn.cli import main

    main()
