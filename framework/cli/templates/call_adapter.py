"""A Plumbline adapter: one JSON request a line in, one reply a line out."""

import json
import sys
from typing import Any


class Refused(Exception):
    """Only this is a rejection. Name your library's own exception in its place below."""


def on_example(params: Any) -> Any:
    raise NotImplementedError("put your call here")


OPERATIONS = {"example": on_example}
HELLO = {"protocol": 1, "name": "mine", "version": "0.1.0", "seams": ["call"], "operations": list(OPERATIONS)}


def answer(request: Any) -> dict[str, object]:
    # If operations keep state, start it anew when the request has "fresh".
    try:
        result = OPERATIONS[request["operation"]](request["params"])
        json.dumps(result, allow_nan=False)  # A result that JSON cannot say is a crash.
        return {"result": result}
    except Refused as refusal:
        # Add "code" if the suite has error codes.
        return {"rejected": str(refusal)}
    except Exception as crash:  # noqa: BLE001
        return {"crashed": repr(crash)}


for line in sys.stdin.buffer:
    request = json.loads(line)
    print(json.dumps(HELLO if request["op"] == "hello" else {"id": request["id"], **answer(request)}), flush=True)
