"""The Python package jsonschema. Any exception is a crash, since every schema in the corpus is legal."""

import json
from functools import cache
from importlib.metadata import version
from typing import Any

import plumbline
from jsonschema import Draft202012Validator
from referencing import Registry
from referencing.jsonschema import DRAFT202012

suite = plumbline.bind(
    "json-schema",
    name="pypi-jsonschema",
    version=version("jsonschema"),
    call="Draft202012Validator(schema, registry=remotes).is_valid(instance)",
    lacks={"format-assertion": "date-time, duration, hostname, uri and other formats each need a further package"},
)


@cache
def registry() -> Registry[Any]:
    """The schemas that cases refer to. Without these, the library would try the network."""
    corpus = plumbline.context().corpus
    assert corpus
    files = sorted((corpus / "remotes").rglob("*.json"))
    names = (f"http://localhost:1234/{file.relative_to(corpus / 'remotes').as_posix()}" for file in files)
    schemas = (json.loads(file.read_bytes()) for file in files)
    return Registry().with_contents(zip(names, schemas), default_specification=DRAFT202012)


@suite.operation
def validate(schema: Any, instance: Any) -> object:
    return Draft202012Validator(schema, registry=registry()).is_valid(instance)
