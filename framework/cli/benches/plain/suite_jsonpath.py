"""The JSONPath Compliance Test Suite. A case passes when both its values and its paths are right."""

from functools import partial
from types import ModuleType
from typing import Any

from common import Cases, read_json, same_json


def cases(adapter: ModuleType, corpus: str) -> Cases:
    for test in read_json(corpus, "cts.json")["tests"]:
        yield test["name"], partial(passes, adapter, test)


def passes(adapter: ModuleType, test: dict[str, Any]) -> bool:
    invalid: bool = test.get("invalid_selector", False)
    params = {"selector": test["selector"], "document": test.get("document", {})}
    try:
        values = adapter.query(params)
        if invalid:
            return False
        paths = adapter.paths(params)
    except adapter.REFUSALS:
        return invalid
    if "result" in test:
        return same_json([values, paths], [test["result"], test["result_paths"]])
    return any(same_json([values, paths], list(right)) for right in zip(test["results"], test["results_paths"]))
