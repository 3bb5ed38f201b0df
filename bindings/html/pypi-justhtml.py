"""The Python package justhtml, with its sanitizer off."""

from importlib.metadata import version
from typing import Any

import plumbline
import tree_dump
from justhtml import JustHTML, ProcessingInstruction
from justhtml.core.constants import FOREIGN_ATTRIBUTE_ADJUSTMENTS
from justhtml.parser.context import FragmentContext

suite = plumbline.bind(
    "html",
    name="pypi-justhtml",
    version=version("justhtml"),
    call="JustHTML(html, sanitize=False, fragment_context=context, scripting_enabled=scripting).root",
)


def lines(node: Any) -> list[str]:
    if isinstance(node, ProcessingInstruction):
        return [f"<?{node.data}>"]
    match node.name:
        case "#text":
            return tree_dump.text(node.data)
        case "#comment":
            return tree_dump.comment(node.data)
        case "!doctype":
            return tree_dump.doctype(node.data.name, node.data.public_id, node.data.system_id)
    attributes = {name: value or "" for name, value in node.attrs.items()}
    if node.namespace != "html":
        attributes = {foreign(name): value for name, value in attributes.items()}
        return tree_dump.element(f"{node.namespace} {node.name}", attributes, children(node))
    if node.template_content is not None:
        return tree_dump.element(node.name, attributes, tree_dump.template_content(children(node.template_content)))
    return tree_dump.element(node.name, attributes, children(node))


def foreign(attribute: str) -> str:
    """The tree keeps no namespace for an attribute, but the library lists those that have one."""
    return attribute.replace(":", " ") if attribute in FOREIGN_ATTRIBUTE_ADJUSTMENTS else attribute


def children(parent: Any) -> list[str]:
    return [line for child in parent.children for line in lines(child)]


def fragment_context(context: str) -> FragmentContext:
    namespace, _, name = context.rpartition(" ")
    return FragmentContext(name, namespace or None)


@suite.operation
def tree(html: str, context: str | None, scripting: bool) -> str:
    within = fragment_context(context) if context else None
    parsed = JustHTML(html, sanitize=False, fragment_context=within, scripting_enabled=scripting)
    return tree_dump.dump(children(parsed.root))
