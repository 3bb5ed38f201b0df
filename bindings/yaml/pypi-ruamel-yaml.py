"""The Python package ruamel.yaml, with its safe loader in pure Python."""

from importlib.metadata import version

import plumbline
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from yaml_events import notation

suite = plumbline.bind(
    "yaml",
    name="pypi-ruamel-yaml",
    version=version("ruamel.yaml"),
    call='YAML(typ="safe", pure=True).parse(yaml) and .load_all(yaml)',
    rejects=YAMLError,
)


@suite.operation
def events(yaml: str) -> str:
    return notation(YAML(typ="safe", pure=True).parse(yaml))


@suite.operation
def load(yaml: str) -> object:
    return list(YAML(typ="safe", pure=True).load_all(yaml))
