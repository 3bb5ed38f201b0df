"""The Python package tomlkit, as a decoder."""

import json
from importlib.metadata import version

import plumbline
import tomlkit
from tagged_json import tag
from tomlkit.exceptions import TOMLKitError

suite = plumbline.bind(
    "toml",
    name="pypi-tomlkit",
    version=version("tomlkit"),
    call="tomlkit.parse(input.decode()).unwrap()",
    profile="1.1",
    rejects=(TOMLKitError, UnicodeDecodeError),
)


@suite.codec
def decode(data: bytes) -> str:
    return json.dumps(tag(tomlkit.parse(data.decode()).unwrap()))
