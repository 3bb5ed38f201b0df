"""The Python package jsonschema."""

from typing import Any

from adapter import installed_version
from jsonschema import Draft202012Validator
from referencing import Registry
from referencing.jsonschema import DRAFT202012
from validators import Compile, serve_validator


def compiler(remotes: dict[str, Any]) -> Compile:
    # Without a registry of its own, the library would try the network for an unknown reference.
    registry: Registry[Any] = Registry().with_contents(remotes.items(), default_specification=DRAFT202012)
    return lambda schema: Draft202012Validator(schema, registry=registry).is_valid


if __name__ == "__main__":
    serve_validator(
        compiler,
        name="pypi-jsonschema",
        version=installed_version("jsonschema"),
        call="Draft202012Validator(schema, registry=remotes).is_valid(instance)",
        lacks={"format-assertion": "date-time, duration, hostname, uri and other formats each need a further package"},
    )
