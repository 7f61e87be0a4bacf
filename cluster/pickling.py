"""Pickling code by value. Ray does so only for what a script or a notebook defines."""

import sys
from collections.abc import Set
from contextlib import ExitStack

from ray import cloudpickle


def pickle_by_value(value: object, modules: Set[str]) -> bytes:
    """What it uses of `modules` goes with it, as it is now. `pickle.loads` reads the result."""
    with ExitStack() as stack:
        for name in (modules & sys.modules.keys()) - sys.stdlib_module_names:
            cloudpickle.register_pickle_by_value(sys.modules[name])
            stack.callback(cloudpickle.unregister_pickle_by_value, sys.modules[name])
        return cloudpickle.dumps(value)
