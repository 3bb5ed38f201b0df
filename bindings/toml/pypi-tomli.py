"""The Python package tomli, as a decoder (profile 1.1)."""

import tomli
from adapter import installed_version, serve_codec, to_json
from tagged_json import tag

REFUSALS = (tomli.TOMLDecodeError,)


def decode(document: str) -> object:
    return tag(tomli.loads(document))


if __name__ == "__main__":
    serve_codec(
        lambda document: to_json(decode(document)),
        REFUSALS,
        name="pypi-tomli",
        version=installed_version("tomli"),
        call="tomli.loads(input.decode())",
    )
