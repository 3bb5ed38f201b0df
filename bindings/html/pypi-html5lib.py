"""The Python package html5lib, with its etree builder."""

import re
from importlib.metadata import version
from xml.etree.ElementTree import Element

import plumbline
import tree_dump
from html5lib import HTMLParser, getTreeBuilder
from html5lib.constants import prefixes

suite = plumbline.bind(
    "html",
    name="pypi-html5lib",
    version=version("html5lib"),
    call='HTMLParser(getTreeBuilder("etree", fullTree=True)).parse(html) or .parseFragment(html, context)',
)


def prefixed(name: str) -> str:
    """etree writes a namespace as `{uri}name`."""
    parts = re.fullmatch(r"\{(.+?)\}(.+)", name)
    return f"{prefixes[parts[1]]} {parts[2]}" if parts and parts[1] in prefixes else name


def lines(node: Element) -> list[str]:
    # A comment's tag is a function.
    if callable(node.tag):
        return tree_dump.comment(node.text)
    if node.tag == "<!DOCTYPE>":
        return tree_dump.doctype(node.text, node.get("publicId"), node.get("systemId"))
    attributes = {prefixed(name): value for name, value in node.items()}
    return tree_dump.element(prefixed(node.tag), attributes, children(node))


def children(parent: Element) -> list[str]:
    found = tree_dump.text(parent.text)
    for child in parent:
        found += lines(child) + tree_dump.text(child.tail)
    return found


@suite.operation
def tree(html: str, context: str | None, scripting: bool) -> str:
    parser = HTMLParser(getTreeBuilder("etree", fullTree=True), namespaceHTMLElements=False)
    if context is None:
        return tree_dump.dump(children(parser.parse(html, scripting=scripting)))
    # The library cannot be told a context's namespace, so `svg path` goes as it is.
    return tree_dump.dump(children(parser.parseFragment(html, context, scripting=scripting)))
