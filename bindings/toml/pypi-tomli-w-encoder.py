"""The Python package tomli-w, as an encoder (profile encoder-1.1)."""

import json

import tomli_w
from adapter import installed_version, serve_codec
from tagged_json import untag


def encode(tagged: str) -> str:
    return tomli_w.dumps(untag(json.loads(tagged)))


if __name__ == "__main__":
    serve_codec(
        encode,
        name="pypi-tomli-w-encoder",
        version=installed_version("tomli-w"),
        call="tomli_w.dumps(untag(json.loads(input.decode())))",
    )
