"""What a binding's function is given, and how it says that it has no answer."""

from __future__ import annotations

from pathlib import Path
from typing import Any, NamedTuple, NoReturn


class Rejected(Exception):
    """The library refused the input. `code` is the spec's code for that, if it has codes."""

    def __init__(self, message: object = "", code: str | None = None) -> None:
        super().__init__(message)
        self.code = code


class Skipped(BaseException):
    """It is no `Exception`, so that neither the library nor `rejects` can take it for an error."""


def skip(reason: str) -> NoReturn:
    """Skips the case that is running."""
    raise Skipped(reason)


class Context(NamedTuple):
    """The run, and the call as it was sent."""

    profile: str | None
    corpus: Path | None
    params: str | None
    input: bytes | None
    fresh: bool


class Job(NamedTuple):
    """What a runner is to run."""

    case: str
    declared: Any
    dir: Path
    args: list[str]
    input: bytes


class Outcome(NamedTuple):
    """How a runner's program ended. A negative `exit` is a signal, as in `subprocess`."""

    exit: int
    stdout: bytes | str = b""
    stderr: bytes | str = b""
    symbols: dict[str, str] | None = None


running: list[Context] = []


def context() -> Context:
    """That of the call which is running."""
    if not running:
        raise RuntimeError("plumbline.context() works only while a binding's function runs")
    return running[-1]
