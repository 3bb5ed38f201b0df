"""The Python package jsonschema. Any exception is a crash, since every schema in the corpus is legal."""

import json
from functools import cache
from importlib.metadata import version
from typing import Any

import plumbline
from jsonschema import Draft4Validator, Draft6Validator, Draft7Validator, Draft201909Validator, Draft202012Validator
from referencing import Registry, Resource, Specification
from referencing.jsonschema import DRAFT4, DRAFT6, DRAFT7, DRAFT201909, DRAFT202012

OLDER_DRAFTS = {
    "draft4": (Draft4Validator, DRAFT4),
    "draft6": (Draft6Validator, DRAFT6),
    "draft7": (Draft7Validator, DRAFT7),
    "draft2019-09": (Draft201909Validator, DRAFT201909),
}

suite = plumbline.bind(
    "json-schema",
    name="pypi-jsonschema",
    version=version("jsonschema"),
    call="Draft202012Validator(schema, registry=remotes).is_valid(instance), or the profile's older draft",
    lacks={"format-assertion": "date-time, duration, hostname, uri and other formats each need a further package"},
)


@cache
def remotes() -> dict[str, Any]:
    """The schemas that cases refer to. Without these, the library would try the network."""
    corpus = plumbline.context().corpus
    assert corpus
    files = sorted((corpus / "remotes").rglob("*.json"))
    names = (f"http://localhost:1234/{file.relative_to(corpus / 'remotes').as_posix()}" for file in files)
    schemas = (json.loads(file.read_bytes()) for file in files)
    return dict(zip(names, schemas))


@cache
def registry(specification: Specification[Any]) -> Registry[Any]:
    """It takes each remote on demand, since the library crashes when it scans those of later drafts as draft 4."""

    def retrieve(uri: str) -> Resource[Any]:
        return Resource.from_contents(remotes()[uri], default_specification=specification)

    # mypy does not see the alias that gives this parameter its name.
    return Registry(retrieve=retrieve)  # type: ignore[call-arg]


@suite.operation
def validate(schema: Any, instance: Any) -> object:
    # Most schemas of the older drafts have no $schema, so only the profile names their draft.
    draft = (plumbline.context().profile or "").removesuffix("-optional")
    validator, specification = OLDER_DRAFTS.get(draft, (Draft202012Validator, DRAFT202012))
    return validator(schema, registry=registry(specification)).is_valid(instance)
