"""The Python package jsonpath-rfc9535."""

from importlib.metadata import version
from typing import Any

import jsonpath_rfc9535
import plumbline

suite = plumbline.bind(
    "jsonpath",
    name="pypi-jsonpath-rfc9535",
    version=version("jsonpath-rfc9535"),
    call="jsonpath_rfc9535.find(selector, document)",
    rejects=jsonpath_rfc9535.JSONPathError,
)


@suite.operation
def query(selector: str, document: Any) -> list[object]:
    return jsonpath_rfc9535.find(selector, document).values()


@suite.operation
def paths(selector: str, document: Any) -> list[str]:
    return jsonpath_rfc9535.find(selector, document).paths()
