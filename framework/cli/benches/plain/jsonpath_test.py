"""The JSONPath corpus as a maintainer would run it under pytest, for the benchmark to set a binding against."""

import json
import os
from pathlib import Path
from typing import Any

import jsonpath_rfc9535
import pytest

RECORDS = json.loads(Path(os.environ["PLUMBLINE_CORPUS"], "cts.json").read_bytes())["tests"]
VALID = [record for record in RECORDS if "invalid_selector" not in record]


def name(record: Any) -> str:
    return str(record["name"])


@pytest.mark.parametrize("record", RECORDS, ids=name)
def test_query(record: Any) -> None:
    if "invalid_selector" in record:
        with pytest.raises(jsonpath_rfc9535.JSONPathError):
            jsonpath_rfc9535.find(record["selector"], {})
    else:
        values = jsonpath_rfc9535.find(record["selector"], record["document"]).values()
        assert values in record.get("results", [record.get("result")])


@pytest.mark.parametrize("record", VALID, ids=name)
def test_paths(record: Any) -> None:
    paths = jsonpath_rfc9535.find(record["selector"], record["document"]).paths()
    assert paths in record.get("results_paths", [record.get("result_paths")])
