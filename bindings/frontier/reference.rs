//! Our own Change Frontier implementation, and its mutants. It is never shown a case's id or declaration.

use std::path::Path;
use std::process::Command;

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

/// The reference, which may wait for ever on an input that is a pipe, and so reads one in a process
/// of its own.
struct Reference;

impl Runner for Reference {
    fn run(&self, job: &Job) -> Answer<Outcome> {
        let is_pipe = |arg: &String| {
            job.dir
                .join(arg)
                .metadata()
                .is_ok_and(|found| !found.is_file() && !found.is_dir())
        };
        if !job.args.iter().any(is_pipe) {
            return CORRECT.run(job);
        }
        let mut program = Command::new(std::env::current_exe()?);
        program
            .args(["reference", "frontier"])
            .args(&job.args)
            .current_dir(&job.dir);
        Ok(program.output()?.into())
    }

    fn supports(&self) -> Capabilities {
        Runner::supports(&CORRECT)
    }
}

fn bind(name: &str, functions: Functions) -> Binding {
    let binding = Binding::new(&plumbline_frontier::SUITE, name).timeout(60);
    binding
        .codec(move || functions)
        .identifier(move || functions)
        .runner(move || functions)
}

plumbline::bind_all!(|| [bind("reference", CORRECT)
    .runner(|| Reference)
    .call("plumbline_frontier_reference::run(args, dir, input)")]);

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

#[cfg(unix)]
fn catch_interrupt() -> std::io::Result<()> {
    let mut signals = signal_hook::iterator::Signals::new([signal_hook::consts::SIGINT])?;
    std::thread::spawn(move || {
        signals.forever().next();
        // No result is printed once this is held.
        let _stdout = std::io::stdout().lock();
        let output = frontier::interrupted();
        let _ = finish(output.exit, &output.stdout, &output.stderr);
        std::process::exit(output.exit);
    });
    Ok(())
}

fn main(args: &[String]) -> std::io::Result<u8> {
    #[cfg(unix)]
    catch_interrupt()?;
    let input = if args == ["verify"] {
        read_stdin()?
    } else {
        Vec::new()
    };
    let output = frontier::run(args, &std::env::current_dir()?, &input);
    // Nor is an interrupt reported once the result has begun.
    std::mem::forget(std::io::stdout().lock());
    finish(output.exit, &output.stdout, &output.stderr)
}
