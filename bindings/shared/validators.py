"""What every JSON Schema adapter does around its library."""

import json
import os
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from adapter import Message, serve_calls

Validate = Callable[[Any], bool]
Compile = Callable[[Any], Validate]

# Only a name for the corpus's files: nothing listens there, and nothing is fetched.
REMOTES_BASE = "http://localhost:1234/"


def read_remotes(corpus: str) -> dict[str, Any]:
    """The schemas that cases refer to, by URI."""
    root = os.path.join(corpus, "remotes")
    paths = (os.path.join(folder, name) for folder, _, names in os.walk(root) for name in names)
    remotes = {}
    for path in sorted(path for path in paths if path.endswith(".json")):
        with open(path, "rb") as file:
            remotes[REMOTES_BASE + os.path.relpath(path, root).replace(os.sep, "/")] = json.load(file)
    return remotes


def serve_validator(compiler: Callable[[dict[str, Any]], Compile], **hello: Any) -> None:
    """Serves `validate`. Any exception is a crash, since every schema in the corpus is legal."""
    compile_schema: Compile

    def on_hello(request: Message) -> None:
        nonlocal compile_schema
        compile_schema = compiler(read_remotes(request["corpus"]) if "corpus" in request else {})

    # A group's cases arrive together. The key is text, since to Python 1, 1.0 and True are equal.
    @lru_cache(maxsize=1)
    def compiled(schema: str) -> Validate:
        return compile_schema(json.loads(schema))

    def validate(params: Message) -> bool:
        return compiled(json.dumps(params["schema"]))(params["instance"])

    serve_calls({"validate": validate}, on_hello=on_hello, **hello)
