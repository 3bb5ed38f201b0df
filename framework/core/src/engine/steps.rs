//! Runs the steps of a call case, filling in what earlier ones captured.

use std::hash::{BuildHasher, RandomState};

use crate::base::exact::Json;
use crate::base::{Error, gathered};
use crate::model::placeholders::{Captured, UNIQUE, VARIABLE, names_in};
use crate::model::report::Kind;
use crate::model::{CallStep, Case, Expect};
use crate::seams::script::{Conduit, Stage, Stop, Tried};
use crate::seams::{Call, Reply, Request};

pub(super) fn run(case: &Case, stage: &Stage<'_>, conduit: &mut dyn Conduit) -> Tried {
    let mut values = Captured::default();
    values.insert(
        UNIQUE,
        Json::of(&format!("{:012x}", RandomState::new().hash_one(()) >> 16))?,
    );
    let forbidden = case.expect.forbidden.iter().map(String::as_str);
    for name in case
        .steps
        .iter()
        .flat_map(CallStep::templates)
        .chain(forbidden)
        .flat_map(names_in)
    {
        if let Some(variable) = name.strip_prefix(VARIABLE) {
            values.insert(name, Json::of(&stage.ledger.secret(variable)?)?);
        }
    }
    case.steps.iter().enumerate().try_for_each(|(at, step)| {
        take(case, step, at == 0, &mut values, stage, conduit)
            .map_err(|stop| stop.during(format!("step {} ({})", at + 1, step.operation)))
    })
}

fn take(
    case: &Case,
    step: &CallStep,
    fresh: bool,
    values: &mut Captured,
    stage: &Stage<'_>,
    conduit: &mut dyn Conduit,
) -> Tried {
    let params = step
        .params
        .as_ref()
        .map(|params| values.in_json(params))
        .transpose()?;
    let call = Call::new(
        &step.operation,
        params,
        step.input
            .as_ref()
            .and_then(|input| stage.suite.bytes(input)),
    );
    let reply = conduit
        .exchange(&[Request::Call {
            call: Box::new(call),
            fresh,
        }])?
        .remove(0);
    let mut expect = step.expect.clone();
    expect
        .forbidden
        .extend(case.expect.forbidden.iter().cloned());
    conduit.judge(&filled(&expect, values)?, &reply)?;
    for (name, pointer) in &step.capture {
        let found = if let Reply::Result(result) = &reply {
            result.get(pointer)
        } else {
            None
        };
        values.insert(
            name,
            found.ok_or_else(|| {
                Stop::fail(
                    Kind::Mismatch,
                    format!("the result has no `{pointer}` to capture"),
                )
            })?,
        );
    }
    Ok(())
}

fn filled(written: &Expect, values: &Captured) -> Result<Expect, Error> {
    let mut expect = written.clone();
    for json in expect.result.iter_mut().chain(expect.json.values_mut()) {
        *json = values.in_json(json)?;
    }
    for text in expect
        .contains
        .iter_mut()
        .chain(expect.forbidden.iter_mut())
    {
        *text = values.in_text(text, str::to_owned);
    }
    *expect.json = gathered(
        expect
            .json
            .iter()
            .map(|(pointer, value)| (values.in_pointer(pointer), value.clone())),
    );
    expect
        .absent
        .iter_mut()
        .for_each(|pointer| *pointer = values.in_pointer(pointer));
    *expect.one_of = written
        .one_of
        .iter()
        .map(|allowed| filled(allowed, values))
        .collect::<Result<_, _>>()?;
    Ok(expect)
}
