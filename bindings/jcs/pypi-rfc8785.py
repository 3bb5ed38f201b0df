"""The Python package rfc8785, behind json.loads and a strict UTF-8 decoder."""

import json
from importlib.metadata import version

import plumbline
import rfc8785

suite = plumbline.bind(
    "jcs",
    name="pypi-rfc8785",
    version=version("rfc8785"),
    call="rfc8785.dumps(json.loads(input.decode(), parse_int=float))",
    rejects=ValueError,
    capabilities=["strict-syntax", "deep-nesting"],
    lacks={"refuses-duplicates": "json.loads keeps the last duplicate, so the library never sees two"},
)


@suite.codec
def canonicalize(data: bytes) -> object:
    # RFC 8785 reads every number as a double; Python would keep integers exact.
    return rfc8785.dumps(json.loads(data.decode(), parse_int=float))
