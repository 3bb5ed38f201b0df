"""The Python package rfc8785, behind json.loads and a strict UTF-8 decoder."""

import base64
import json
import platform
import sys
from importlib.metadata import version

import rfc8785

HELLO = {
    "protocol": 1,
    "name": "pypi-rfc8785",
    "version": version("rfc8785"),
    "runtime": f"python {platform.python_version()}",
    "call": "rfc8785.dumps(json.loads(input.decode(), parse_int=float))",
    "seams": ["codec"],
    "capabilities": ["strict-syntax", "deep-nesting"],
    "lacks": {"refuses-duplicates": "json.loads keeps the last duplicate, so the library never sees two"},
}


def answer(data: bytes) -> dict[str, object]:
    try:
        # RFC 8785 reads every number as a double; Python would keep integers exact.
        output = rfc8785.dumps(json.loads(data.decode(), parse_int=float))
    except ValueError as refusal:
        return {"rejected": str(refusal)}
    return {"output": base64.b64encode(output).decode()}


for line in sys.stdin:
    request = json.loads(line)
    if request["op"] == "hello":
        reply = HELLO
    else:
        reply = {"id": request["id"], **answer(base64.b64decode(request["input"]))}
    print(json.dumps(reply), flush=True)
