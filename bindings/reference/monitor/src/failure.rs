//! Refusals, and how each binding numbers them.

use serde_json::{Map, Value};

/// The protocol's error codes, less the two that nothing here raises: `EVIDENCE_REQUIRED` and `OVER_BUDGET`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Code {
    pub name: &'static str,
    pub status: u16,
    pub rpc: i32,
}

impl Code {
    pub const INVALID_FILTER: Code = Code::new("INVALID_FILTER", 400, -32000);
    pub const UNKNOWN_VOCABULARY: Code = Code::new("UNKNOWN_VOCABULARY", 400, -32001);
    pub const TIER_NOT_ASSERTABLE: Code = Code::new("TIER_NOT_ASSERTABLE", 400, -32002);
    pub const INVALID: Code = Code::new("INVALID", 400, -32003);
    /// The protocol has no code of its own for a fault of the server.
    pub const INTERNAL: Code = Code::new("INVALID", 500, -32003);
    pub const CAPABILITY_MISSING: Code = Code::new("CAPABILITY_MISSING", 403, -32004);
    pub const UNAUTHORIZED: Code = Code::new("UNAUTHORIZED", 401, -32005);
    pub const NOT_FOUND: Code = Code::new("NOT_FOUND", 404, -32006);
    pub const DUPLICATE: Code = Code::new("DUPLICATE", 409, -32007);
    pub const CURSOR_BACKWARDS: Code = Code::new("CURSOR_BACKWARDS", 409, -32008);
    pub const CURSOR_EXPIRED: Code = Code::new("CURSOR_EXPIRED", 410, -32009);
    pub const LEASE_HELD: Code = Code::new("LEASE_HELD", 409, -32010);
    pub const LEASE_LOST: Code = Code::new("LEASE_LOST", 409, -32011);
    pub const PROVENANCE_CEILING: Code = Code::new("PROVENANCE_CEILING", 403, -32014);
    pub const ORIGIN_REFUSED: Code = Code::new("ORIGIN_REFUSED", 403, -32015);
    pub const TOO_LARGE: Code = Code::new("TOO_LARGE", 413, -32016);
    pub const UNAVAILABLE: Code = Code::new("UNAVAILABLE", 409, -32017);
    pub const DEAD_LETTERED: Code = Code::new("DEAD_LETTERED", 409, -32018);

    const fn new(name: &'static str, status: u16, rpc: i32) -> Code {
        Code { name, status, rpc }
    }

    pub fn because(self, message: impl Into<String>) -> Failure {
        Failure {
            code: self,
            message: message.into(),
            extras: Vec::new(),
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Failure {
    pub code: Code,
    pub message: String,
    extras: Vec<(&'static str, Value)>,
}

pub(crate) type Outcome<T> = Result<T, Failure>;

impl Failure {
    pub fn with(mut self, key: &'static str, value: impl Into<Value>) -> Failure {
        self.extras.push((key, value.into()));
        self
    }

    /// The flat error body. That of a 500 has no `done`.
    pub fn into_json(self) -> Value {
        let done = (self.code != Code::INTERNAL).then(|| ("done", Value::Array(vec![])));
        let fixed = [
            ("code", self.code.name.into()),
            ("error", self.message.into()),
        ]
        .into_iter()
        .chain(done);
        fixed
            .chain(self.extras)
            .map(|(key, value)| (key.to_owned(), value))
            .collect::<Map<_, _>>()
            .into()
    }
}
