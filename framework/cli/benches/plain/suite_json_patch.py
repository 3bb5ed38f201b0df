"""json-patch-tests, less the disabled records. An id is FILE/INDEX, counting from zero."""

from functools import partial
from types import ModuleType
from typing import Any

from common import Cases, read_json, same_json


def cases(adapter: ModuleType, corpus: str) -> Cases:
    for file in ("tests.json", "spec_tests.json"):
        for index, record in enumerate(read_json(corpus, file)):
            if "patch" in record and not record.get("disabled"):
                yield f"{file}/{index}", partial(passes, adapter, record)


def passes(adapter: ModuleType, record: dict[str, Any]) -> bool:
    try:
        answer = adapter.apply({"document": record["doc"], "patch": record["patch"]})
    except adapter.REFUSALS:
        return "error" in record
    return same_json(answer, record["expected"]) if "expected" in record else "error" not in record
