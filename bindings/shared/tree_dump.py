"""The dump of an HTML tree that html5lib-tests uses. Each function gives a node's lines, without their bars."""

from collections.abc import Iterable, Mapping


def dump(lines: Iterable[str]) -> str:
    return "".join(f"| {line}\n" for line in lines)


def element(name: str, attributes: Mapping[str, str], children: Iterable[str]) -> list[str]:
    """A name in a foreign namespace comes with its prefix, as in `svg path` and `xlink href`."""
    # The format sorts by UTF-16 units, and Python by code points.
    keys = sorted(attributes, key=lambda key: key.encode("utf-16-be", "surrogatepass"))
    pairs = [f'{key}="{attributes[key]}"' for key in keys]
    return [f"<{name}>", *_indented(pairs), *_indented(children)]


def template_content(children: Iterable[str]) -> list[str]:
    return ["content", *_indented(children)]


def text(data: str | None) -> list[str]:
    return [f'"{data}"'] if data else []


def comment(data: str | None) -> list[str]:
    return [f"<!-- {data or ''} -->"]


def doctype(name: str | None, public: str | None, system: str | None) -> list[str]:
    ids = f' "{public or ""}" "{system or ""}"' if public or system else ""
    return [f"<!DOCTYPE {name or ''}{ids}>"]


def _indented(lines: Iterable[str]) -> list[str]:
    return [f"  {line}" for line in lines]
