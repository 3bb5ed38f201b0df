//! The suites and bindings that this program bundles, and how names on the command line find them.

use std::collections::BTreeSet;
use std::path::Path;

use plumbline::driver::{CORPUS_OPTION, Need, Scripts};
use plumbline::suite::{LoadedSuite, Options, SuiteOption};
use plumbline::{Binding, Error, Suite};

use crate::bundle::Bundle;
use crate::output;

/// The Rust behind a suite that has none of its own.
pub static FOLDER: Suite = plumbline_claims::folder("", "");

pub struct Catalog {
    pub suites: &'static [&'static Suite],
    /// Mutants included.
    pub registered: Vec<Binding>,
}

impl Catalog {
    pub fn new() -> Result<Self, Error> {
        Ok(Self {
            suites: plumbline_bindings::SUITES,
            registered: plumbline::driver::registered()?,
        })
    }

    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.suites.iter().map(|suite| suite.name())
    }

    /// Each option that a suite declares, once, with its heading in the help.
    pub fn options(&self) -> Vec<(String, &'static SuiteOption)> {
        let of = |heading: String, suite: &'static Suite| {
            suite
                .declared_options()
                .iter()
                .map(move |option| (heading.clone(), option))
        };
        let bundled = self
            .suites
            .iter()
            .flat_map(|suite| of(format!("Suite {}", suite.name()), suite));
        let mut seen = BTreeSet::from([CORPUS_OPTION]);
        of("Catalogues, flop among them".to_owned(), &FOLDER)
            .chain(bundled)
            .filter(|(_, option)| seen.insert(option.name))
            .collect()
    }

    /// Whether a word of the command line names a suite that has this option.
    pub fn declares(&self, word: &str, option: &str) -> bool {
        let folder = Path::new(word)
            .file_name()
            .and_then(|name| self.bundled(name.to_str()?).ok());
        let suite = folder.or_else(|| Path::new(word).exists().then_some(&FOLDER));
        suite.is_some_and(|suite| {
            suite
                .declared_options()
                .iter()
                .any(|declared| declared.name == option)
        })
    }

    pub fn bundled(&self, name: &str) -> Result<&'static Suite, Error> {
        self.suites
            .iter()
            .copied()
            .find(|suite| suite.name() == name)
            .ok_or_else(|| Error::unknown("suite", name, self.names()))
    }

    /// The suites that a bare `run` runs.
    pub fn self_contained(&self) -> impl Iterator<Item = &'static str> {
        self.suites
            .iter()
            .filter(|suite| plumbline_bindings::has_reference(suite))
            .map(|suite| suite.name())
    }

    pub fn scripts(&self) -> Scripts<'static> {
        Scripts::new(self.suites, &FOLDER)
    }

    pub fn load(&self, name: &str, options: &Options) -> Result<LoadedSuite, Error> {
        self.load_for(Need::Cases, name, options)
    }

    /// A bundled suite's name wins over a folder of that name, which `./NAME` reaches.
    pub fn load_for(
        &self,
        need: Need,
        name: &str,
        options: &Options,
    ) -> Result<LoadedSuite, Error> {
        match self.bundled(name) {
            Ok(suite) => {
                if Path::new(name).join("suite.json").is_file() {
                    output::warn(&format!(
                        "`{name}` is the bundled suite; for the folder of that name, write ./{name}"
                    ));
                }
                let loaded = suite.load_for(need, options)?;
                Bundle::embedded()?.verify(&loaded)?;
                Ok(loaded)
            }
            Err(_) if !Path::new(name).exists() && Path::new(name).extension().is_some() => {
                Err(Error::new(
                    "no such file or folder",
                    "name a catalogue, a suite's folder, or a bundled suite",
                )
                .at(name))
            }
            Err(unknown) if !Path::new(name).exists() && !name.contains(['/', '\\']) => {
                Err(unknown)
            }
            Err(_) if Path::new(name).is_file() && !Path::new(name).ends_with("suite.json") => {
                FOLDER.load_catalogue(Path::new(name), options)
            }
            Err(_) => self.scripts().load(Path::new(name), need, options),
        }
    }

    /// The bindings of a suite, less its mutants.
    pub fn bindings(&self, suite: &str) -> impl Iterator<Item = &Binding> {
        self.registered.iter().filter(move |binding| {
            binding.suite().name() == suite && binding.broken_clause().is_none()
        })
    }

    /// A mutant can be named too, to see what a suite makes of it.
    pub fn binding(&self, suite: &str, name: &str) -> Result<&Binding, Error> {
        let found = self
            .registered
            .iter()
            .find(|binding| binding.suite().name() == suite && binding.name() == name);
        found.ok_or_else(|| match self.bindings(suite).next() {
            Some(_) => Error::unknown("binding", name, self.bindings(suite).map(Binding::name)),
            None => Error::new(
                format!("there is no binding `{name}` for the suite `{suite}`"),
                "name the implementation with --adapter CMD, --command CMD, --base URL or --start CMD",
            ),
        })
    }
}
