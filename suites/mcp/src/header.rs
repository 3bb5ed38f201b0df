//! The headers that the user gives.

use std::collections::BTreeMap;

use plumbline::Error;

pub(crate) type Headers = BTreeMap<String, String>;

/// Conceals a header, and refuses one that HTTP cannot carry.
pub(crate) fn header(name: &str, value: &str) -> Result<(String, String), Error> {
    let (name, value) = (name.trim().to_ascii_lowercase(), value.trim());
    plumbline::io::conceal_named(&name, value);
    match is_token(&name) && !value.contains(|character: char| character.is_control()) {
        true => Ok((name, value.to_owned())),
        false => Err(Error::new(
            "a header has a name or a value that HTTP cannot carry",
            "write it as 'Name: value', on one line",
        )),
    }
}

pub(crate) fn is_token(text: &str) -> bool {
    !text.is_empty()
        && text
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte))
}
