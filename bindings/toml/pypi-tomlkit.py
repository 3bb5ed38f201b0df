"""The Python package tomlkit, as a decoder (profile 1.1)."""

import tomlkit
from adapter import installed_version, serve_codec, to_json
from tagged_json import tag
from tomlkit.exceptions import TOMLKitError

REFUSALS = (TOMLKitError,)


def decode(document: str) -> object:
    return tag(tomlkit.parse(document).unwrap())


if __name__ == "__main__":
    serve_codec(
        lambda document: to_json(decode(document)),
        REFUSALS,
        name="pypi-tomlkit",
        version=installed_version("tomlkit"),
        call="tomlkit.parse(input.decode()).unwrap()",
    )
