//! Our own Change Frontier implementation, and its mutants. It is never shown a case's id or declaration.

use std::path::Path;

use plumbline::{
    Answer, Binding, Capabilities, Codecer, Identifier, Job, Outcome, Runner, reject_with,
};
use plumbline_frontier_reference::mutants::{MUTANTS, Replacement};
use plumbline_frontier_reference::{self as frontier, Output, Rejection};

use crate::program::{Program, finish, read_stdin};

#[derive(Clone, Copy)]
struct Functions {
    canonicalize: fn(&[u8]) -> Result<Vec<u8>, Rejection>,
    identify: fn(&str, &[u8]) -> Result<String, Rejection>,
    run: fn(&[String], &Path, &[u8]) -> Output,
}

const CORRECT: Functions = Functions {
    canonicalize: frontier::canonicalize,
    identify: frontier::identify,
    run: frontier::run,
};

impl Codecer for Functions {
    fn canonicalize(&self, input: &[u8]) -> Answer<Vec<u8>> {
        (self.canonicalize)(input).map_err(|rejection| reject_with(rejection.label(), rejection))
    }
}

impl Identifier for Functions {
    fn identify(&self, kind: &str, input: &[u8]) -> Answer<String> {
        (self.identify)(kind, input).map_err(|rejection| reject_with(rejection.label(), rejection))
    }
}

impl Runner for Functions {
    fn run(&self, job: &Job) -> Answer<Outcome> {
        let Output {
            stdout,
            stderr,
            exit,
        } = (self.run)(&job.args, &job.dir, &job.input);
        Ok(Outcome::new(exit, stdout, stderr))
    }

    fn supports(&self) -> Capabilities {
        Capabilities::of(["candidate-document"])
    }
}

fn bind(name: &str, functions: Functions) -> Binding {
    let binding = Binding::new(&plumbline_frontier::SUITE, name).timeout(60);
    binding
        .codec(move || functions)
        .identifier(move || functions)
        .runner(move || functions)
}

plumbline::bind_all!(|| [
    bind("reference", CORRECT).call("plumbline_frontier_reference::run(args, dir, input)")
]);

plumbline::bind_all!(|| MUTANTS.iter().map(|mutant| {
    let functions = match mutant.replaces {
        Replacement::Canonicalize(canonicalize) => Functions {
            canonicalize,
            ..CORRECT
        },
        Replacement::Identify(identify) => Functions {
            identify,
            ..CORRECT
        },
        Replacement::Run(run) => Functions { run, ..CORRECT },
    };
    bind(mutant.name, functions).breaks(mutant.breaks)
}));

inventory::submit!(Program {
    suite: "frontier",
    main
});

fn main(args: &[String]) -> std::io::Result<u8> {
    let input = if args == ["verify"] {
        read_stdin()?
    } else {
        Vec::new()
    };
    let output = frontier::run(args, &std::env::current_dir()?, &input);
    finish(output.exit, &output.stdout, &output.stderr)
}
