"""The Python package uritemplate. It has no error of its own, and refuses a bad prefix with the ValueError of int()."""

from importlib.metadata import version
from typing import Any

import plumbline
from uritemplate import URITemplate

suite = plumbline.bind(
    "uri-template",
    name="pypi-uritemplate",
    version=version("uritemplate"),
    call="URITemplate(template).expand(variables)",
    rejects=ValueError,
)


@suite.operation
def expand(template: str, variables: dict[str, Any]) -> object:
    return URITemplate(template).expand(variables)
