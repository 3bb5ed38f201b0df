"""Just enough JSON Schema for the suite's own schemas.json."""

import re
from typing import Any

TYPES: dict[str, tuple[type, ...]] = {
    "object": (dict,),
    "array": (list,),
    "string": (str,),
    "integer": (int,),
    "number": (int, float),
    "boolean": (bool,),
    "null": (type(None),),
}


def misfit(schema: Any, value: Any, definitions: dict[str, Any], at: str = "") -> str | None:
    """Where the value first breaks the schema, and which keyword; None if it fits."""
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rsplit("/", 1)[1]]
    broken = broken_keyword(schema, value, definitions)
    if broken:
        return f"at `{at}`, {broken}"
    parts: list[tuple[str | int, Any, Any]] = []
    if isinstance(value, list) and "items" in schema:
        parts = [(index, schema["items"], item) for index, item in enumerate(value)]
    elif isinstance(value, dict):
        parts = [(name, below, member) for name, member in value.items() for below in schemas_of(schema, name)]
    faults = (misfit(below, part, definitions, f"{at}/{key}") for key, below, part in parts)
    return next(filter(None, faults), None)


def schemas_of(schema: Any, name: str) -> list[Any]:
    named = [below for known, below in schema.get("properties", {}).items() if known == name]
    return named + [below for pattern, below in schema.get("patternProperties", {}).items() if re.search(pattern, name)]


def broken_keyword(schema: Any, value: Any, definitions: dict[str, Any]) -> str | None:
    def has_type(names: str | list[str]) -> bool:
        exact = int if isinstance(value, float) and value.is_integer() else type(value)
        return any(exact in TYPES[name] for name in ([names] if isinstance(names, str) else names))

    rules: dict[str, Any] = {
        "type": has_type,
        "enum": lambda allowed: value in allowed,
        "pattern": lambda pattern: not isinstance(value, str) or re.search(pattern, value),
        "minimum": lambda least: not isinstance(value, int | float) or value >= least,
        "required": lambda names: not isinstance(value, dict) or all(name in value for name in names),
        "uniqueItems": lambda _: not isinstance(value, list) or len(set(map(repr, value))) == len(value),
        "additionalProperties": lambda _: not isinstance(value, dict) or all(schemas_of(schema, key) for key in value),
        "oneOf": lambda forms: sum(misfit(form, value, definitions) is None for form in forms) == 1,
    }
    return next(
        (f"`{word}` is broken" for word, holds in rules.items() if word in schema and not holds(schema[word])), None
    )
