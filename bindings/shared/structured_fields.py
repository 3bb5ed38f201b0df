"""What http-sf and its forerunner http_sfv both need in order to serialize."""

import json
from collections.abc import Callable
from decimal import Decimal
from typing import Any

import plumbline


def exact_value() -> Any:
    """The call's `value`, read again. A float would move a tie such as 0.0025 before the library rounds it."""
    params = plumbline.context().params
    assert params
    return json.loads(params, parse_float=Decimal)["value"]


def field_text(serialize: Callable[[Any], str], structure: object) -> str:
    try:
        return serialize(structure)
    except ValueError as error:
        # This is how the libraries say to leave the field out, which the suite writes as no text.
        if "field should not be emitted" in str(error):
            return ""
        raise
