"""The protocol's routes, as the checks call them. Every reply is held to its schemas."""

import http.client
import json
import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import urlsplit

from schema import misfit

READING = "test.conformance.reading"
CONTRADICTION = "test.conformance.contradiction"
RESOLVED = "test.conformance.contradiction_resolved"
PERSON = "human:conformance"
RECORD = "ai.mentu.monitor."
NO_REPLY = "no reply from the server"
TIMEOUT_SECONDS = 15
RESPONSE_BYTES = 8 << 20
# Long enough for a deadline of one second to pass on a server whose clock counts whole seconds.
PATIENCE_SECONDS = 2.5

Json = Any


class Failed(Exception):
    """The server broke the rule under test, or gave no answer."""


class Skipped(Exception):
    """The server does not offer what the check needs."""


def demand(holds: object, otherwise: str) -> None:
    if not holds:
        raise Failed(otherwise)


def unique() -> str:
    return secrets.token_hex(6)


def changed(usual: Json, changes: Json) -> Json:
    """The usual members with some replaced, or removed by None."""
    return {name: value for name, value in (usual | changes).items() if value is not None}


@dataclass(frozen=True)
class Settings:
    base: str
    subjects: list[str]
    admin_token: str | None
    registration_token: str | None
    definitions: Json
    statuses: dict[str, int]


@dataclass(frozen=True)
class Handle:
    """A monitor or a subscription, with its token and the reply that made it."""

    id: str
    path: str
    token: str | None
    made: Json

    def showing(self, token: str | None) -> "Handle":
        return replace(self, token=token)


@dataclass(frozen=True)
class Answer:
    what: str
    status: int
    body: Json

    def has(self, status: int) -> Json:
        demand(self.status == status, f"{self.what}: the status is {self.status}, not {status}")
        return self.body

    def refuses(self, code: str) -> Json:
        found = self.body["code"] if self.status >= 400 else f"the status {self.status}"
        demand(found == code, f"{self.what}: {found} came, not {code}")
        return self.body

    def handle(self, collection: str, kind: str, token: str) -> Handle:
        made = self.has(201)
        return Handle(made[kind]["id"], f"/{collection}/{made[kind]['id']}", made[token], made)


@dataclass
class Api:
    settings: Settings
    undo: list[tuple[Handle, str, Json]] = field(default_factory=list)
    issued: list[str] = field(default_factory=list)

    def send(self, what: str, method: str, path: str, token: str | None, body: Json = None, **headers: str) -> Answer:
        url = urlsplit(self.settings.base)
        opener = http.client.HTTPSConnection if url.scheme == "https" else http.client.HTTPConnection
        connection = opener(url.netloc, timeout=TIMEOUT_SECONDS)
        headers |= {"content-type": "application/json"} | ({"authorization": f"Bearer {token}"} if token else {})
        try:
            connection.request(method, f"{url.path}/mp/v0{path}", None if body is None else json.dumps(body), headers)
            response = connection.getresponse()
            demand(response.status < 500, f"{what}: the server broke, with the status {response.status}")
            answer = Answer(what, response.status, json.loads(response.read(RESPONSE_BYTES)))
        except (OSError, http.client.HTTPException) as trouble:
            raise Failed(f"{what}: {NO_REPLY}: {trouble}") from trouble
        except (ValueError, RecursionError) as trouble:
            raise Failed(f"{what}: the reply is not JSON") from trouble
        finally:
            connection.close()
        self.check_objects(answer)
        self.check_tokens(answer)
        return answer

    def check_tokens(self, answer: Answer) -> None:
        """A token is shown once, in the reply that makes it."""
        text = json.dumps(answer.body)
        demand(all(token not in text for token in self.issued), f"{answer.what}: the reply holds an earlier token")
        made = (answer.body.get(name) for name in ("token", "owner_token", "subscribe_token"))
        # A shorter one could be in a reply by chance.
        self.issued += [token for token in made if isinstance(token, str) and len(token) >= 12]

    def check(self, kind: str, value: Json) -> None:
        fault = misfit(self.settings.definitions[kind], value, self.settings.definitions)
        demand(fault is None, f"the {kind} breaks its schema: {fault}")

    def check_objects(self, answer: Answer) -> None:
        if answer.status >= 400:
            self.check("error", answer.body)
            code = answer.body["code"]
            demand(self.settings.statuses[code] == answer.status, f"{code} came with the status {answer.status}")
            return
        for kind in ("monitor", "observation", "subscription", "lease"):
            # Under the singular, some routes give only an id.
            single = [answer.body[kind]] if isinstance(answer.body.get(kind), dict) else []
            for value in single + answer.body.get(f"{kind}s", []):
                self.check(kind, value)

    def post(self, to: Handle, action: str, body: Json) -> Answer:
        return self.send(action, "POST", f"{to.path}/{action}", to.token, body)

    def discover(self) -> Json:
        return self.send("discover", "GET", "/discover", None).has(200)

    def monitor(self, **changes: Json) -> Handle:
        usual = {
            "id": f"c-{unique()}",
            "name": "conformance",
            "owner": "agent:conformance",
            "horizon": "minute",
            "capabilities": ["observe", "react", "act"],
            "visibility": "public",
            "source": {"kind": "shell", "ref": "conformance"},
            "types": [READING, CONTRADICTION, RESOLVED],
        }
        answer = self.send("create", "POST", "/monitors", self.settings.registration_token, changed(usual, changes))
        monitor = answer.handle("monitors", "monitor", "owner_token")
        self.undo.append((monitor, "retire", {"reason": "the check is over"}))
        return monitor

    def get(self, monitor: Handle, kind: str) -> Answer:
        answer = self.send(
            f"get the {kind}", "GET", monitor.path + ("/state" if kind == "state" else ""), monitor.token
        )
        if answer.status < 400:
            self.check(kind, answer.body)
        return answer

    def try_subscribe(self, monitor: Handle, **changes: Json) -> Answer:
        usual = {"monitor": monitor.id, "subscriber": f"s-{unique()}", "capabilities": ["observe"]}
        return self.send("subscribe", "POST", "/subscriptions", monitor.token, changed(usual, changes))

    def subscribe(self, monitor: Handle, **changes: Json) -> Handle:
        return self.try_subscribe(monitor, **changes).handle("subscriptions", "subscription", "token")

    def resubscribe(self, monitor: Handle, old: Handle, **changes: Json) -> Handle:
        return self.subscribe(monitor.showing(old.token), subscriber=old.made["subscription"]["subscriber"], **changes)

    def reader(self, monitor: Handle, *types: str) -> Handle:
        return self.subscribe(monitor.showing(None), filter={"types": types} if types else {})

    def worker(self, monitor: Handle) -> Handle:
        return self.subscribe(monitor, capabilities=["observe", "act"])

    def try_publish(self, monitor: Handle, **changes: Json) -> Answer:
        usual = {"type": READING, "subject": "probe-1", "data": {"value": 1}, "tier": "measured", "origin": "probe"}
        return self.post(monitor, "observations", changed(usual, changes))

    def publish(self, monitor: Handle, **changes: Json) -> Json:
        observation = self.try_publish(monitor, **changes).has(201)["observation"]
        demand(observation["id"].isdecimal(), "an observation's id is not its number")
        return observation

    def readings(self, monitor: Handle, count: int) -> list[int]:
        return [int(self.publish(monitor, data={"value": value})["id"]) for value in range(count)]

    def try_pull(self, subscription: Handle, query: str = "") -> Answer:
        return self.send("pull", "GET", f"{subscription.path}/pull?{query}".rstrip("?"), subscription.token)

    def pull(self, subscription: Handle, query: str = "") -> Json:
        page = self.try_pull(subscription, query).has(200)
        for name in ("cursor", "next", "head", "lag"):
            demand(isinstance(page[name], int) and page[name] >= 0, f"pull: the reply has no whole number `{name}`")
        return page

    def numbers(self, subscription: Handle, query: str = "") -> list[int]:
        return [int(event["id"]) for event in self.pull(subscription, query)["observations"]]

    def ack(self, subscription: Handle, cursor: Json) -> Answer:
        return self.post(subscription, "ack", {"cursor": cursor})

    def records(self, witness: Handle, name: str) -> list[Json]:
        events = self.pull(witness, "limit=200")["observations"]
        return [event["data"]["payload"] for event in events if event["type"] == RECORD + name]

    def lease_subject(self, monitor: Handle) -> str:
        subject = next(iter(self.settings.subjects), f"subject-{unique()}")
        self.publish(monitor, subject=subject)
        return subject

    def claim(self, worker: Handle, subject: str, seconds: int = 60) -> Answer:
        self.undo.append((worker, "leases/release", {"subject": subject}))
        return self.post(worker, "leases/claim", {"subject": subject, "lease_duration_seconds": seconds})

    def lease(self, worker: Handle, action: str, subject: str) -> Answer:
        return self.post(worker, f"leases/{action}", {"subject": subject, "outcome": "done", "reason": "conformance"})

    def tidy(self) -> None:
        """Leaves no lease held and no monitor live."""
        for handle, action, body in reversed(self.undo):
            try:
                self.post(handle, action, body)
            except Failed:
                continue


def after_a_second(happened: Callable[[], bool]) -> bool:
    """Waits out a deadline of one second that has just been set."""
    began = time.monotonic()
    time.sleep(1)
    while True:
        is_last_try = time.monotonic() - began >= PATIENCE_SECONDS
        outcome = happened()
        if outcome or is_last_try:
            return outcome
        time.sleep(0.1)
