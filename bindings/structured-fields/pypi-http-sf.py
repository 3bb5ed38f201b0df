"""The Python package http-sf."""

from importlib.metadata import version

import http_sf
import plumbline
from structured_fields import exact_value, field_text
from structured_json import from_json, to_json

suite = plumbline.bind(
    "structured-fields",
    name="pypi-http-sf",
    version=version("http-sf"),
    call="http_sf.parse(field, tltype=type) and http_sf.ser(value)",
    # The parser's StructuredFieldError is one, and the serializer raises plain ones.
    rejects=ValueError,
)


@suite.operation
def parse(type: str, lines: list[str]) -> object:
    return to_json(http_sf.parse(", ".join(lines).encode(), tltype=type))


@suite.operation
def serialize(type: str, value: object) -> str:
    return field_text(http_sf.ser, from_json(type, exact_value()))
