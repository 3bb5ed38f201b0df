"""A correct server, on the port that PORT gives. With an argument, it is that mutant."""

import json
import os
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer

FAULT = sys.argv[1] if len(sys.argv) > 1 else ""
notes: dict[str, object] = {}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        note, number = json.loads(self.rfile.read(int(self.headers["content-length"]))), len(notes)
        notes[f"/notes/{number}"] = {} if FAULT == "drops-the-text" else note
        self.reply(201, {"id": number})

    def do_GET(self) -> None:
        self.reply(200 if self.path in notes or FAULT == "always-200" else 404, notes.get(self.path, {}))

    def reply(self, status: int, body: object) -> None:
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())


HTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
