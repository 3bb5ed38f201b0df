"""The Python package std-uritemplate."""

from importlib.metadata import version
from typing import Any

import plumbline
from stduritemplate import StdUriTemplate

suite = plumbline.bind(
    "uri-template",
    name="pypi-std-uritemplate",
    version=version("std-uritemplate"),
    call="StdUriTemplate.expand(template, variables)",
    rejects=ValueError,
)


@suite.operation
def expand(template: str, variables: dict[str, Any]) -> object:
    return StdUriTemplate.expand(template, variables)
