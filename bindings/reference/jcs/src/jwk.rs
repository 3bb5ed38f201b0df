//! The text that a JWK thumbprint hashes (RFC 7638 section 3).

use crate::error::{Error, Fault};
use crate::value::{Member, Text, Value};
use crate::{ijson, writer};

pub(crate) fn hash_input(input: &[u8]) -> Result<String, Error> {
    let mut key = Key::read(input)?;
    let required = key.required_names()?;
    key.check_members(required)?;
    key.retain(|name| required.contains(&name));
    Ok(key.write())
}

pub(crate) struct Key {
    pub(crate) members: Vec<Member>,
    offset: usize,
}

impl Key {
    pub(crate) fn read(input: &[u8]) -> Result<Self, Error> {
        let offset = input.len() - input.trim_ascii_start().len();
        match ijson::read(input)? {
            Value::Object(members) => Ok(Self { members, offset }),
            _ => Err(Fault::KeyNotAnObject.at(offset)),
        }
    }

    /// Section 3.2, and RFC 8037 for OKP.
    pub(crate) fn required_names(&self) -> Result<&'static [&'static str], Error> {
        let kty = self.string("kty")?;
        match kty.content.as_str() {
            "EC" => Ok(&["crv", "kty", "x", "y"]),
            "RSA" => Ok(&["e", "kty", "n"]),
            "oct" => Ok(&["k", "kty"]),
            "OKP" => Ok(&["crv", "kty", "x"]),
            unknown => Err(Fault::UnknownKeyType(unknown.to_owned()).at(kty.offset)),
        }
    }

    /// Each must be a string that can be written without an escape (section 3.3).
    pub(crate) fn check_members(&self, names: &[&'static str]) -> Result<(), Error> {
        for name in names {
            let text = self.string(name)?;
            if text.content.chars().any(|c| writer::escape(c).is_some()) {
                return Err(Fault::MemberNeedsEscape(name).at(text.offset));
            }
        }
        Ok(())
    }

    pub(crate) fn string(&self, name: &'static str) -> Result<&Text, Error> {
        let member = self
            .members
            .iter()
            .find(|member| member.name.content == name)
            .ok_or(Fault::MissingMember(name).at(self.offset))?;
        match &member.value {
            Value::String(text) => Ok(text),
            _ => Err(Fault::MemberNotAString(name).at(member.name.offset)),
        }
    }

    pub(crate) fn retain(&mut self, keep: impl Fn(&str) -> bool) {
        self.members.retain(|member| keep(&member.name.content));
    }

    /// The required names are ASCII, so JCS order is the code point order that RFC 7638 wants.
    pub(crate) fn write(self) -> String {
        writer::write(&Value::Object(self.members))
    }
}
