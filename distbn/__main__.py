"""`python -m distbn`, the same as the `distbn` command."""

import sys
from pathlib import Path

# Python puts the working folder first, where a user's `cluster.py` would hide our package.
# In a checkout it stays first, so that all four packages come from there.
if Path(sys.path[0]) == Path.cwd() != Path(__file__).parents[1]:
    sys.path.append(sys.path.pop(0))

from distbn.cli import main  # only now, since it imports `islands`

main()
