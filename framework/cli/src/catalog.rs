//! The suites and bindings that this program bundles, and how names on the command line find them.

use std::collections::BTreeSet;
use std::path::Path;

use plumbline::driver::{CORPUS_OPTION, Need, Scripts, registered};
use plumbline::suite::{LoadedSuite, Options, SuiteOption};
use plumbline::{Binding, Error, Suite};

use crate::bundle::Bundle;
use crate::output;

/// The Rust behind a suite that has none of its own.
pub static FOLDER: Suite = plumbline_claims::folder("", "");

pub const NAME_AN_IMPLEMENTATION: &str =
    "name the implementation with --adapter CMD, --command CMD, --base URL or --start CMD";

pub struct Catalog {
    pub suites: &'static [&'static Suite],
    /// Mutants included.
    pub registered: Vec<Binding>,
}

impl Catalog {
    pub fn new() -> Result<Self, Error> {
        Ok(Self {
            suites: plumbline_bindings::SUITES,
            registered: registered()?,
        })
    }

    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.suites.iter().map(|suite| suite.name())
    }

    /// Each option that a suite declares, once, with its heading in the help.
    pub fn options(&self) -> Vec<(String, &'static SuiteOption)> {
        let mut headed = vec![("Catalogues, flop among them".to_owned(), &FOLDER)];
        for suite in self.suites {
            headed.push((format!("Suite {}", suite.name()), suite));
        }
        let mut seen = BTreeSet::from([CORPUS_OPTION]);
        let mut options = Vec::new();
        for (heading, suite) in headed {
            for option in suite.declared_options() {
                if seen.insert(option.name) {
                    options.push((heading.clone(), option));
                }
            }
        }
        options
    }

    /// Whether a word of the command line names a suite that has this option.
    pub fn declares(&self, word: &str, option: &str) -> bool {
        let path = Path::new(word);
        let name = path.file_name().and_then(|name| name.to_str());
        let bundled = name.and_then(|name| self.bundled(name).ok());
        let suite = bundled.or_else(|| path.exists().then_some(&FOLDER));
        let mut declared = suite.into_iter().flat_map(Suite::declared_options);
        declared.any(|declared| declared.name == option)
    }

    pub fn bundled(&self, name: &str) -> Result<&'static Suite, Error> {
        let found = self
            .suites
            .iter()
            .copied()
            .find(|suite| suite.name() == name);
        found.ok_or_else(|| Error::unknown("suite", name, self.names()))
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
        let path = Path::new(name);
        match self.bundled(name) {
            Ok(suite) => {
                if path.join("suite.json").is_file() {
                    output::warn(&format!(
                        "`{name}` is the bundled suite; for the folder of that name, write ./{name}"
                    ));
                }
                let loaded = suite.load_for(need, options)?;
                Bundle::embedded()?.verify(&loaded)?;
                Ok(loaded)
            }
            Err(_) if !path.exists() && path.extension().is_some() => {
                let help = "name a catalogue, a suite's folder, or a bundled suite";
                Err(Error::new("no such file or folder", help).at(name))
            }
            Err(unknown) if !path.exists() && !name.contains(['/', '\\']) => Err(unknown),
            Err(_) if path.is_file() && !path.ends_with("suite.json") => {
                FOLDER.load_catalogue(path, options)
            }
            Err(_) => self.scripts().load(path, need, options),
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
        let is_it = |binding: &&Binding| binding.suite().name() == suite && binding.name() == name;
        if let Some(binding) = self.registered.iter().find(is_it) {
            return Ok(binding);
        }
        let known: Vec<_> = self.bindings(suite).map(Binding::name).collect();
        if known.is_empty() {
            let message = format!("there is no binding `{name}` for the suite `{suite}`");
            return Err(Error::new(message, NAME_AN_IMPLEMENTATION));
        }
        Err(Error::unknown("binding", name, known))
    }
}
