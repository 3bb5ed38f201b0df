"""Runs a corpus against a library in one process, as its maintainer would: the time that Plumbline is measured against.

Prints each case that does not pass, then the counts as PASS/FAIL/THREW. Failing cases do not change the exit status.
"""

import os
import sys
from importlib import import_module

SUITES = ("commonmark", "json-patch", "json-schema", "jsonpath", "toml")
BINDINGS = os.path.join(os.path.dirname(os.path.abspath(__file__)), "../../../../bindings")


def main(suite: str, name: str, corpus: str) -> None:
    cases = import_module(f"suite_{suite.replace('-', '_')}").cases
    sys.path.append(os.path.join(BINDINGS, suite))
    # Cargo would rebuild the bindings for a new __pycache__ among them.
    sys.dont_write_bytecode = True
    passed = failed = threw = 0
    for case_id, passes in cases(import_module(name), corpus):
        try:
            if passes():
                passed += 1
                continue
            failed += 1
        except Exception:  # noqa: BLE001 - whatever the library throws is counted
            threw += 1
        print(case_id)
    print(f"{passed}/{failed}/{threw}")


if __name__ == "__main__":
    if len(sys.argv) != 4 or sys.argv[1] not in SUITES:
        sys.exit(f"usage: bindings/.venv/bin/python plain.py {'|'.join(SUITES)} NAME CORPUS_DIR")
    main(*sys.argv[1:])
