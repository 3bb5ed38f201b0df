"""Python's own tomllib, as a decoder (profile 1.0)."""

import tomllib

from adapter import PYTHON_VERSION, serve_codec, to_json
from tagged_json import tag

REFUSALS = (tomllib.TOMLDecodeError,)


def decode(document: str) -> object:
    return tag(tomllib.loads(document))


if __name__ == "__main__":
    serve_codec(
        lambda document: to_json(decode(document)),
        REFUSALS,
        name="python-tomllib",
        version=PYTHON_VERSION,
        call="tomllib.loads(input.decode())",
    )
