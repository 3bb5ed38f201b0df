"""Removes the differences between two pieces of HTML that CommonMark's own runner ignores."""

import re
import sys
from html import escape, unescape
from html.entities import name2codepoint

BLOCK_TAG_NAMES = (
    "article aside blockquote body button canvas caption col colgroup dd div dl dt embed fieldset figcaption figure "
    "footer form h1 h2 h3 h4 h5 h6 header hgroup hr iframe li map object ol output p pre progress script section "
    "style table tbody td textarea tfoot th thead tr ul video"
)
BLOCK_TAGS = frozenset(BLOCK_TAG_NAMES.split())
ESCAPES = {"<": "&lt;", ">": "&gt;", "&": "&amp;", '"': "&quot;"}
TOKEN = re.compile(
    r"(?P<verbatim><!--.*?-->|<!\[CDATA\[.*?\]\]>|<[!?][^>]*>)"
    r"""|<(?P<closing>/?)(?P<tag>[a-zA-Z][^\s/>]*)(?P<attributes>(?:"[^"]*"|'[^']*'|[^"'>])*)>"""
    r"|&(?P<reference>#[0-9]+|#[xX][0-9a-fA-F]+|[a-zA-Z][a-zA-Z0-9]*);"
    r"|(?P<text>.[^<&]*)",
    re.DOTALL,
)
ATTRIBUTE = re.compile(r"""([^\s/=]+)(?:\s*=\s*("[^"]*"|'[^']*'|\S*))?""")
WHITESPACE = re.compile(r"\s+")


def normalize(html: str) -> str:
    output = ""
    in_pre = False
    # The tag that the previous token was, if it was one, and whether that ended an element.
    last_tag, last_ended = "", False
    for token in TOKEN.finditer(html):
        tag = (token["tag"] or "").lower()
        if tag:
            closing = bool(token["closing"])
            if tag in BLOCK_TAGS and not (closing and tag == "pre"):
                output = output.rstrip()
            if tag == "pre":
                in_pre = not closing
            output += f"</{tag}>" if closing else f"<{tag}{normalize_attributes(token['attributes'])}>"
            last_ended = closing or token["attributes"].endswith("/")
        elif text := token["text"]:
            if last_tag == "br":
                text = text.lstrip("\n")
            if not in_pre:
                text = WHITESPACE.sub(" ", text)
                if last_tag in BLOCK_TAGS:
                    text = text.strip() if last_ended else text.lstrip()
            output += text
        else:
            output += token["verbatim"] or normalize_reference(token["reference"])
        last_tag = tag
    return output


def normalize_attributes(source: str) -> str:
    attributes = []
    for name, value in ATTRIBUTE.findall(source):
        unquoted = value[1:-1] if value.startswith(("'", '"')) else value
        attributes.append(f' {name.lower()}="{escape(unescape(unquoted))}"' if value else f" {name.lower()}")
    return "".join(sorted(attributes))


def normalize_reference(name: str) -> str:
    code: int | None
    if name.startswith("#"):
        code = int("0" + name[1:], 16 if name[1] in "xX" else 10)
    else:
        code = name2codepoint.get(name)
    if code is None or code > sys.maxunicode:
        return f"&{name};"
    return ESCAPES.get(chr(code), chr(code))
