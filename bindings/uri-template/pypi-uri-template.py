"""The Python package uri-template."""

from importlib.metadata import version
from typing import Any

import plumbline
from uri_template import (
    ExpansionFailedError,
    ExpansionInvalidError,
    ExpansionReservedError,
    URITemplate,
    VariableInvalidError,
)

suite = plumbline.bind(
    "uri-template",
    name="pypi-uri-template",
    version=version("uri-template"),
    call="URITemplate(template).expand(**variables)",
    rejects=(ExpansionFailedError, ExpansionInvalidError, ExpansionReservedError, VariableInvalidError),
)


@suite.operation
def expand(template: str, variables: dict[str, Any]) -> object:
    return URITemplate(template).expand(**variables)
