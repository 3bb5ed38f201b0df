"""A Plumbline adapter: one JSON request a line in, one reply a line out."""

import base64
import json
import sys

HELLO = {"protocol": 1, "name": "mine", "version": "0.1.0", "seams": ["codec"]}


def canonicalize(data: bytes) -> bytes:
    """Replace this with your call."""
    return data.decode("ascii").upper().encode("ascii")


def answer(data: bytes) -> dict[str, object]:
    # Catch only what your library raises to refuse input: anything else is a crash.
    try:
        return {"output": base64.b64encode(canonicalize(data)).decode()}
    except ValueError as refusal:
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
