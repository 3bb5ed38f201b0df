"""The Python package markdown-it-py."""

from importlib.metadata import version

import plumbline
from markdown_it import MarkdownIt

suite = plumbline.bind(
    "commonmark",
    name="pypi-markdown-it-py",
    version=version("markdown-it-py"),
    call='MarkdownIt("commonmark").render(input.decode())',
    rejects=UnicodeDecodeError,
)
parser = MarkdownIt("commonmark")


@suite.codec
def render(data: bytes) -> object:
    return parser.render(data.decode())
