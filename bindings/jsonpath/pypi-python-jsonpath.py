"""The Python package python-jsonpath, with its default, extended syntax."""

import json
from collections.abc import Iterable
from importlib.metadata import version
from typing import Any

import jsonpath
import plumbline

suite = plumbline.bind(
    "jsonpath",
    name="pypi-python-jsonpath",
    version=version("python-jsonpath"),
    call="jsonpath.finditer(selector, document)",
    rejects=jsonpath.JSONPathError,
)


def find(selector: str, document: Any) -> Iterable[jsonpath.JSONPathMatch]:
    # The library takes a string for JSON text.
    return jsonpath.finditer(selector, json.dumps(document) if isinstance(document, str) else document)


@suite.operation
def query(selector: str, document: Any) -> list[object]:
    return [match.obj for match in find(selector, document)]


@suite.operation
def paths(selector: str, document: Any) -> list[str]:
    return [match.path for match in find(selector, document)]
