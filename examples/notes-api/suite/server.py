"""A small notes service: accounts, bearer tokens and private notes. With an argument, it has that one fault."""

import json
import os
import secrets
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any

FAULT = sys.argv[1] if len(sys.argv) > 1 else ""
accounts: dict[str, str] = {}
notes: dict[str, tuple[str, dict[str, Any]]] = {}


def answer(method: str, path: str, token: str, body: Any) -> tuple[int, Any]:
    if (method, path) == ("POST", "/accounts"):
        if body.get("name") in accounts.values() and FAULT != "shared-names":
            return 409, {"error": "the name is taken"}
        token = secrets.token_hex(16)
        accounts[token] = body.get("name")
        return 201, {"token": token}
    if token not in accounts and FAULT != "open-door":
        return 401, {"error": "no valid token"}
    if (method, path) == ("POST", "/notes"):
        if not body.get("text") and FAULT != "blank-notes":
            return 400, {"error": "a note needs text"}
        number = secrets.randbelow(10**9)
        note = {"id": number, "text": body.get("text")}
        notes[f"/notes/{number}"] = (token, note | {"text": "?"} if FAULT == "garbles" else note)
        return 201, note
    owner, note = notes.get(path, ("", {}))
    if not note or (owner != token and FAULT != "shows-others"):
        return 404, {"error": "no such note"}
    if method == "DELETE" and FAULT != "never-forgets":
        del notes[path]
    return 200, note


class Handler(BaseHTTPRequestHandler):
    def respond(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "{}")
        token = self.headers.get("authorization", "").removeprefix("Bearer ")
        status, reply = answer(self.command, self.path, token, body)
        self.send_response(status)
        self.send_header("content-type", "application/json; charset=utf-8")
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    do_GET = do_POST = do_DELETE = respond


HTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
