"""`python -m distbn`, the same as the `distbn` command."""

import sys
from pathlib import Path

from distbn.cli import main

# Python puts the working folder first, where a user's `cluster.py` would hide our package.
if Path(sys.path[0]) == Path.cwd():
    sys.path.append(sys.path.pop(0))
main()
