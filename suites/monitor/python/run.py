"""Runs the Monitor Protocol's 31 checks, or the 34 of release 0.2.0, with the standard library only."""

import argparse
import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlsplit

from api import NO_REPLY, Api, Failed, Settings, Skipped
from checks import CHECKS, OF_0_2_0


def read_arguments() -> tuple[Settings, argparse.Namespace]:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--base", required=True, help="the server's URL, without /mp/v0")
    parser.add_argument("--subjects", default="", help="subjects that may be claimed, as a,b,c")
    parser.add_argument("--admin-token", default=os.environ.get("PLUMBLINE_ADMIN_TOKEN"), help="lets C17 delete data")
    parser.add_argument("--registration-token", default=os.environ.get("PLUMBLINE_REGISTRATION_TOKEN"))
    parser.add_argument("--schemas", type=Path, default=Path(__file__).parent.parent / "vectors", help="a folder")
    parser.add_argument(
        "--release", choices=["0.1.3", "0.2.0"], default="0.1.3", help="the one that the server follows"
    )
    parser.add_argument("--json", action="store_true")
    given = parser.parse_args()
    try:
        url = urlsplit(given.base)
        is_url = url.scheme in ("http", "https") and url.hostname and url.port != 0 and not url.username
    except ValueError:
        is_url = False
    if not is_url:
        parser.error("--base is not an HTTP URL; write it as in http://127.0.0.1:8130")
    try:
        schemas, statuses = (json.loads((given.schemas / name).read_bytes()) for name in ("schemas.json", "codes.json"))
        definitions = schemas["$defs"]
    except (OSError, ValueError, KeyError) as trouble:
        parser.error(f"--schemas must be a folder with the suite's schemas.json and codes.json: {trouble}")
    subjects = [subject.strip() for subject in given.subjects.split(",") if subject.strip()]
    tokens = (given.admin_token, given.registration_token)
    return Settings(given.base.rstrip("/"), subjects, *tokens, definitions, statuses), given


def attempt(check: Callable[[Api], None], settings: Settings) -> tuple[str, str]:
    api = Api(settings)
    try:
        check(api)
    except Skipped as why:
        return "SKIP", str(why)
    except Failed as why:
        return "FAIL", str(why)
    except (LookupError, TypeError, ValueError, AttributeError) as trouble:
        return "FAIL", f"a reply lacks a member, or has one of the wrong type: {trouble!r}"
    finally:
        api.tidy()
    return "PASS", ""


def main() -> int:
    settings, given = read_arguments()
    as_json = given.json
    # A server that never answers would otherwise cost a timeout for each check.
    _, note = attempt(CHECKS["C01"], settings)
    if NO_REPLY in note:
        print(f"set-up failed: {note}", file=sys.stderr)
        return 1
    results = []
    for name, check in CHECKS.items():
        if name in OF_0_2_0 and given.release != "0.2.0":
            continue
        status, note = attempt(check, settings)
        results.append({"id": name, "status": status, "note": note})
        if not as_json:
            print(f"{name} {status}" + (f" — {note}" if note else ""), flush=True)
    counts = {word: sum(result["status"] == word.upper() for result in results) for word in ("pass", "fail", "skip")}
    if as_json:
        head = {"suite": "monitor-protocol-conformance", "version": "0.1", "base": settings.base}
        print(json.dumps(head | counts | {"results": results}, indent=2))
    else:
        print("\n" + " · ".join(f"{count} {word.upper()}" for word, count in counts.items()))
    return 1 if counts["fail"] else 0


if __name__ == "__main__":
    sys.exit(main())
