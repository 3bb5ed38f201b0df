//! Runs a behaviour against the reference and against mutants.

use std::thread;

use plumbline_monitor_reference::mutants::{MUTANTS, Mutant};
use plumbline_monitor_reference::{Options, Server};

use crate::client::{BROKEN, Site};

/// Declares a test for each function named, with the mutants that it must expose.
macro_rules! behaviours {
    (strict in $modes:expr; $($name:ident: [$($mutant:literal),*],)*) => {
        pub const BEHAVIOURS: &[crate::harness::Behaviour] = &[$(($name, &[$($mutant),*])),*];

        mod behaviour {
            $(#[test]
            fn $name() {
                crate::harness::verify((super::$name, &[$($mutant),*]), &$modes);
            })*
        }
    };
}

pub type Behaviour = (fn(Target), &'static [&'static str]);

#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub mutant: Option<&'static Mutant>,
    pub strict: bool,
}

pub const DEFAULT: Target = Target {
    mutant: None,
    strict: false,
};

impl Target {
    pub fn start(self) -> Site {
        self.start_with(Options::default())
    }

    pub fn start_with_admin(self) -> Site {
        self.start_with(Options {
            allow_admin: true,
            ..Options::default()
        })
    }

    pub fn start_with(self, options: Options) -> Site {
        let options = Options {
            port: 0,
            strict: self.strict,
            ..options
        };
        let server = match self.mutant {
            Some(mutant) => mutant.start(options),
            None => Server::start(options),
        };
        Site {
            server: server.expect(BROKEN),
        }
    }
}

pub fn mutant(name: &str) -> &'static Mutant {
    MUTANTS
        .iter()
        .find(|mutant| mutant.name == name)
        .unwrap_or_else(|| panic!("no mutant is named {name}"))
}

pub fn verify((run, exposed): Behaviour, modes: &[bool]) {
    let servers = || exposed.iter().map(|name| Some(mutant(name))).chain([None]);
    let targets = modes
        .iter()
        .flat_map(|&strict| servers().map(move |mutant| Target { mutant, strict }));
    // Side by side, since some behaviours spend their time asleep.
    let runs: Vec<_> = targets
        .map(|target| (target, thread::spawn(move || run(target))))
        .collect();
    for (target, run) in runs {
        assert_eq!(
            held(run.join()),
            target.mutant.is_none(),
            "whether the behaviour holds for {target:?}"
        );
    }
}

/// A run that broke down before it could judge anything witnesses nothing.
pub fn held(run: thread::Result<()>) -> bool {
    let message = run
        .as_ref()
        .err()
        .and_then(|panic| panic.downcast_ref::<String>());
    assert!(
        !message.is_some_and(|message| message.starts_with(BROKEN)),
        "{message:?}"
    );
    run.is_ok()
}
