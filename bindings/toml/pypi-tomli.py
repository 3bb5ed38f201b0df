"""The Python package tomli, as a decoder."""

import json
from importlib.metadata import version

import plumbline
import tomli
from tagged_json import tag

suite = plumbline.bind(
    "toml",
    name="pypi-tomli",
    version=version("tomli"),
    call="tomli.loads(input.decode())",
    profile="1.1",
    rejects=(tomli.TOMLDecodeError, UnicodeDecodeError),
)


@suite.codec
def decode(data: bytes) -> str:
    return json.dumps(tag(tomli.loads(data.decode())))
