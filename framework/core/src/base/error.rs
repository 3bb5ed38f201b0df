//! The error for invalid input: what is wrong, where, and what to do next.

use std::fmt;

use super::escape;

/// Input that Plumbline cannot use. The command line exits with 2 on one of these.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    place: Option<String>,
    message: String,
    help: String,
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// An error that says what is wrong and what to do about it.
    pub fn new(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { place: None, message: message.into(), help: help.into() }
    }

    /// Says where the fault is, such as `cases/a.json:12`. The first place given is kept.
    #[must_use]
    pub fn at(mut self, place: impl fmt::Display) -> Self {
        self.place.get_or_insert_with(|| place.to_string());
        self
    }

    /// An error for a name outside a closed vocabulary, offering the nearest one inside it.
    pub fn unknown<S: AsRef<str>>(what: &str, name: &str, known: impl IntoIterator<Item = S>) -> Self {
        const MOST_LISTED: usize = 24;
        let known: Vec<S> = known.into_iter().collect();
        let known: Vec<&str> = known.iter().map(AsRef::as_ref).collect();
        let name = escape::shorten(name, 200);
        let nearest = known.iter().min_by_key(|candidate| {
            let edits = strsim::damerau_levenshtein(&name, candidate);
            // A name cut short is nearer than its many missing letters suggest.
            if name.len() > 2 && candidate.starts_with(&name) { (edits.min(2), edits) } else { (edits, edits) }
        });
        let help = match nearest {
            None => format!("no {what} is defined; define it, or remove the name"),
            Some(nearest) if (2..=MOST_LISTED).contains(&known.len()) => {
                format!("did you mean `{nearest}`? The choices are: {}", known.join(", "))
            }
            Some(nearest) => format!("did you mean `{nearest}`?"),
        };
        Self::new(format!("unknown {what} `{name}`"), help)
    }

    pub(crate) fn io(action: &str, path: &std::path::Path, cause: &std::io::Error) -> Self {
        Self::new(format!("cannot {action}: {cause}"), "check the path and its permissions").at(path.display())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(place) = &self.place {
            write!(out, "{}: ", escape::line(place))?;
        }
        let mut lines = self.message.lines();
        write!(out, "{}", escape::line(lines.next().unwrap_or_default()))?;
        for line in lines {
            write!(out, "\n  | {}", escape::line(line))?;
        }
        write!(out, "\n  help: {}", escape::line(&self.help))
    }
}

impl std::error::Error for Error {}
