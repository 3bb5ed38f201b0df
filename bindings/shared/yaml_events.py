"""The events of PyYAML, or of its fork ruamel.yaml, in the notation of the YAML test suite."""

from collections.abc import Iterable
from typing import Any

_ESCAPES = str.maketrans({"\\": r"\\", "\n": r"\n", "\t": r"\t", "\r": r"\r", "\b": r"\b"})


def notation(events: Iterable[Any]) -> str:
    return "".join(f"{_line(event)}\n" for event in events)


def _line(event: Any) -> str:
    # The two libraries have classes of their own, under the same names.
    match type(event).__name__:
        case "StreamStartEvent":
            return "+STR"
        case "StreamEndEvent":
            return "-STR"
        case "DocumentStartEvent":
            return "+DOC ---" if event.explicit else "+DOC"
        case "DocumentEndEvent":
            return "-DOC ..." if event.explicit else "-DOC"
        case "MappingStartEvent":
            return ("+MAP {}" if event.flow_style else "+MAP") + _properties(event)
        case "MappingEndEvent":
            return "-MAP"
        case "SequenceStartEvent":
            return ("+SEQ []" if event.flow_style else "+SEQ") + _properties(event)
        case "SequenceEndEvent":
            return "-SEQ"
        case "ScalarEvent":
            return f"=VAL{_properties(event)} {event.style or ':'}{event.value.translate(_ESCAPES)}"
        case "AliasEvent":
            return f"=ALI *{event.anchor}"
    raise TypeError(f"the notation has no {type(event).__name__}")


def _properties(event: Any) -> str:
    anchor = f" &{event.anchor}" if event.anchor else ""
    tag = f" <{event.tag}>" if event.tag else ""
    return anchor + tag
