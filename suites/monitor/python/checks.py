"""Upstream's 31 checks, step for step as the Rust suite has them. Each is named by its id."""

from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

from api import (
    CONTRADICTION,
    PERSON,
    READING,
    RECORD,
    RESOLVED,
    Api,
    Handle,
    Json,
    Skipped,
    after_a_second,
    demand,
    unique,
)


def feed(api: Api) -> tuple[Handle, Handle, list[int]]:
    monitor = api.monitor()
    return monitor, api.reader(monitor, READING), api.readings(monitor, 3)


def rivals(api: Api) -> tuple[Handle, Handle, Handle, str]:
    monitor = api.monitor()
    return monitor, api.worker(monitor), api.worker(monitor), api.lease_subject(monitor)


def c01(api: Api) -> None:
    found = api.discover()
    demand(isinstance(found["supportedVersions"][0], str), "discovery lists no supported version")
    demand(isinstance(found["capabilities"], dict), "discovery has no `capabilities`")
    demand(isinstance(found["serverInfo"]["name"], str), "discovery has no `serverInfo` with a name")
    demand(isinstance(found["ttlMs"], int | float), "discovery has no `ttlMs`")


def c02(api: Api) -> None:
    monitor = api.monitor().showing(None)
    refusal = api.try_subscribe(monitor, filter={"typo": ["a"]}).refuses("INVALID_FILTER")
    demand("types" in refusal["known_keys"], "the refusal does not list the known keys")
    api.subscribe(monitor, filter={"subjects": ["a"]})


def c03(api: Api) -> None:
    monitor = api.monitor().showing(None)
    for unknown in ("test.conformance.nothing", "test.nothing.*"):
        refusal = api.try_subscribe(monitor, filter={"types": [unknown]}).refuses("INVALID_FILTER")
        demand(READING in refusal["known_types"], "the refusal does not list the known types")
    api.reader(monitor, READING, "test.conformance.*")


def c04(api: Api) -> None:
    for owner in ("agent:conformance", PERSON):
        monitor = api.monitor(owner=owner)
        api.try_publish(monitor, tier="src", origin="agent").refuses("TIER_NOT_ASSERTABLE")
        api.publish(monitor, tier="unverified", origin="agent")


def c05(api: Api) -> None:
    _, reader, numbers = feed(api)
    pages = [api.pull(reader), api.pull(reader)]
    for page in pages:
        demand(
            [int(event["id"]) for event in page["observations"]] == numbers, "a pull did not give what was published"
        )
    demand(pages[0]["cursor"] == pages[1]["cursor"], "a pull moved the cursor")


def c06(api: Api) -> None:
    _, reader, numbers = feed(api)
    api.ack(reader, numbers[2]).has(200)
    api.ack(reader, numbers[2] - 1).refuses("CURSOR_BACKWARDS")
    demand(api.pull(reader)["cursor"] == numbers[2], "a refused ack moved the cursor")
    api.ack(reader, numbers[2]).has(200)


def c07(api: Api) -> None:
    monitor = api.monitor()
    narrow, reader = api.reader(monitor, CONTRADICTION), api.reader(monitor)
    wanted, last = api.publish(monitor, type=CONTRADICTION)["id"], api.readings(monitor, 1)[0]
    narrowed, whole = api.pull(narrow), api.pull(reader)
    demand([event["id"] for event in narrowed["observations"]] == [wanted], "the filter did not select just its type")
    demand(narrowed["head"] == whole["head"] == last, "`head` is not the monitor's highest number for both subscribers")


def c08(api: Api) -> None:
    monitor = api.monitor()
    reader, reading = api.reader(monitor, READING, CONTRADICTION), api.readings(monitor, 1)
    api.publish(monitor, type=CONTRADICTION)
    api.publish(monitor, type=RESOLVED)
    api.try_pull(reader, f"types={RESOLVED}").refuses("INVALID_FILTER")
    demand(api.numbers(reader, f"types={READING}") == reading, "an inline filter did not narrow")
    demand(api.numbers(reader, f"types={READING},{RESOLVED}") == reading, "an inline filter widened")


def c09(api: Api) -> None:
    monitor = api.monitor()
    reader, published = api.reader(monitor), api.readings(monitor, 1)
    events = api.pull(reader)["observations"]
    demand(all(datetime.fromisoformat(event["time"]).tzinfo for event in events), "a `time` is not RFC 3339")
    reading = {int(event["id"]): event for event in events}[published[0]]
    served = [reading[name] for name in ("type", "subject", "tier", "origin")] + [reading["data"]["value"]]
    demand(served == [READING, "probe-1", "measured", "probe", 0], "the reading is not served as it was published")


def c10(api: Api) -> None:
    monitor = api.monitor()
    reader = api.reader(monitor)
    api.readings(monitor, 3)
    sequences = [event["sequence"] for event in api.pull(reader)["observations"]]
    demand(len(sequences) >= 3 and sequences == sorted(set(sequences)), "the sequences do not rise strictly")


def c11(api: Api) -> None:
    monitor, worker, _, subject = rivals(api)
    observer = api.reader(monitor)
    api.claim(observer, subject).refuses("CAPABILITY_MISSING")
    api.claim(worker, subject).has(201)
    for action in ("renew", "complete", "release", "reject"):
        api.lease(observer, action, subject).refuses("CAPABILITY_MISSING")


def c12(api: Api) -> None:
    _, first, second, subject = rivals(api)
    with ThreadPoolExecutor() as pool:
        answers = sorted(pool.map(lambda worker: api.claim(worker, subject), (first, second)), key=lambda a: a.status)
    holder = answers[0].has(201)["lease"]["holder"]
    demand(
        holder and answers[1].refuses("LEASE_HELD")["holder"] == holder, "the loser was not told who holds the lease"
    )


def c13(api: Api) -> None:
    _, first, second, subject = rivals(api)
    api.claim(first, subject, 1).has(201)

    def is_taken() -> bool:
        answer = api.claim(second, subject)
        return not answer.refuses("LEASE_HELD") if answer.status == 409 else bool(answer.has(201))

    demand(after_a_second(is_taken), "a lease of 1 s was still held after 2.5 s")
    api.lease(first, "complete", subject).refuses("LEASE_LOST")


def c14(api: Api) -> None:
    monitor, reason = api.monitor(), {"reason": "conformance"}
    witness, leaver = api.reader(monitor, RECORD + "*"), api.reader(monitor)
    api.post(monitor, "pause", reason).has(200)
    api.try_publish(monitor).refuses("UNAVAILABLE")
    api.post(monitor, "resume", reason).has(200)
    api.publish(monitor)
    api.post(leaver, "retire", reason).has(200)
    demand(
        all(event["type"] != READING for event in api.pull(witness)["observations"]), "a prefix let a reading through"
    )
    actions = {record["action"] for record in api.records(witness, "configured")}
    demand({"pause", "resume"} <= actions, "the pause or the resume was not logged")
    retired = [record["subscription"] for record in api.records(witness, "subscription_retired")]
    demand(leaver.id in retired, "the subscription's retirement was not logged")
    api.post(monitor, "retire", reason).has(200)
    api.try_publish(monitor).refuses("UNAVAILABLE")


def c15(api: Api) -> None:
    monitor = api.monitor()
    unfed = api.get(monitor.showing(None), "state").has(200)["confidence"]
    demand(unfed["value"] is None and unfed["inputs"]["missing"], "a monitor with no reading has a confidence")
    api.readings(monitor, 1)
    fed = api.get(monitor.showing(None), "state").has(200)["confidence"]
    demand(fed["value"] is None or not fed["inputs"]["missing"], "a confidence is given though inputs are missing")


def c16(api: Api) -> None:
    monitor = api.monitor()
    witness = api.reader(monitor)
    api.try_publish(monitor, tier="nonsense").refuses("UNKNOWN_VOCABULARY")
    logged = any(record["raw"].get("tier") == "nonsense" for record in api.records(witness, "rejected"))
    demand(logged, "the refusal was not logged with its raw input")


def c18(api: Api) -> None:
    private, public = api.monitor(visibility="private"), api.monitor()
    for monitor, is_open in (
        (private.showing(None), False),
        (private.showing(public.token), False),
        (private, True),
        (public.showing(None), True),
    ):
        listed = [found["id"] for found in api.send("list", "GET", "/monitors", monitor.token).has(200)["monitors"]]
        demand((monitor.id in listed) == is_open, "a monitor is not listed just for those who may see it")
        for kind in ("monitor", "state"):
            api.get(monitor, kind).has(200 if is_open else 404)
        api.try_subscribe(monitor).has(201 if is_open else 404)


def c19(api: Api) -> None:
    monitor = api.monitor()
    witness, reading, patient = api.reader(monitor), api.readings(monitor, 1)[0], api.reader(monitor)
    api.ack(patient, reading).has(200)
    mute = api.resubscribe(monitor, patient, retire_after_mute_seconds=1)

    def is_retired() -> bool:
        return any(record["subscription"] == mute.id for record in api.records(witness, "subscription_retired"))

    demand(after_a_second(is_retired), "no retirement was logged within 2.5 s of a threshold of 1 s")
    demand(api.try_pull(mute).refuses("NOT_FOUND")["retired"] is True, "the refusal does not say `retired`")
    resumed = api.resubscribe(monitor, mute).made["subscription"]
    demand((resumed["id"], resumed["cursor"]) == (patient.id, reading), "subscribing again lost the id or the cursor")


def c20(api: Api) -> None:
    _, reader, numbers = feed(api)
    first = api.ack(reader, numbers[1]).has(200)
    demand(api.ack(reader, numbers[1]).has(200) == first, "a repeated ack gave another result")


def c20b(api: Api) -> None:
    _, worker, _, subject = rivals(api)
    first, again = api.claim(worker, subject).has(201), api.claim(worker, subject, 600).has(200)
    demand(again["idempotent"] is True, "a repeated claim is not marked `idempotent`")
    demand(again["lease"] == first["lease"], "a repeated claim gave another lease")


def c21(api: Api) -> None:
    monitor = api.monitor()
    reader, original = api.reader(monitor, READING), api.publish(monitor, data={"value": 41})
    pair = {"source": original["source"], "id": original["id"]}
    corrected = api.publish(monitor, data={"value": 42}, supersedes=pair)
    demand(corrected["data"]["provenance"]["supersedes"] == pair, "the correction does not say what it supersedes")
    api.ack(reader, int(corrected["id"]) + 1).has(200)
    values = [event["data"]["value"] for event in api.pull(reader, f"cursor={original['id']}")["observations"]]
    demand(values == [41, 42], "a replay does not give the original and then its correction")


def c22(api: Api) -> None:
    _, reader, numbers = feed(api)
    api.ack(reader, numbers[1]).has(200)
    demand(api.numbers(reader) == numbers[1:], "after an ack, delivery does not begin just at the cursor")
    api.ack(reader, numbers[2] + 1).has(200)
    demand(not api.numbers(reader), "what was acknowledged came again")


def c23(api: Api) -> None:
    monitor = api.monitor()
    worker, other = api.worker(monitor), api.reader(monitor)
    body = {
        "cursor": 1,
        "reason": "conformance",
        "subject": f"subject-{unique()}",
        "type": READING,
        "patch": {"name": "x"},
    }
    for token in ("not-the-token", None, other.token):
        api.try_pull(worker.showing(token)).refuses("UNAUTHORIZED")
        for action in ("ack", "seek", "renew", "leases/claim", "retire"):
            api.post(worker.showing(token), action, body).refuses("UNAUTHORIZED")
        for action in ("observations", "update", "pause", "resume", "retire"):
            api.post(monitor.showing(token), action, body).refuses("UNAUTHORIZED")
    api.pull(worker)
    api.publish(monitor)


def c24(api: Api) -> None:
    _, worker, rival, subject = rivals(api)
    api.claim(worker, subject).has(201)
    api.lease(rival, "complete", subject).refuses("LEASE_LOST")
    demand(api.lease(worker, "complete", subject).has(200)["ok"] is True, "completing did not say `ok`")


def c25(api: Api) -> None:
    monitor, reader, numbers = feed(api)
    api.ack(reader, numbers[2] + 1).has(200)
    api.readings(api.monitor(), 2)
    caught_up = api.pull(reader)
    demand(caught_up["head"] == numbers[2], "`head` is not the monitor's own highest number")
    demand(caught_up["lag"] == 0, "`lag` is not 0 for a subscriber that has caught up")
    api.readings(monitor, 1)
    demand(api.pull(reader)["lag"] == 1, "`lag` is not 1 when one observation is waiting")


def is_at_the_top(event: Json) -> bool:
    return event["tier"] == "src" or event["verified"] in ("human_verified", "certified")


def c26(api: Api) -> None:
    of_agent, of_person = api.monitor(), api.monitor(owner=PERSON)
    delegated = {"tier": "src", "origin": "human", "actor": "agent:worker"}
    claims: list[tuple[Handle, Json]] = [
        (of_agent, {"tier": "src", "origin": None}),
        (of_agent, {"tier": "src", "origin": "human", "actor": PERSON}),
        (of_agent, {"origin": "human", "actor": PERSON}),
        (of_agent, {"origin": "agent", "verification": "human_verified"}),
        (of_agent, {"origin": "agent", "verification": "certified"}),
        (of_person, {"origin": "human", "actor": "agent:worker"}),
        (of_person, delegated | {"on_behalf_of": "human:stranger"}),
    ]
    for monitor, claim in claims:
        answer = api.try_publish(monitor, **claim)
        if answer.status < 400:
            event = answer.has(201)["observation"]
            climbed = (
                is_at_the_top(event) or event["origin"] == "human" or event["data"]["provenance"].get("on_behalf_of")
            )
            demand(not climbed, f"{claim} was stored as claimed")
    event = api.publish(of_person, **delegated, on_behalf_of=PERSON)
    kept = [event["tier"], event["actor"], event["data"]["provenance"]["on_behalf_of"]]
    demand(kept == ["src", "agent:worker", PERSON], "naming the owner did not keep the tier and both names")
    plain = api.publish(of_person, actor=PERSON, tier=None, origin=None)
    demand(not is_at_the_top(plain), "a field that was left out defaulted to the top")


def c27(api: Api) -> None:
    _, reader, numbers = feed(api)
    for cursor in ("abc", 1.5, -1):
        api.ack(reader, cursor).refuses("INVALID")
    api.try_pull(reader, "cursor=abc").refuses("INVALID")
    api.ack(reader, numbers[0]).has(200)


def c28(api: Api) -> None:
    monitor = api.monitor()
    for capability in ("act", "react"):
        api.try_subscribe(monitor.showing(None), capabilities=["observe", capability]).refuses("CAPABILITY_MISSING")
    api.reader(monitor)
    demand("act" in api.worker(monitor).made["subscription"]["capabilities"], "the owner's token did not unlock `act`")


def c29(api: Api) -> None:
    monitor = api.monitor()
    worker, subject = api.worker(monitor), api.lease_subject(monitor)
    demand(isinstance(api.claim(worker, subject, 30).has(201)["lease"], dict), "a claim gave no lease")
    demand(api.numbers(worker), "a pull gave no observation")
    api.get(monitor, "monitor").has(200)
    api.get(monitor, "state").has(200)
    api.try_subscribe(monitor, filter={"typo": [1]}).refuses("INVALID_FILTER")
    api.try_pull(worker.showing(None)).refuses("UNAUTHORIZED")


def c30(api: Api) -> None:
    for method, path in (("GET", "/discover"), ("POST", "/subscriptions")):
        api.send("a foreign origin", method, path, None, origin="https://conformance.invalid").refuses("ORIGIN_REFUSED")
    api.discover()


def c32(api: Api) -> None:
    monitor = api.monitor()
    victim = api.reader(monitor)
    name = victim.made["subscription"]["subscriber"]
    api.try_subscribe(monitor.showing(None), subscriber=name).refuses("UNAUTHORIZED")
    api.pull(victim)


def c33(api: Api) -> None:
    if api.settings.subjects:
        raise Skipped("it would make a dead letter of a subject given with --subjects")
    _, first, second, subject = rivals(api)

    def dies() -> bool:
        api.claim(first, subject).has(201)
        return api.lease(first, "reject", subject).has(200)["dead_letter"] is True

    demand(any(dies() for _ in range(50)), "fifty rejects made no dead letter")
    api.claim(second, subject).refuses("DEAD_LETTERED")


def c34(api: Api) -> None:
    _, worker, _, subject = rivals(api)
    api.claim(api.worker(api.monitor()), subject).refuses("NOT_FOUND")
    api.claim(worker, subject).has(201)


def c17(api: Api) -> None:
    """Last, since compacting deletes the older data of every monitor."""
    (monitor, reader, numbers), token = feed(api), api.settings.admin_token
    api.ack(reader, numbers[2]).has(200)
    if token:
        api.send("compact, with --admin-token", "POST", "/admin/compact", token, {"upto_seq": numbers[0]}).has(200)
    floor = api.get(monitor, "state").has(200)["retention_floor"]
    if not token and floor <= 1:
        raise Skipped("the server has kept everything, and no --admin-token was given")
    demand(not token or floor == numbers[0] + 1, "the floor is not one past what was compacted")
    for cursor in (0, floor - 1):
        refusal = api.try_pull(reader, f"cursor={cursor}").refuses("CURSOR_EXPIRED")
        demand(refusal["retention_floor"] == floor and refusal["relist"], "the refusal lacks the floor or `relist`")
    api.pull(reader, f"cursor={floor}")


OF_0_2_0 = ("C32", "C33", "C34")
CHECKS = {"C" + name[1:]: check for name, check in list(globals().items()) if name[0] == "c" and name[1:3].isdecimal()}
