"""The Python package jcs, behind json.loads and a strict UTF-8 decoder."""

import json
from importlib.metadata import version

import jcs
import plumbline

suite = plumbline.bind(
    "jcs",
    name="pypi-jcs",
    version=version("jcs"),
    call="jcs.canonicalize(json.loads(input.decode(), parse_int=float))",
    rejects=ValueError,
    capabilities=["strict-syntax", "deep-nesting"],
    lacks={"refuses-duplicates": "json.loads keeps the last duplicate, so the library never sees two"},
)


@suite.codec
def canonicalize(data: bytes) -> object:
    # RFC 8785 reads every number as a double; Python would keep integers exact.
    return jcs.canonicalize(json.loads(data.decode(), parse_int=float))
