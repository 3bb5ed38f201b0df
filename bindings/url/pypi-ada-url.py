"""The Python package ada-url."""

from contextlib import suppress
from importlib.metadata import version

import plumbline
from ada_url import URL

ATTRIBUTES = [
    "href",
    "origin",
    "protocol",
    "username",
    "password",
    "host",
    "hostname",
    "port",
    "pathname",
    "search",
    "hash",
]

suite = plumbline.bind(
    "url",
    name="pypi-ada-url",
    version=version("ada-url"),
    call="URL(input, base) and setattr(URL(href), attribute, value)",
    rejects=ValueError,
)


def attributes(url: URL) -> object:
    return {name: getattr(url, name) for name in ATTRIBUTES}


@suite.operation
def parse(input: str, base: str | None) -> object:
    return attributes(URL(input, base))


@suite.operation("set")
def set_attribute(href: str, attribute: str, value: str) -> object:
    url = URL(href)
    # The library raises where the standard's setters stop in silence. The URL that is left is the answer.
    with suppress(ValueError):
        setattr(url, attribute, value)
    return attributes(url)
