"""The `plumbline` command, started beside pytest. See docs/companion.md."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
import sysconfig
from typing import Any

from ._responder import Message, Responder


class CompanionError(Exception):
    """The command is missing, has refused the binding, or has ended."""


def find_command() -> str:
    named = os.environ.get("PLUMBLINE_BIN")
    # `pip install --target` puts the command in `bin`, beside the package.
    beside = os.path.join(os.path.dirname(os.path.dirname(__file__)), "bin")
    own = os.pathsep.join([beside, sysconfig.get_path("scripts"), os.path.dirname(sys.executable)])
    found = named or shutil.which("plumbline", path=own) or shutil.which("plumbline")
    if not found:
        raise CompanionError("the `plumbline` command is not here; install the wheel, or name it in PLUMBLINE_BIN")
    return found


class Companion:
    def __init__(self, opening: dict[str, Any], responder: Responder) -> None:
        self.responder = responder
        self._last_words = "the `plumbline` command has ended, or is too old for this package"
        command = find_command()
        try:
            # In a session of its own, it outlives a Ctrl-C in the debugger. It ends with its input.
            self._process = subprocess.Popen(
                [command, "companion"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
            )
        except OSError as cause:
            raise CompanionError(f"cannot start {command}: {cause.strerror}; check PLUMBLINE_BIN") from None
        plan = self._ask({"op": "open", "protocol": 1, "command": "pytest", **opening})
        self.cases: list[Message] = plan["cases"]
        self.is_blessing: bool = plan["bless"]

    def case(self, index: int) -> Message:
        request = self.cases[index].get("request")
        if request is None:
            return self._ask({"op": "case", "case": index})
        reply = self.responder.answer(request)
        return self._converse(f'{{"op":"case","case":{index},"answered":true}}\n{reply}')

    def gate(self, selected: list[int]) -> Message:
        return self._ask({"op": "gate", "also": selected})

    def close(self) -> Message:
        return self._ask({"op": "close"})

    def stop(self) -> None:
        self._process.communicate()

    def _ask(self, message: Message) -> Message:
        return self._converse(json.dumps(message))

    def _converse(self, text: str) -> Message:
        """Answers the command's requests until it has something to say."""
        while True:
            line = self._exchange(text)
            if line.startswith(('{"id":', '{"op":"hello"')):
                text = self.responder.answer(line)
                continue
            message: Message = json.loads(line)
            if message["op"] == "error":
                self._last_words = message["message"]
                raise CompanionError(self._last_words)
            return message

    def _exchange(self, text: str) -> str:
        assert self._process.stdin and self._process.stdout
        try:
            self._process.stdin.write(text.encode() + b"\n")
            self._process.stdin.flush()
            line = self._process.stdout.readline()
        except BrokenPipeError:
            line = b""
        if not line.startswith(b"{"):
            raise CompanionError(self._last_words)
        return line.decode()
