"""Between Python's values and toml-test's tagged JSON."""

from collections.abc import Callable
from datetime import date, datetime, time
from typing import Any

_READERS: dict[str, Callable[[str], object]] = {
    "string": str,
    "integer": int,
    "float": float,
    "bool": {"true": True, "false": False}.__getitem__,
    "datetime": datetime.fromisoformat,
    "datetime-local": datetime.fromisoformat,
    "date-local": date.fromisoformat,
    "time-local": time.fromisoformat,
}


def tag(value: object) -> object:
    # The order counts: a bool is an int, and a datetime is a date.
    match value:
        case dict():
            return {key: tag(member) for key, member in value.items()}
        case list():
            return [tag(item) for item in value]
        case str():
            return {"type": "string", "value": value}
        case bool():
            return {"type": "bool", "value": "true" if value else "false"}
        case int():
            return {"type": "integer", "value": str(value)}
        case float():
            return {"type": "float", "value": repr(value)}
        case datetime():
            return {"type": "datetime" if value.tzinfo else "datetime-local", "value": value.isoformat()}
        case date():
            return {"type": "date-local", "value": value.isoformat()}
        case time():
            return {"type": "time-local", "value": value.isoformat()}
    raise TypeError(f"TOML has no {type(value).__name__}")


def untag(tagged: Any) -> Any:
    if isinstance(tagged, list):
        return [untag(item) for item in tagged]
    # A table may have the keys `type` and `value` too, but its members are never bare strings.
    if isinstance(tagged.get("type"), str):
        return _READERS[tagged["type"]](tagged["value"])
    return {key: untag(member) for key, member in tagged.items()}
