"""The Python package tomlkit, as an encoder (profile encoder-1.1)."""

import json

import tomlkit
from adapter import installed_version, serve_codec
from tagged_json import untag


def encode(tagged: str) -> str:
    return tomlkit.dumps(untag(json.loads(tagged)))


if __name__ == "__main__":
    serve_codec(
        encode,
        name="pypi-tomlkit-encoder",
        version=installed_version("tomlkit"),
        call="tomlkit.dumps(untag(json.loads(input.decode())))",
    )
