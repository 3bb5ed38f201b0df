"""toml-test, for a decoder."""

import re
from datetime import datetime
from functools import partial
from types import ModuleType
from typing import Any

from common import Cases, read_bytes, read_json

TOML_VERSIONS = {"python-tomllib": "1.0.0", "pypi-tomli": "1.1.0", "pypi-tomlkit": "1.1.0"}
MOMENT = re.compile(r"(\d{4}-\d\d-\d\dT)?(\d\d:\d\d:\d\d)(?:\.(\d+))?(Z|[+-]\d\d:\d\d)?")


def cases(adapter: ModuleType, corpus: str) -> Cases:
    def passes(case_id: str) -> bool:
        valid = case_id.startswith("valid/")
        try:
            answer = adapter.decode(read_bytes(corpus, "tests", f"{case_id}.toml").decode())
        except (UnicodeDecodeError, *adapter.REFUSALS):
            return not valid
        return valid and same_tagged(read_json(corpus, "tests", f"{case_id}.json"), answer)

    for path in read_bytes(corpus, "tests", f"files-toml-{TOML_VERSIONS[adapter.__name__]}").decode().splitlines():
        if path.endswith(".toml"):
            case_id = path.removesuffix(".toml")
            yield case_id, partial(passes, case_id)


def same_tagged(expected: Any, answer: Any) -> bool:
    if isinstance(expected, list):
        return isinstance(answer, list) and len(expected) == len(answer) and all(map(same_tagged, expected, answer))
    if not isinstance(answer, dict) or expected.keys() != answer.keys():
        return False
    if isinstance(kind := expected.get("type"), str):
        return kind == answer["type"] and meaning(kind, expected["value"]) == meaning(kind, answer["value"])
    return all(same_tagged(expected[key], answer[key]) for key in expected)


def meaning(kind: str, text: str) -> object:
    """A value that is equal for any two spellings that upstream takes as equal."""
    if kind in ("string", "integer", "date-local"):
        return text
    if kind == "bool":
        return text.lower()
    if kind == "float":
        return "nan" if text.lower().endswith("nan") else float(text)
    moment = MOMENT.fullmatch(text.upper().replace(" ", "T"))
    if not moment:
        return text
    date, time, fraction, offset = moment.groups("")
    seconds = datetime.fromisoformat(date + time + offset) if offset else date + time
    return seconds, fraction[:9].ljust(9, "0")
