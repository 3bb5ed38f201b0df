"""The Python package tomli-w, as an encoder."""

import json
from importlib.metadata import version

import plumbline
import tomli_w
from tagged_json import untag

suite = plumbline.bind(
    "toml",
    name="pypi-tomli-w-encoder",
    version=version("tomli-w"),
    call="tomli_w.dumps(untag(json.loads(input.decode())))",
    profile="encoder-1.1",
)


@suite.codec
def encode(data: bytes) -> str:
    return tomli_w.dumps(untag(json.loads(data)))
