"""The Python package http_sfv, with its own conversions to and from the tests' JSON form."""

import json
from importlib.metadata import version
from typing import Any

import plumbline
from http_sfv import structures
from structured_fields import exact_value, field_text

suite = plumbline.bind(
    "structured-fields",
    name="pypi-http-sfv",
    version=version("http_sfv"),
    call="structures[type]().parse(field) and str(structure), with to_json() and from_json(value)",
    rejects=ValueError,
)


@suite.operation
def parse(type: str, lines: list[str]) -> object:
    structure: Any = structures[type]()
    structure.parse(", ".join(lines).encode())
    # This turns the library's tuples into arrays.
    return json.loads(json.dumps(structure.to_json()))


@suite.operation
def serialize(type: str, value: object) -> str:
    structure: Any = structures[type]()
    structure.from_json(exact_value())
    return field_text(str, structure)
