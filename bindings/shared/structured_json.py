"""Between the values of http-sf and the JSON form of the structured field tests. http_sfv converts its own."""

from base64 import b32decode, b32encode
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import Any

import plumbline
from http_sf import DisplayString, Token

_EPOCH = datetime.fromtimestamp(0, UTC)


def to_json(value: object) -> object:
    match value:
        case dict():
            return [[key, to_json(member)] for key, member in value.items()]
        case list() | tuple():
            return [to_json(part) for part in value]
        case Token():
            return {"__type": "token", "value": str(value)}
        case DisplayString():
            return {"__type": "displaystring", "value": str(value)}
        case datetime():
            return {"__type": "date", "value": value.timestamp()}
        case bytes():
            return {"__type": "binary", "value": b32encode(value).decode()}
    return value


def from_json(type: str, value: Any) -> Any:
    match type:
        case "dictionary":
            return {key: _member(member) for key, member in value}
        case "list":
            return [_member(member) for member in value]
    return _member(value)


def _member(member: Any) -> object:
    """An item or an inner list."""
    value, parameters = member
    content = [_member(item) for item in value] if isinstance(value, list) else _bare(value)
    return content, {key: _bare(bare) for key, bare in parameters}


def _bare(bare: Any) -> object:
    return _READERS[bare["__type"]](bare["value"]) if isinstance(bare, dict) else bare


def _date(seconds: int) -> datetime:
    try:
        return _EPOCH + timedelta(seconds=seconds)
    except OverflowError:
        raise plumbline.Rejected("the library takes a datetime, which holds only the years 1 to 9999") from None


_READERS: dict[str, Callable[[Any], object]] = {
    "token": Token,
    "displaystring": DisplayString,
    "date": _date,
    "binary": b32decode,
}
