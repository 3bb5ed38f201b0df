"""The serving loop of the Python adapters. See docs/adapter-protocol.md."""

import json
import os
import sys
from binascii import a2b_base64, b2a_base64
from collections.abc import Callable, Mapping
from typing import Any

Message = dict[str, Any]
Refusals = tuple[type[Exception], ...]

PYTHON_VERSION = sys.version.split()[0]
to_json = json.JSONEncoder(allow_nan=False, separators=(",", ":")).encode


def installed_version(package: str) -> str:
    """What importlib.metadata would say, which takes longer to import than most of the libraries."""
    prefix, suffix = package.replace("-", "_") + "-", ".dist-info"
    for folder in filter(os.path.isdir, reversed(sys.path)):
        for entry in os.listdir(folder):
            if entry.startswith(prefix) and entry.endswith(suffix):
                return entry.removeprefix(prefix).removesuffix(suffix)
    raise LookupError(f"{package} is not installed; run `sh bindings/install.sh`")


def serve_codec(convert: Callable[[str], str], refusals: Refusals = (), **hello: object) -> None:
    """Serves a function from text to text. A byte order mark is kept, and input that is not UTF-8 is rejected."""

    def answer(request: Message) -> Message:
        try:
            text = a2b_base64(request["input"]).decode()
        except UnicodeDecodeError as error:
            return {"rejected": _describe(error)}
        return {"output": b2a_base64(convert(text).encode(), newline=False).decode()}

    _serve({**hello, "seams": ["codec"]}, answer, refusals)


def serve_calls(
    operations: Mapping[str, Callable[[Message], object]],
    refusals: Refusals = (),
    on_hello: Callable[[Message], None] | None = None,
    **hello: object,
) -> None:
    """Serves functions from `params` to a result."""

    def answer(request: Message) -> Message:
        operation = operations.get(request["operation"])
        if operation is None:
            return {"error": f"unknown operation {request['operation']}"}
        return {"result": operation(request["params"])}

    _serve({**hello, "seams": ["call"], "operations": list(operations)}, answer, refusals, on_hello)


def _serve(
    hello: Message,
    answer: Callable[[Message], Message],
    refusals: Refusals,
    on_hello: Callable[[Message], None] | None = None,
) -> None:
    for line in sys.stdin.buffer:
        request = json.loads(line)
        if request["op"] == "hello":
            if on_hello:
                on_hello(request)
            reply = to_json({"protocol": 1, "runtime": f"python {PYTHON_VERSION}", **hello})
        else:
            reply = _reply(request, answer, refusals)
        # One write a reply: were replies held back, a hang or a death would seem to be an earlier case's.
        sys.stdout.buffer.write(reply.encode() + b"\n")
        sys.stdout.buffer.flush()


def _reply(request: Message, answer: Callable[[Message], Message], refusals: Refusals) -> str:
    try:
        return to_json({"id": request["id"], **answer(request)})
    except refusals as refusal:
        return to_json({"id": request["id"], "rejected": _describe(refusal)})
    except Exception as error:  # noqa: BLE001 - whatever the library throws is its crash
        return to_json({"id": request["id"], "crashed": _describe(error)})


def _describe(error: Exception) -> str:
    # A message may quote half a surrogate pair, which a strict JSON reader would refuse.
    return f"{type(error).__name__}: {error}".encode(errors="backslashreplace").decode()
