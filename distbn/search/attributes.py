"""A plug-in's attributes as named arrays, so that a checkpoint holds them without a pickle."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from distbn.errors import InputError

_CONTAINERS = {"list": list, "tuple": tuple, "dict": dict}


def save_attributes(values: Mapping[str, Any], prefix: str, owner: str) -> dict[str, NDArray[Any]]:
    """One array holds JSON, in which each NumPy value is replaced by the name of its own array."""
    arrays: dict[str, NDArray[Any]] = {}

    def encode(value: Any, attribute: str) -> Any:
        kind = type(value).__name__
        if isinstance(value, np.ndarray | np.generic) and not value.dtype.hasobject:
            arrays[name := f"{prefix}.attributes.{len(arrays)}"] = np.array(value)
            return ["array" if isinstance(value, np.ndarray) else "scalar", name]
        if type(value) in _CONTAINERS.values():
            parts = value.items() if kind == "dict" else value
            return [kind, [encode(part, attribute) for part in parts]]
        if value is None or type(value) in (bool, int, float, str):
            return value
        raise InputError(
            f"A checkpoint cannot hold the {kind} in {owner}'s self.{attribute}. Keep its state in "
            "NumPy arrays, numbers, text, lists, tuples and dicts."
        )

    text = json.dumps({attribute: encode(value, attribute) for attribute, value in values.items()})
    return arrays | {f"{prefix}.attributes": np.frombuffer(text.encode(), np.uint8)}


def restore_attributes(saved: Mapping[str, NDArray[Any]], prefix: str) -> dict[str, Any]:
    def decode(value: Any) -> Any:
        if not isinstance(value, list):
            return value
        kind, content = value
        if kind in _CONTAINERS:
            return _CONTAINERS[kind](map(decode, content))
        return saved[content].copy() if kind == "array" else saved[content][()]

    encoded = json.loads(saved[f"{prefix}.attributes"].tobytes())
    return {attribute: decode(value) for attribute, value in encoded.items()}
