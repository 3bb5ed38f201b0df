"""The Python package python-jsonpath, with its default, extended syntax."""

from collections.abc import Iterable

import jsonpath
from adapter import Message, installed_version, serve_calls, to_json

REFUSALS = (jsonpath.JSONPathError,)


def find(params: Message) -> Iterable[jsonpath.JSONPathMatch]:
    document = params["document"]
    # The library takes a string for JSON text.
    data = to_json(document) if isinstance(document, str) else document
    return jsonpath.finditer(params["selector"], data)


def query(params: Message) -> list[object]:
    return [match.obj for match in find(params)]


def paths(params: Message) -> list[str]:
    return [match.path for match in find(params)]


if __name__ == "__main__":
    serve_calls(
        {"query": query, "paths": paths},
        REFUSALS,
        name="pypi-python-jsonpath",
        version=installed_version("python-jsonpath"),
        call="jsonpath.finditer(selector, document)",
    )
