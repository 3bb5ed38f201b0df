"""The Python package jsonpath-rfc9535."""

import jsonpath_rfc9535
from adapter import Message, installed_version, serve_calls

REFUSALS = (jsonpath_rfc9535.JSONPathError,)


def query(params: Message) -> list[object]:
    return jsonpath_rfc9535.find(params["selector"], params["document"]).values()


def paths(params: Message) -> list[str]:
    return jsonpath_rfc9535.find(params["selector"], params["document"]).paths()


if __name__ == "__main__":
    serve_calls(
        {"query": query, "paths": paths},
        REFUSALS,
        name="pypi-jsonpath-rfc9535",
        version=installed_version("jsonpath-rfc9535"),
        call="jsonpath_rfc9535.find(selector, document)",
    )
