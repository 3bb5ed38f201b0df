//! The error for invalid input: what is wrong, where, and what to do next.

use std::path::Path;
use std::{fmt, io};

use super::{escape, secrets};

/// Input that Plumbline cannot use. The command line exits with 2 on one of these.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    place: Option<String>,
    message: String,
    help: String,
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// The known name that this one is likely a slip for.
pub(crate) fn nearest<'k>(name: &str, known: &[&'k str]) -> Option<&'k str> {
    const MOST_EDITS: usize = 5;
    // A name cut short is nearer than its many missing letters suggest.
    let distance = |candidate: &str| {
        let edits = strsim::damerau_levenshtein(&name.to_lowercase(), &candidate.to_lowercase());
        if name.len() > 2 && candidate.starts_with(name) {
            (edits.min(1), edits)
        } else {
            (edits, edits)
        }
    };
    let ((edits, _), nearest) = known.iter().map(|name| (distance(name), *name)).min()?;
    (edits <= name.chars().count().div_ceil(3).min(MOST_EDITS)).then_some(nearest)
}

impl Error {
    /// An error that says what is wrong and what to do about it.
    pub fn new(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self {
            place: None,
            message: message.into(),
            help: help.into(),
        }
    }

    /// Says where the fault is, such as `cases/a.json:12`. The first place given is kept.
    #[must_use]
    pub fn at(mut self, place: impl fmt::Display) -> Self {
        self.place.get_or_insert_with(|| place.to_string());
        self
    }

    /// An error for a name outside a closed vocabulary, offering the nearest one inside it.
    pub fn unknown<S: AsRef<str>>(
        what: &str,
        name: &str,
        known: impl IntoIterator<Item = S>,
    ) -> Self {
        let mut known = known.into_iter().map(|name| name.as_ref().to_owned());
        Self::not_among(what, name, &mut known)
    }

    fn not_among(what: &str, name: &str, known: &mut dyn Iterator<Item = String>) -> Self {
        const MOST_LISTED: usize = 24;
        let known: Vec<String> = known.collect();
        let known: Vec<&str> = known.iter().map(String::as_str).collect();
        let name = escape::shorten(name, 200);
        let choices = match known.len() {
            ..=MOST_LISTED => format!("The choices are: {}", known.join(", ")),
            all => format!("There are {all}, such as `{}`", known[0]),
        };
        let help = match nearest(&name, &known) {
            Some(close) if (2..=MOST_LISTED).contains(&known.len()) => {
                format!("did you mean `{close}`? {choices}")
            }
            Some(close) => format!("did you mean `{close}`?"),
            None if known.is_empty() => {
                format!("no {what} is defined; define it, or remove the name")
            }
            None => format!("no {what} is like it. {choices}"),
        };
        Self::new(format!("unknown {what} `{name}`"), help)
    }

    /// What is wrong, with neither the place nor the advice.
    pub fn message(&self) -> &str {
        &self.message
    }

    pub(crate) fn is_of_a_case(&self) -> bool {
        matches!(&self.place, Some(place) if place.starts_with("case `"))
    }

    pub(crate) fn with_help(self, help: String) -> Self {
        Self { help, ..self }
    }

    pub(crate) fn during(mut self, step: &str) -> Self {
        self.message = format!("{step}: {}", self.message);
        self
    }

    /// Whether [`unknown`](Self::unknown) made it, of this sort of name.
    pub fn is_unknown(&self, what: &str) -> bool {
        self.message.starts_with(&format!("unknown {what} `"))
    }

    pub(crate) fn io(action: &str, path: &Path, cause: &io::Error) -> Self {
        let help = "check the path and its permissions";
        Self::new(format!("cannot {action}: {cause}"), help).at(path.display())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(place) = &self.place {
            write!(out, "{}: ", escape::line(&secrets::redact(place)))?;
        }
        let message = secrets::redact(&self.message);
        let mut lines = message.lines();
        write!(out, "{}", escape::line(lines.next().unwrap_or_default()))?;
        for line in lines {
            write!(out, "\n  | {}", escape::line(line))?;
        }
        let help = secrets::redact(&self.help);
        write!(out, "\n  help: {}", escape::line(&help))
    }
}

impl std::error::Error for Error {}
