"""What the suites' plain scripts share."""

import json
import os
from collections.abc import Callable, Iterator
from typing import Any

# Each case is its id, and a function that runs it and says whether it passed.
Cases = Iterator[tuple[str, Callable[[], bool]]]


def read_bytes(*path: str) -> bytes:
    with open(os.path.join(*path), "rb") as file:
        return file.read()


def read_json(*path: str) -> Any:
    return json.loads(read_bytes(*path))


def same_json(left: object, right: object) -> bool:
    """Like ==, but true is not 1."""
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all(same_json(left[key], right[key]) for key in left)
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and all(map(same_json, left, right))
    return left == right and isinstance(left, bool) == isinstance(right, bool)
