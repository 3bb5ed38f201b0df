"""Python's own tomllib, as a decoder."""

import json
import platform
import tomllib

import plumbline
from tagged_json import tag

suite = plumbline.bind(
    "toml",
    name="python-tomllib",
    version=platform.python_version(),
    call="tomllib.loads(input.decode())",
    profile="1.0",
    rejects=(tomllib.TOMLDecodeError, UnicodeDecodeError),
)


@suite.codec
def decode(data: bytes) -> str:
    return json.dumps(tag(tomllib.loads(data.decode())))
