//! Why an input was refused, and all the text that says so.

use std::fmt;

/// A refused input. It displays as the byte, the fault and the remedy.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub(crate) fault: Fault,
    pub(crate) offset: usize,
}

impl Error {
    /// Where the fault is, in bytes from zero. A fault in what a string, number or key
    /// holds points at the start of that string, number or key.
    pub fn offset(&self) -> usize {
        self.offset
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Fault {
    InvalidUtf8,
    ByteOrderMark,
    Expected(&'static str),
    TrailingText,
    LeadingZero,
    RawControl,
    InvalidEscape,
    LoneSurrogate(u16),
    TooDeep { limit: usize },
    DuplicateName(String),
    Noncharacter(char),
    Overflow,
    KeyNotAnObject,
    UnknownKeyType(String),
    MissingMember(&'static str),
    MemberNotAString(&'static str),
    MemberNeedsEscape(&'static str),
}

impl Fault {
    pub(crate) fn at(self, offset: usize) -> Error {
        Error {
            fault: self,
            offset,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "at byte {}: ", self.offset)?;
        match &self.fault {
            Fault::InvalidUtf8 => write!(f, "invalid UTF-8; encode the text as UTF-8"),
            Fault::ByteOrderMark => write!(f, "byte order mark; remove it"),
            Fault::Expected(what) => write!(f, "malformed JSON; expected {what}"),
            Fault::TrailingText => write!(f, "text after the value; remove it"),
            Fault::LeadingZero => write!(f, "leading zero in a number; remove it"),
            Fault::RawControl => write!(f, "raw control character in a string; escape it"),
            Fault::InvalidEscape => write!(f, "invalid escape; use one from RFC 8259 section 7"),
            Fault::LoneSurrogate(unit) => {
                write!(f, "lone surrogate U+{unit:04X}; pair it or remove it")
            }
            Fault::TooDeep { limit } => {
                write!(f, "nesting deeper than {limit} levels; flatten the data")
            }
            Fault::DuplicateName(name) => write!(f, "duplicate name {name:?}; keep one member"),
            Fault::Noncharacter(character) => {
                let code_point = u32::from(*character);
                write!(
                    f,
                    "string with the noncharacter U+{code_point:04X}; remove it"
                )
            }
            Fault::Overflow => write!(f, "number too large for a double; carry it as a string"),
            Fault::KeyNotAnObject => write!(f, "not an object; pass a single JWK"),
            Fault::UnknownKeyType(kty) => write!(f, "unknown kty {kty:?}; use EC, RSA, oct or OKP"),
            Fault::MissingMember(name) => write!(f, "the key lacks {name:?}; add it"),
            Fault::MemberNotAString(name) => write!(f, "{name:?} is not a string; make it one"),
            Fault::MemberNeedsEscape(name) => {
                write!(
                    f,
                    "{name:?} needs an escape, so the key has no thumbprint; correct the value"
                )
            }
        }
    }
}

impl std::error::Error for Error {}
