"""A Plumbline adapter: one JSON request a line in, one reply a line out."""

import base64
import json
import sys

HELLO = {"protocol": 1, "name": "mine", "version": "0.1.0", "seams": ["codec"]}


class Refused(Exception):
    """Only this is a rejection. Name your library's own exception in its place below."""


def canonicalize(data: bytes) -> bytes:
    """Replace this with your call."""
    if not data.isascii():
        raise Refused("not ASCII")
    return data.upper()


def answer(data: bytes) -> dict[str, object]:
    try:
        return {"output": base64.b64encode(canonicalize(data)).decode()}
    except Refused as refusal:
        return {"rejected": str(refusal)}
    except Exception as crash:  # noqa: BLE001
        return {"crashed": repr(crash)}


for line in sys.stdin:
    request = json.loads(line)
    if request["op"] == "hello":
        reply = HELLO
    else:
        reply = {"id": request["id"], **answer(base64.b64decode(request["input"]))}
    print(json.dumps(reply), flush=True)
