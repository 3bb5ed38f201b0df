"""The Python package markdown-it-py."""

from adapter import installed_version, serve_codec
from markdown_it import MarkdownIt

PARSER = MarkdownIt("commonmark")


def render(markdown: str) -> str:
    html: str = PARSER.render(markdown)
    return html


if __name__ == "__main__":
    serve_codec(
        render,
        name="pypi-markdown-it-py",
        version=installed_version("markdown-it-py"),
        call='MarkdownIt("commonmark").render(input.decode())',
    )
