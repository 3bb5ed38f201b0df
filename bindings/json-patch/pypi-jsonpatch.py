"""The Python package jsonpatch."""

import jsonpatch
from adapter import Message, installed_version, serve_calls
from jsonpointer import JsonPointerException

REFUSALS = (jsonpatch.JsonPatchException, JsonPointerException)


def apply(params: Message) -> object:
    return jsonpatch.apply_patch(params["document"], params["patch"])


if __name__ == "__main__":
    serve_calls(
        {"apply": apply},
        REFUSALS,
        name="pypi-jsonpatch",
        version=installed_version("jsonpatch"),
        call="jsonpatch.apply_patch(document, patch)",
    )
