"""JSON that says a value exactly, or not at all."""

from __future__ import annotations

import json
import math
from decimal import Decimal
from json.encoder import encode_basestring_ascii as quoted
from typing import Any


class Inexact(Exception):
    """A function gave what cannot be sent as it is."""


def loads(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        # `int` refuses a text of thousands of digits.
        return json.loads(text, parse_int=lambda digits: int(Decimal(digits)))


def dumps(value: object, place: str = "") -> str:
    if isinstance(value, str):
        return quoted(value)
    if value is None:
        return "null"
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int):
        return str(Decimal(value))
    if isinstance(value, float) and math.isfinite(value):
        return float.__repr__(value)
    if isinstance(value, Decimal) and value.is_finite():
        return str(value)
    if isinstance(value, list):
        return "[" + ",".join([dumps(item, f"{place}/{at}") for at, item in enumerate(value)]) + "]"
    if isinstance(value, dict):
        return "{" + ",".join([_member(key, member, place) for key, member in value.items()]) + "}"
    what = repr(value) if isinstance(value, (float, Decimal)) else f"a value of the type {type(value).__name__}"
    raise _inexact(what, place)


def _member(key: object, value: object, place: str) -> str:
    if not isinstance(key, str):
        raise _inexact(f"the key {key!r}", place)
    segment = key.replace("~", "~0").replace("/", "~1")
    return quoted(key) + ":" + dumps(value, f"{place}/{segment}")


def _inexact(what: str, place: str) -> Inexact:
    where = f"`{place}`" if place else "the top"
    return Inexact(f"the result has {what} at {where}, which JSON cannot say exactly")
