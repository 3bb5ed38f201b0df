"""The Python package jsonpatch."""

from importlib.metadata import version
from typing import Any

import jsonpatch
import plumbline
from jsonpointer import JsonPointerException

suite = plumbline.bind(
    "json-patch",
    name="pypi-jsonpatch",
    version=version("jsonpatch"),
    call="jsonpatch.apply_patch(document, patch)",
    rejects=(jsonpatch.JsonPatchException, JsonPointerException),
)


@suite.operation
def apply(document: Any, patch: Any) -> object:
    return jsonpatch.apply_patch(document, patch)
