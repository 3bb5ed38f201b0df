"""The Python package tomlkit, as an encoder."""

import json
from importlib.metadata import version

import plumbline
import tomlkit
from tagged_json import untag

suite = plumbline.bind(
    "toml",
    name="pypi-tomlkit-encoder",
    version=version("tomlkit"),
    call="tomlkit.dumps(untag(json.loads(input.decode())))",
    profile="encoder-1.1",
)


@suite.codec
def encode(data: bytes) -> str:
    return tomlkit.dumps(untag(json.loads(data)))
