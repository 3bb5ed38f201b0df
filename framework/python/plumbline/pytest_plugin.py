"""Makes a test of each case of a binding, and one of its gate."""

from __future__ import annotations

from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

import pytest

from . import _binding
from ._companion import Companion, CompanionError
from ._responder import Message, Responder

SUITES = pytest.StashKey[list["Suite"]]()
SUMMARY = "plumbline"


class Failed(Exception):
    """A verdict that has no traceback of interest."""


class Suite(pytest.Collector):
    def __init__(self, *, binding: _binding.Binding, **node: Any) -> None:
        super().__init__(**node)
        self.binding = binding
        self.companion: Companion | None = None

    def collect(self) -> Iterator[pytest.Item]:
        try:
            responder = Responder(self.binding, skips=(pytest.skip.Exception,))
            companion = self.companion or Companion(self.binding._opening, responder)
        except CompanionError as error:
            raise self.CollectError(f"error: {error}") from None
        self.companion = companion
        self.config.stash[SUITES].append(self)
        # A function costs more than a plain item, and only a function is given fixtures.
        probe = pytest.Function.from_parent(self, name="probe", callobj=nothing)
        case_class, gate_class = (CaseWithFixtures, GateWithFixtures) if probe.fixturenames else (Case, Gate)
        for index, case in enumerate(companion.cases):
            yield case_class.from_parent(self, name=case["id"], companion=companion, index=index)
        yield gate_class.from_parent(self, name="gate", companion=companion)


def nothing() -> None:
    pass


class Test(pytest.Item):
    def __init__(self, *, companion: Companion, **node: Any) -> None:
        super().__init__(**node)
        self.companion = companion
        self.message = ""

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if isinstance(excinfo.value, (Failed, CompanionError)):
            return str(excinfo.value)
        shown: Any = self._repr_failure_py(excinfo, style or self.config.getoption("tbstyle").replace("auto", "long"))
        if self.message:
            shown.addsection("plumbline", self.message)
        return shown

    def _traceback_filter(self, excinfo: pytest.ExceptionInfo[BaseException]) -> Any:
        """It begins at the binding's own function."""
        ours = [at for at, entry in enumerate(excinfo.traceback) if Path(entry.path).parent == Path(__file__).parent]
        return excinfo.traceback[ours[-1] + 1 if ours else 0 :] or excinfo.traceback


class Case(Test):
    def __init__(self, *, index: int, **node: Any) -> None:
        super().__init__(**node)
        self.index = index

    def runtest(self) -> None:
        responder = self.companion.responder
        responder.raised = None
        verdict = self.companion.case(self.index)
        self.message = verdict.get("message", "")
        if verdict["status"] == "skip":
            pytest.skip(self.message)
        elif verdict["status"] == "known":
            pytest.xfail(self.message)
        elif verdict["status"] != "pass":
            # Raised again, it takes the traceback and --pdb into the library. pytest obeys its own exceptions.
            raised: object = responder.raised
            if isinstance(raised, Exception) and not type(raised).__module__.startswith(("_pytest", "unittest")):
                raise raised
            raise Failed(self.message)


class Gate(Test):
    def runtest(self) -> None:
        # Under xdist, most of the selected cases have gone to other workers.
        cases = [item for item in self.session.items if isinstance(item, Case) and item.companion is self.companion]
        verdict = self.companion.gate([case.index for case in cases])
        self.add_report_section("call", SUMMARY, verdict["summary"])
        if verdict["status"] != "pass":
            raise Failed(verdict["message"])


class WithFixtures(pytest.Function):
    def __init__(self, **node: Any) -> None:
        super().__init__(callobj=nothing, **node)


class CaseWithFixtures(Case, WithFixtures):
    pass


class GateWithFixtures(Gate, WithFixtures):
    pass


def pytest_configure(config: pytest.Config) -> None:
    config.stash[SUITES] = []
    config.pluginmanager.register(Closer(config))
    _binding.sessions.append(_binding.Session())


def pytest_unconfigure(config: pytest.Config) -> None:
    _binding.sessions.pop()
    for companion in {suite.companion for suite in config.stash[SUITES]}:
        if companion:
            companion.stop()


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makeitem(collector: pytest.Collector, name: str, obj: object) -> list[Suite] | None:
    if not isinstance(obj, _binding.Binding):
        return None
    uncollected = _binding.sessions[-1].uncollected
    if obj not in uncollected:
        return []
    uncollected.remove(obj)
    return [Suite.from_parent(collector, name=name, binding=obj)]


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report(collector: pytest.Collector) -> Generator[None, Any, None]:
    """Adds each binding that was made while a module was imported, but that no variable of the module holds."""
    report = (yield).get_result()
    uncollected = _binding.sessions[-1].uncollected
    if not isinstance(collector, pytest.Module):
        return
    for number, binding in enumerate(list(uncollected), start=1):
        file = Path(binding._opening["file"])
        if file == collector.path or not any(file.match(name) for name in collector.config.getini("python_files")):
            uncollected.remove(binding)
            if report.passed:
                report.result.append(Suite.from_parent(collector, name=f"binding{number}", binding=binding))


def pytest_collection_finish() -> None:
    _binding.sessions[-1].has_collected = True


class Closer:
    """Runs each gate last, and does its work where a filter has left it out."""

    def __init__(self, config: pytest.Config) -> None:
        self.is_worker = hasattr(config, "workerinput")
        self.summaries: list[str] = []

    # It is registered after pytest-randomly's wrapper, and so goes around it.
    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> Generator[None, None, None]:
        yield
        items.sort(key=lambda item: isinstance(item, Gate))

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_call(self, item: pytest.Item) -> None:
        if self.is_worker and isinstance(item, Case) and item.companion.is_blessing:
            gates = (other for other in reversed(item.session.items) if isinstance(other, Gate))
            if not any(gate.companion is item.companion for gate in gates):
                raise Failed("under xdist only the gate can bless; select it too, or leave out -n")

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[None]) -> Generator[None, Any, None]:
        """A module's `xfail` mark excuses nothing here. Only the baseline does."""
        report = (yield).get_result()
        has_failed = call.excinfo is not None and isinstance(call.excinfo.value, Exception)
        if isinstance(item, Test) and has_failed and hasattr(report, "wasxfail"):
            del report.wasxfail
            report.outcome = "failed"

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when == "call":
            self.summaries += [text for title, text in report.sections if title == f"Captured {SUMMARY} call"]

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if self.is_worker or session.exitstatus == pytest.ExitCode.INTERRUPTED:
            return
        for suite in session.config.stash[SUITES]:
            verdict = self._close(suite)
            self.summaries += [verdict[key] for key in ("summary", "message") if key in verdict]
            if verdict["status"] != "pass" and session.exitstatus == pytest.ExitCode.OK:
                session.exitstatus = pytest.ExitCode.TESTS_FAILED

    @staticmethod
    def _close(suite: Suite) -> Message:
        assert suite.companion
        try:
            return suite.companion.close()
        except CompanionError as error:
            return {"status": "fail", "message": f"error: {error}"}

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self.summaries:
            terminalreporter.section(SUMMARY)
            terminalreporter.write_line("\n".join(self.summaries))
