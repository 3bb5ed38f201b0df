//! JSON as it was written: in source order, and not yet checked against I-JSON.

use crate::number::Number;

pub(crate) enum Value {
    Null,
    Bool(bool),
    Number(Number),
    String(Text),
    Array(Vec<Value>),
    Object(Vec<Member>),
}

pub(crate) struct Member {
    pub(crate) name: Text,
    pub(crate) value: Value,
}

/// An unescaped string, and the offset of its opening quote.
pub(crate) struct Text {
    pub(crate) content: String,
    pub(crate) offset: usize,
}
