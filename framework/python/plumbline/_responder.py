"""Answers the requests of the adapter protocol by calling a binding's functions."""

from __future__ import annotations

import functools
import json
import os
from binascii import a2b_base64, b2a_base64
from collections.abc import Awaitable
from pathlib import Path
from typing import Any

from . import _exact
from ._binding import Binding
from ._calls import Context, Job, Rejected, Skipped, running

Message = dict[str, Any]


class Responder:
    def __init__(self, binding: Binding, skips: tuple[type[BaseException], ...] = ()) -> None:
        self._binding = binding
        self._skips: tuple[type[BaseException], ...] = (Skipped, *skips)
        self._profile: str | None = None
        self._corpus: Path | None = None
        # The first exception that a function has raised since this was last cleared.
        self.raised: BaseException | None = None

    def answer(self, line: str) -> str:
        """The line that answers a request."""
        request = _exact.loads(line)
        if request["op"] == "hello":
            return json.dumps(self._greet(request))
        data = a2b_base64(request["input"]) if "input" in request else None
        # Plumbline writes `params` last, and as the case wrote it.
        params = line.rstrip().partition(',"params":')[2][:-1] if "params" in request else None
        running.append(Context(self._profile, self._corpus, params, data, request.get("fresh", False)))
        try:
            members = self._attempt(request, data or b"")
        finally:
            running.pop()
        return f'{{"id":{request["id"]},{members}}}'

    def _greet(self, request: Message) -> Message:
        self._profile = request.get("profile")
        self._corpus = Path(request["corpus"]) if "corpus" in request else None
        operations = list(self._binding._operations)
        seams = list(self._binding._seams) + (["call"] if operations else [])
        return {**self._binding._hello, "seams": seams, "operations": operations or None}

    def _attempt(self, request: Message, data: bytes) -> str:
        _exits.clear()
        try:
            result = self._call(request, data)
            if isinstance(result, Awaitable):
                result = _event_loop().run_until_complete(result)
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # noqa: BLE001 - whatever the library raises is its answer
            self.raised = self.raised or error
            members = self._refusal(error)
        else:
            members = _written(request["op"], result)
        # The library may have caught the exception that stood for its exit.
        return _members(crashed=f"os._exit({_exits[0]})") if _exits else members

    def _call(self, request: Message, data: bytes) -> Any:
        seams = self._binding._seams
        if request["op"] == "canonicalize":
            return seams["codec"](data)
        if request["op"] == "identify":
            return seams["identifier"](request["kind"], data)
        if request["op"] == "run":
            job = Job(request["case"], request["declared"], Path(request["dir"]), request["args"], data)
            return seams["runner"](job)
        function = self._binding._operations[request["operation"]]
        params = request["params"]
        return function(**params) if isinstance(params, dict) else function(params)

    def _refusal(self, error: BaseException) -> str:
        if isinstance(error, self._skips):
            return _members(skipped=str(error))
        if isinstance(error, Rejected):
            return _members(rejected=str(error), code=error.code)
        text = f"{type(error).__name__}: {error}"
        is_refusal = isinstance(error, self._binding._rejects) and _reached_function(error)
        if is_refusal and not isinstance(error, SystemExit):
            return _members(rejected=text)
        return _members(crashed=text)


def _reached_function(error: BaseException) -> bool:
    """False of the `TypeError` that a wrong signature causes, which says nothing of the library."""
    frame = error.__traceback__
    while frame is not None and frame.tb_frame.f_globals is globals():
        frame = frame.tb_next
    return frame is not None or not isinstance(error, TypeError)


def _written(op: str, result: Any) -> str:
    try:
        if op == "call":
            return f'"result":{_exact.dumps(result)}'
        if op == "canonicalize":
            return _members(output=_base64(result, "a codec's output"))
        if op == "run":
            return _outcome(result)
        if not isinstance(result, str):
            raise _exact.Inexact(f"an id must be text, not {type(result).__name__}")
        return _members(value=result)
    except (_exact.Inexact, RecursionError, UnicodeError, AttributeError) as fault:
        return _members(crashed=str(fault))


def _outcome(result: Any) -> str:
    code = result.returncode if hasattr(result, "returncode") else result.exit
    return _members(
        exit=code if code >= 0 else None,
        signal=-code if code < 0 else None,
        stdout=_base64(result.stdout, "stdout"),
        stderr=_base64(result.stderr, "stderr"),
        symbols=getattr(result, "symbols", None),
    )


def _base64(value: object, what: str) -> str:
    data = value.encode() if isinstance(value, str) else value
    if not isinstance(data, (bytes, bytearray, memoryview)):
        raise _exact.Inexact(f"{what} must be bytes or text, not {type(value).__name__}")
    return b2a_base64(data, newline=False).decode()


def _members(**members: object) -> str:
    return json.dumps(members)[1:-1]


@functools.cache
def _event_loop() -> Any:
    """One for all cases, so that a binding may keep a connection."""
    import asyncio

    return asyncio.new_event_loop()


_exits: list[int] = []
_process = os.getpid()
_real_exit = os._exit


def _guarded_exit(status: int) -> Any:
    """Within a case, `os._exit(0)` would end the tests with success."""
    if not running or os.getpid() != _process:
        _real_exit(status)
    _exits.append(status)
    raise SystemExit(status)


os._exit = _guarded_exit
