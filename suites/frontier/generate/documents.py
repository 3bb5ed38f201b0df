"""Prints vectors/frontier/cases/document.json: documents for a verifier, each with its ids computed after its fault."""

import copy
import hashlib
import json
from typing import Any

Json = Any
ABSENT = object()
ZEROS = "0" * 64
REFUSAL = '{"code":"noncanonical-frontier","profile":"frontier-error/0"}\n'


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def encode(value: Json) -> str:
    """The codec, for text that has no control character with a short escape in JSON."""
    return json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False)


def id_of(name: str, preimage: Json) -> str:
    return f"{name}:sha256:" + digest(f"corvint-{name}/0\0{encode(preimage)}")


def item(kind: str, subject: str, reason: str, related: list[str], authority: str, action: str) -> Json:
    outcome = {"authorityClass": authority, "resolutionClass": "ACTIONABLE", "nextAction": action}
    return {"kind": kind, "subjectId": subject, "reasons": [reason], "relatedIds": related} | outcome


def test_item(subject: str, claims: list[str]) -> Json:
    return item("INTENT_TEST", subject, "TEST_NOT_MATCHED", claims, "CALLER_REPORTED", "SUPPLY_TEST_OBSERVATION")


HUNKS, CLAIMS = ([f"{kind}:sha256:{digest(number)}" for number in "12"] for kind in ("hunk", "claim"))
OIDS = {"baseRevision": "base", "targetRevision": "target", "intentBlobOid": "intent"}
VALID: Json = {
    "profile": "frontier/0",
    "frontierState": "OPEN",
    "inputs": {f"{name}Sha256": digest(name) for name in ("cem", "lrf", "ocm")}
    | {"policy": "strict-v0", "tcqId": f"tcq:sha256:{digest('tcq')}", "testMode": "STATIC"},
    "scope": {key: digest(word)[:40] for key, word in OIDS.items()}
    | {
        "objectFormat": "sha1",
        "excludedPath": ".corvint/change.cem.json",
        "intentPath": "docs/intent.md",
        "intentSpan": {"start": "9", "end": "120"},
        "intentSpanSha256": digest("span"),
        "patchSha256": digest("patch"),
    },
    "items": [
        item("HUNK_BASIS", HUNKS[0], "HUNK_NO_EVIDENCE", [], "NONE", "SUPPLY_HUNK_BASIS"),
        item(
            "INTENT_CHANGE",
            "GEAR-BOX-001",
            "NO_MATERIAL_CHANGE_WITNESS",
            HUNKS[1:],
            "PRODUCER_DECLARED",
            "LINK_MATERIAL_HUNK",
        ),
        test_item("GEAR-BOX-001", CLAIMS),
    ],
}


def edit(document: Json, place: str, value: Json) -> None:
    *parents, last = place.split("/")
    for key in parents:
        document = document[int(key) if key.isdecimal() else key]
    if value is ABSENT:
        document.pop(last, None)
    else:
        document[last] = copy.deepcopy(value)


def sealed(edits: dict[str, Json]) -> Json:
    """An id that is edited keeps that value, and those that follow from it are computed from it."""
    document = copy.deepcopy(VALID)
    for place, value in edits.items():
        edit(document, place, value)
    scope = document.get("scope", {})
    keys = {"blobOid": "intentBlobOid", "path": "intentPath", "span": "intentSpan", "spanSha256": "intentSpanSha256"}
    outer = ("baseRevision", "excludedPath", "objectFormat", "patchSha256", "targetRevision")
    preimage = {key: scope.get(key, "") for key in outer} | {"intent": {k: scope.get(v, "") for k, v in keys.items()}}
    if "universeId" not in edits:
        document["universeId"] = id_of("frontier-universe", preimage)
    for at, one in enumerate(document.get("items", [])):
        if f"items/{at}/id" not in edits:
            known = {key: one.get(key, "") for key in ("kind", "subjectId")}
            one["id"] = id_of("frontier-item", known | {"universeId": document.get("universeId", "")})
    if "id" not in edits:
        document["id"] = id_of("frontier", document)
    return document


def case(name: str, clauses: list[int], edits: dict[str, Json], frame: str = "{}\n") -> Json:
    document = sealed(edits)
    text = frame.format(encode(document))
    accepted = {"exit": int(bool(document.get("items"))), "stdout": text, "stderr": ""}
    return {
        "id": f"document/{name}",
        "clauses": [f"CF-V0-{number:03}" for number in clauses],
        "seam": "runner",
        "args": ["verify"],
        "input": text,
        "declared": {"candidate": "unsealed" if "id" in edits else "sealed"},
        "expect": accepted if name.startswith("valid/") else {"exit": 2, "stdout": "", "stderr": REFUSAL},
    }


def spec_example() -> Json:
    edits: dict[str, Json] = {f"inputs/{name}Sha256": ZEROS for name in ("cem", "lrf", "ocm")}
    edits |= {f"scope/{key}": ZEROS[:40] for key in OIDS} | {
        "scope/intentSpanSha256": ZEROS,
        "scope/patchSha256": ZEROS,
    }
    edits |= {"scope/intentPath": "docs/specs/change-frontier-v0.md", "scope/intentSpan": {"start": "0", "end": "1"}}
    edits |= {"inputs/tcqId": f"tcq:sha256:{ZEROS}", "items": [test_item("CF-V0-001", [f"claim:sha256:{ZEROS}"])]}
    edits |= {"items/0/id": f"frontier-item:sha256:{ZEROS}", "universeId": f"frontier-universe:sha256:{ZEROS}"}
    return case("ids/spec-example", [6, 7], edits) | {
        "title": "The spec's example is canonical, but its inner ids are zeros"
    }


WIDE = {f"scope/{key}": digest(word) for key, word in OIDS.items()} | {"scope/objectFormat": "sha256"}
SHAPES: list[tuple[str, int, str, Json]] = [
    ("policy", 5, "inputs/policy", "lenient-v0"),
    ("profile", 17, "profile", "frontier/1"),
    ("test-mode", 17, "inputs/testMode", "DYNAMIC"),
    ("missing-key", 17, "inputs/tcqId", ABSENT),
    ("unknown-key-in-scope", 17, "scope/note", ""),
    ("unknown-key-in-item", 18, "items/0/score", "1"),
    ("digest-in-capitals", 17, "inputs/cemSha256", digest("cem").upper()),
    ("oid-too-wide", 17, "scope/baseRevision", digest("base")),
    ("excluded-path", 17, "scope/excludedPath", "change.json"),
    ("empty-span", 17, "scope/intentSpan/end", "9"),
    ("padded-integer", 19, "scope/intentSpan/start", "09"),
    ("span-end-overflow", 19, "scope/intentSpan/end", str(2**63)),
    ("no-reason", 18, "items/0/reasons", []),
    ("wrong-action", 18, "items/2/nextAction", "FIX_OR_RERUN_TEST"),
    ("wrong-authority", 18, "items/2/authorityClass", "PRODUCER_DECLARED"),
    ("wrong-resolution", 18, "items/1/resolutionClass", "PROFILE_REQUIRED"),
    ("kinds-out-of-order", 20, "items", VALID["items"][::-1]),
    ("related-unsorted", 20, "items/2/relatedIds", CLAIMS[::-1]),
    ("related-repeated", 20, "items/2/relatedIds", CLAIMS[:1] * 2),
    ("unknown-key-at-top", 17, "note", ""),
    ("unknown-key-in-inputs", 17, "inputs/note", ""),
    ("unknown-key-in-span", 17, "scope/intentSpan/note", ""),
    ("reason-repeated", 16, "items/2/reasons", ["TEST_NOT_MATCHED"] * 2),
    ("reasons-out-of-order", 16, "items/2/reasons", ["TEST_NOT_MATCHED", "TEST_FAILED"]),
    (
        "later-reasons-out-of-order",
        16,
        "items/2/reasons",
        ["TEST_NOT_MATCHED", "TEST_CLAIM_UNSUPPORTED", "TEST_CLAIM_EMPTY"],
    ),
    ("unknown-reason", 18, "items/2/reasons", ["TEST_MISLAID"]),
    ("later-unknown-reason", 18, "items/2/reasons", ["TEST_NOT_MATCHED", "TEST_MISLAID"]),
    ("foreign-reason", 18, "items/2/reasons", ["HUNK_NO_EVIDENCE"]),
    ("later-foreign-reason", 18, "items/0/reasons", ["HUNK_NO_EVIDENCE", "TEST_NOT_MATCHED"]),
    ("tcq-id/bare", 17, "inputs/tcqId", digest("tcq")),
    ("tcq-id/other-prefix", 17, "inputs/tcqId", f"lrf:sha256:{digest('tcq')}"),
    ("tcq-id/capitals", 17, "inputs/tcqId", f"tcq:sha256:{digest('tcq').upper()}"),
    ("tcq-id/short", 17, "inputs/tcqId", f"tcq:sha256:{digest('tcq')[1:]}"),
    ("tcq-id/long", 17, "inputs/tcqId", f"tcq:sha256:{digest('tcq')}0"),
    ("unknown-object-format", 17, "scope/objectFormat", "sha512"),
    ("target-too-wide", 17, "scope/targetRevision", digest("target")),
    ("blob-too-wide", 17, "scope/intentBlobOid", digest("intent")),
]
BAD_PATHS = {
    "empty": "",
    "too-long": "a" * 513,
    "too-many-bytes": "é" * 257,
    "absolute": "/intent.md",
    "backslash": "docs\\intent.md",
    "control": "a\x1f.md",
    "delete": "a\x7f.md",
    "empty-segment": "docs//intent.md",
    "dot": "./intent.md",
    "dot-dot": "docs/../intent.md",
    "trailing-slash": "docs/",
}
KEYS = [
    *VALID,
    "universeId",
    *(f"{part}/{key}" for part in ("inputs", "scope") for key in VALID[part]),
    "scope/intentSpan/start",
    "scope/intentSpan/end",
    *(f"items/0/{key}" for key in [*VALID["items"][0], "id"]),
]

CASES = [
    case("valid/open", [4, 17, 18], {}),
    case("valid/empty", [4, 5, 6, 7, 17, 18, 19, 20], {"frontierState": "EMPTY", "items": []}),
    case("valid/sha256", [17], WIDE),
    case("valid/largest-span", [19], {"scope/intentSpan": {"start": "0", "end": str(2**63 - 1)}}),
    case("valid/longest-path", [17], {"scope/intentPath": ".a/..é/" + "a" * 504}),
    case(
        "valid/three-reasons",
        [16, 18],
        {"items/2/reasons": ["TEST_NOT_MATCHED", "TEST_CLAIM_EMPTY", "TEST_CLAIM_UNSUPPORTED"]},
    ),
    case("framing/no-newline", [19], {}, "{}"),
    case("framing/two-newlines", [19], {}, "{}\n\n"),
    case("framing/crlf", [19], {}, "{}\r\n"),
    case("framing/leading-newline", [19], {}, "\n{}\n"),
    case("framing/inner-space", [19], {}) | {"input": encode(sealed({})).replace(":", ": ", 1) + "\n"},
    case("ids/placeholder", [19], {"id": f"frontier:sha256:{ZEROS}"}),
    case(
        "ids/universe",
        [6],
        {"universeId": "frontier-universe:sha256:0d251d02a91bfbb4c5435a19f4b9974bcd17281901eb68e0acf3df12a687a624"},
    ),
    case("ids/item", [7], {"items/1/id": f"frontier-item:sha256:{ZEROS}"}),
    spec_example(),
    *(case(f"shape/{name}", [clause], {place: value}) for name, clause, place, value in SHAPES),
    *(case(f"shape/too-narrow/{key}", [17], WIDE | {f"scope/{key}": digest(word)[:40]}) for key, word in OIDS.items()),
    *(case(f"shape/intent-path/{name}", [17], {"scope/intentPath": path}) for name, path in BAD_PATHS.items()),
    *(
        case(f"shape/absent/{key}", [18 if key.startswith("items/") else 17], {key: ABSENT})
        for key in KEYS
        if key != "inputs/tcqId"
    ),
]

if __name__ == "__main__":
    print("[\n" + ",\n".join(json.dumps(one) for one in CASES) + "\n]")
