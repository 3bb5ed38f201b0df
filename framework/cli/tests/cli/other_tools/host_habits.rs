//! What a test runner's own features, such as retries and fixtures, may not do to a verdict.

use super::hosted::{Host, Hosted};
use super::hosts::{BLESS, WRONG, bound};
use crate::support::*;

#[test]
#[ignore = "needs vitest and jest"]
fn a_known_failure_that_now_hangs_is_red_and_a_retry_undoes_nothing() {
    let timeout = ["--testTimeout=1500"];
    for host in [Host::Vitest, Host::Jest] {
        let hosted = bound(host);
        if host == Host::Vitest {
            hosted
                .test(&[("BUG", "bee=once")], &["--retry=2"])
                .fails()
                .says("first attempt");
        }
        hosted.test(&[WRONG, BLESS[0], BLESS[1]], &[]).exits(0);
        hosted
            .test(&[("BUG", "bee=hang")], &timeout)
            .fails()
            .says("a different failure");
    }
}

#[test]
#[ignore = "needs pytest"]
fn pytest_runs_every_binding_with_its_fixtures_whatever_holds_it() {
    const HEAD: &str = "import plumbline, pytest
state = {'function': bytes.upper}
def make(name, function):
    plumbline.bind('suite', name=name).codec(function)
def test_other():
    pass
";
    let hosted = Hosted::bare(Host::Pytest, Project::of(&[case("a", "a")]));
    let test = |rest: &str| {
        hosted.project.write("test_a.py", format!("{HEAD}{rest}\n"));
        hosted.test(&[], &[])
    };
    test("make('x', bytes.upper)").exits(0).says("3 passed");
    test("make('x', bytes.lower); make('y', bytes.upper)").fails();
    test("pytestmark = pytest.mark.xfail\nmake('x', bytes.lower)").fails();
    test("def test_late():\n    make('x', bytes.upper)")
        .fails()
        .says("top of a test module");
    let fixture = "make('x', lambda text: state['function'](text))
@pytest.fixture(autouse=True)
def backend(monkeypatch):
    monkeypatch.setitem(state, 'function', bytes.";
    test(&format!("{fixture}upper)")).exits(0);
    test(&format!("{fixture}lower)")).fails().says("mismatch");
}
