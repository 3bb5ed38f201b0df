"""`python -m plumbline FILE [VARIABLE]` serves a file's binding as an adapter."""

from __future__ import annotations

import os
import runpy
import sys

from ._binding import Binding
from ._responder import Responder


def load(file: str, variable: str | None) -> Binding:
    sys.path.insert(0, os.path.dirname(os.path.abspath(file)))
    found = {name: value for name, value in runpy.run_path(file).items() if isinstance(value, Binding)}
    if variable in found:
        return found[variable]
    if variable is None and len(found) == 1:
        return found.popitem()[1]
    sys.exit(f"error: name one binding of {file} after it; it has: {', '.join(found) or 'none'}")


def main(arguments: list[str]) -> None:
    if len(arguments) not in (1, 2):
        sys.exit("usage: python -m plumbline FILE [VARIABLE]")
    # The protocol moves to descriptors of its own, so that the library may read and print.
    with open(os.dup(0), "rb") as requests, open(os.dup(1), "wb") as replies:
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        sys.stdout = sys.stderr
        responder = Responder(load(arguments[0], arguments[1] if arguments[1:] else None), skips=_skips_of_pytest())
        for line in requests:
            replies.write(responder.answer(line.decode()).encode() + b"\n")
            replies.flush()


def _skips_of_pytest() -> tuple[type[BaseException], ...]:
    pytest = sys.modules.get("pytest")
    return (pytest.skip.Exception,) if pytest else ()


if __name__ == "__main__":
    main(sys.argv[1:])
