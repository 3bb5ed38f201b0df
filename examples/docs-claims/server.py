"""The API that docs/api.md describes. With the argument `drifted`, its fee has changed since."""

import json
import os
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any
from urllib.parse import parse_qsl, urlsplit

PRODUCTS = [{"id": number, "name": name, "currency": "EUR"} for number, name in enumerate(["tea", "jam", "oats"], 1)]
RESOURCES: dict[str, Any] = {f"/v1/products/{product['id']}": product for product in PRODUCTS}
RESOURCES["/v1/terms"] = {"feePpm": 30_000 if "drifted" in sys.argv else 25_000, "refundHours": 336}


def answer(target: str) -> tuple[int, Any]:
    url = urlsplit(target)
    if url.path != "/v1/products":
        return (200, RESOURCES[url.path]) if url.path in RESOURCES else (404, {"error": "not found"})
    query = dict(parse_qsl(url.query))
    limit, offset = int(query.get("limit", 20)), int(query.get("offset", 0))
    if limit < 1:
        return 400, {"error": "limit is under 1"}
    page = {"total": len(PRODUCTS), "limit": limit, "offset": offset, "hasMore": offset + limit < len(PRODUCTS)}
    return 200, {"data": PRODUCTS[offset : offset + limit], "pagination": page}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        is_known = self.headers.get("authorization") == "Bearer example-token"
        status, reply = answer(self.path) if is_known else (401, {"error": "no valid token"})
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())


HTTPServer(("127.0.0.1", int(os.environ.get("PORT", "8000"))), Handler).serve_forever()
