"""A binding: its options, and the functions that it registers."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Mapping
from types import FrameType
from typing import Any, Callable, TypeVar, Union, overload

Function = TypeVar("Function", bound=Callable[..., Any])
StrPath = Union[str, "os.PathLike[str]"]


class Session:
    """A run of pytest that has the plugin."""

    def __init__(self) -> None:
        self.uncollected: list[Binding] = []
        self.has_collected = False


sessions: list[Session] = []


class Binding:
    """What `bind` gives. Its methods are decorators, one for each seam."""

    def __init__(self, opening: dict[str, Any], hello: dict[str, Any], rejects: tuple[type[BaseException], ...]):
        self._opening = opening
        self._hello = hello
        self._rejects = rejects
        self._seams: dict[str, Callable[..., Any]] = {}
        self._operations: dict[str, Callable[..., Any]] = {}

    def codec(self, function: Function) -> Function:
        """It takes bytes, and gives bytes or text."""
        return _register(self._seams, "codec", function)

    def identifier(self, function: Function) -> Function:
        """It takes a kind of id and bytes, and gives the id."""
        return _register(self._seams, "identifier", function)

    def runner(self, function: Function) -> Function:
        """It takes a `Job`, and gives an `Outcome` or what `subprocess.run` gave."""
        return _register(self._seams, "runner", function)

    @overload
    def operation(self, name: Function) -> Function: ...
    @overload
    def operation(self, name: str) -> Callable[[Function], Function]: ...
    def operation(self, name: Any) -> Any:
        """Serves the operation of the function's name, or of this name. Its keywords are the members of `params`."""
        if isinstance(name, str):
            return lambda function: _register(self._operations, name, function)
        return _register(self._operations, name.__name__, name)


def _register(functions: dict[str, Callable[..., Any]], name: str, function: Function) -> Function:
    if name in functions:
        raise ValueError(f"this binding already has a function for `{name}`")
    functions[name] = function
    return function


def bind(
    suite: StrPath,
    *,
    corpus: StrPath | None = None,
    cases: StrPath | None = None,
    baseline: StrPath | None = None,
    profile: str | None = None,
    rejects: type[BaseException] | Iterable[type[BaseException]] = (),
    name: str | None = None,
    version: str = "unknown",
    runtime: str | None = None,
    call: str | None = None,
    capabilities: Iterable[str] = (),
    lacks: Mapping[str, str] | None = None,
    kinds: Iterable[str] | None = None,
    options: Mapping[str, str] | None = None,
    timeout: float | None = None,
) -> Binding:
    """Binds a bundled suite or a suite's folder. Call it while a test module is imported.

    Paths start at the nearest folder above that module which has `pyproject.toml`. Only the exceptions in
    `rejects` are refusals. `timeout` is left to pytest.
    """
    caller = sys._getframe(1)
    if os.path.basename(caller.f_code.co_filename) == "conftest.py" or (sessions and sessions[-1].has_collected):
        raise RuntimeError("no case would run from here; call `bind` at the top of a test module")
    if not sessions and _is_under_pytest(caller):
        raise RuntimeError(
            "pytest has not loaded Plumbline's plugin, so no case would run; "
            "install the wheel, or add `-p plumbline.pytest_plugin`"
        )
    refusals = (rejects,) if isinstance(rejects, type) else tuple(rejects)
    if not all(isinstance(refusal, type) and issubclass(refusal, BaseException) for refusal in refusals):
        raise TypeError("`rejects` takes an exception's class, or several")
    paths = {"suite": suite, "corpus": corpus, "cases": cases, "baseline": baseline}
    opening = {
        **{key: os.fspath(path) for key, path in paths.items() if path is not None},
        "file": os.path.abspath(caller.f_code.co_filename),
        "name": name,
        "profile": profile,
        "options": dict(options or {}),
    }
    hello = {
        "protocol": 1,
        "name": name or "mine",
        "version": version,
        "runtime": runtime or f"python {sys.version.split()[0]}",
        "call": call,
        "capabilities": list(capabilities),
        "lacks": dict(lacks or {}),
        "kinds": None if kinds is None else list(kinds),
    }
    binding = Binding(opening, hello, refusals)
    if sessions:
        sessions[-1].uncollected.append(binding)
    return binding


def _is_under_pytest(frame: FrameType | None) -> bool:
    while frame is not None:
        if frame.f_globals.get("__name__", "").startswith("_pytest."):
            return True
        frame = frame.f_back
    return False
