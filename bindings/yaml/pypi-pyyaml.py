"""The Python package PyYAML, with its safe loader in pure Python. It is written for YAML 1.1."""

from importlib.metadata import version

import plumbline
from yaml import SafeLoader, YAMLError, parse, safe_load_all
from yaml_events import notation

suite = plumbline.bind(
    "yaml",
    name="pypi-pyyaml",
    version=version("PyYAML"),
    call="parse(yaml, SafeLoader) and safe_load_all(yaml)",
    rejects=YAMLError,
)


@suite.operation
def events(yaml: str) -> str:
    return notation(parse(yaml, SafeLoader))


@suite.operation
def load(yaml: str) -> object:
    return list(safe_load_all(yaml))
