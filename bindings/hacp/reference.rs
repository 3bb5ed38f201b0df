//! Our own HACP validator, and its mutants. It is shown only the chain on stdin.

use std::sync::Arc;

use plumbline::{Answer, Binding, Identifier, Job, Outcome, Runner, reject};
use plumbline_hacp_reference::mutants::{self, Mutant};
use plumbline_hacp_reference::{self as hacp, Output};

use crate::program::{Program, finish, read_stdin};

#[derive(Clone)]
struct Validator(Option<Arc<Mutant>>);

impl Identifier for Validator {
    fn identify(&self, kind: &str, input: &[u8]) -> Answer<String> {
        self.0
            .as_ref()
            .map_or_else(
                || hacp::digest(kind, input),
                |mutant| mutant.digest(kind, input),
            )
            .map_err(reject)
    }
}

impl Runner for Validator {
    fn run(&self, job: &Job) -> Answer<Outcome> {
        let Output {
            stdout,
            stderr,
            exit,
        } = self
            .0
            .as_ref()
            .map_or_else(|| hacp::run(&job.input), |mutant| mutant.run(&job.input));
        Ok(Outcome::new(exit, stdout, stderr))
    }
}

fn bind(name: &str, validator: Validator) -> Binding {
    let copy = validator.clone();
    Binding::new(&plumbline_hacp::SUITE, name)
        .identifier(move || copy.clone())
        .runner(move || validator.clone())
}

plumbline::bind_all!(|| [
    bind("reference", Validator(None)).call("plumbline_hacp_reference::run(input)")
]);

plumbline::bind_all!(|| mutants::all().into_iter().map(|mutant| {
    let (name, breaks) = (mutant.name.clone(), mutant.breaks);
    bind(&name, Validator(Some(Arc::new(mutant)))).breaks(breaks)
}));

inventory::submit!(Program {
    suite: "hacp",
    main
});

fn main(args: &[String]) -> std::io::Result<u8> {
    match args {
        [] => {
            let output = hacp::run(&read_stdin()?);
            finish(output.exit, &output.stdout, &output.stderr)
        }
        [kind] if !kind.starts_with('-') => match hacp::digest(kind, &read_stdin()?) {
            Ok(digest) => finish(0, format!("{digest}\n").as_bytes(), b""),
            Err(refusal) => finish(1, b"", format!("{refusal}\n").as_bytes()),
        },
        _ => finish(
            2,
            b"",
            b"usage: plumbline reference hacp [record|start-evidence|envelope] < input.json\n",
        ),
    }
}
