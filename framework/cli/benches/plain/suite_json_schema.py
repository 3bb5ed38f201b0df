"""The required cases of the JSON Schema Test Suite, draft 2020-12. An id is FILE/GROUP/TEST, counting from zero."""

import os
from collections.abc import Callable
from functools import cache, partial
from types import ModuleType
from typing import Any

from common import Cases, read_json
from validators import Validate, read_remotes


def cases(adapter: ModuleType, corpus: str) -> Cases:
    compile_schema = adapter.compiler(read_remotes(corpus))
    folder = os.path.join(corpus, "tests", "draft2020-12")
    for file in sorted(name for name in os.listdir(folder) if name.endswith(".json")):
        for group_index, group in enumerate(read_json(folder, file)):
            # Compiled within a case, so that an exception counts against it.
            validator = cache(partial(compile_schema, group["schema"]))
            for test_index, test in enumerate(group["tests"]):
                yield f"{file}/{group_index}/{test_index}", partial(passes, validator, test)


def passes(validator: Callable[[], Validate], test: dict[str, Any]) -> bool:
    return validator()(test["data"]) is test["valid"]
