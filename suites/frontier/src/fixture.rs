//! Runs one fixture: builds its universe, invokes the runner, and has the outcome judged.

use std::path::Path;

use plumbline::Outcome;
use plumbline::report::Kind;
use plumbline::suite::{Case, Invocation, Scratch, Stop, Subject};

use crate::design::design;
use crate::document::{Expected, Likeness};
use crate::materialize::{World, materialize, snapshot};
use crate::universe::{Repeat, Universe};
use crate::{counts, judge};

pub(crate) fn check(subject: &mut Subject<'_>) -> Result<(), Stop> {
    let case = subject.case();
    if Universe::of(case)?
        .need()
        .is_some_and(|need| need.builds_its_own)
    {
        let scratch = Scratch::new()?;
        let outcome = subject.run(Invocation::new::<String>(scratch.path(), []))?;
        return judge::outcome(subject, &Expected::of(case)?, None, &outcome);
    }
    let (universe, expected, world) = build(case)?;
    #[cfg(target_os = "linux")]
    if let Some(signal) = universe.signal() {
        return crate::signals::check(subject, signal, &expected, &world);
    }
    let outcome = run(subject, &world, &world.invocation.dir)?;

    if let Some(relation) = &expected.relation {
        let other = subject.suite().cases().find(&relation.to);
        let (_, _, other) =
            build(&*other.ok_or_else(|| {
                Stop::unverifiable(format!("there is no case `{}`", relation.to))
            })?)?;
        // One universe means one repository, in which only the maps differ.
        let repository = if relation.is == Likeness::SameUniverse {
            &world.invocation.dir
        } else {
            &other.invocation.dir
        };
        judge::relation(relation.is, &run(subject, &other, repository)?, &outcome)
            .map_err(|stop| stop.during(format!("beside `{}`", relation.to)))?;
    }
    if universe.repeat == Some(Repeat::TwoProcesses) {
        subject.restart();
        let (_, _, copy) = build(case)?;
        // Such bytes differ anew on each attempt, so they are not shown for a baseline to pin.
        if run(subject, &copy, &copy.invocation.dir)?.stdout != outcome.stdout {
            return Err(Stop::fail(
                Kind::Mismatch,
                "a second process, on a copy of the repository, printed other bytes",
            ));
        }
    }
    judge::outcome(subject, &expected, Some(&world.facts), &outcome)
}

fn build(case: &Case) -> Result<(Universe, Expected, World), Stop> {
    let (mut universe, mut expected) = (Universe::of(case)?, Expected::of(case)?);
    if let Some((limit, count)) = universe.count()? {
        expected.items = counts::expand(&mut universe, limit, count);
    }
    let world = materialize(&universe, &design(&universe))?;
    Ok((universe, expected, world))
}

/// Runs with a world's arguments, and holds the run to CF-V0-033.
fn run(subject: &mut Subject<'_>, world: &World, repository: &Path) -> Result<Outcome, Stop> {
    let watched = if repository == world.invocation.dir {
        world.scratch.path()
    } else {
        repository
    };
    let before = snapshot(watched)?;
    let outcome = subject.run(Invocation::new(repository, &world.invocation.args))?;
    let after = snapshot(watched)?;
    match before
        .keys()
        .chain(after.keys())
        .find(|path| before.get(*path) != after.get(*path))
    {
        Some(path) => Err(Stop::fail(
            Kind::Mismatch,
            format!("the run changed `{}`", path.display()),
        )),
        None => Ok(outcome),
    }
}
