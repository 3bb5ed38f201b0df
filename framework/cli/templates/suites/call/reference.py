"""A correct implementation, as an adapter. With an argument, it is that mutant or variant."""

import json
import sys
from typing import Any

CHANGE = sys.argv[1] if len(sys.argv) > 1 else ""
store: dict[object, object] = {}


def put(params: Any) -> object:
    key = 0 if CHANGE == "keeps-the-last" else f"k{len(store)}" if CHANGE == "text-keys" else len(store)
    store[key] = params["value"]
    return {"key": key}


def get(params: Any) -> object:
    return store.get(params["key"]) if CHANGE == "null-if-absent" else store[params["key"]]


for line in sys.stdin.buffer:
    request = json.loads(line)
    reply: dict[str, object] = {"protocol": 1, "name": "reference", "version": "1", "seams": ["call"]}
    if request["op"] == "call":
        if request.get("fresh"):
            store.clear()
        try:
            reply = {"id": request["id"], "result": {"put": put, "get": get}[request["operation"]](request["params"])}
        except KeyError:
            reply = {"id": request["id"], "rejected": "no such key"}
    print(json.dumps(reply), flush=True)
