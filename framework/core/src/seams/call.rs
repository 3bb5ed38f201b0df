//! The call seam: an operation and its parameters to a result.

use serde::de::DeserializeOwned;

use super::{Answer, Capabilities, Refusal};
use crate::base::exact::Json;

/// Carries out a spec's operations. It is built anew for each case, whose steps share it.
///
/// ```
/// struct Counter(i64);
///
/// impl plumbline::Caller for Counter {
///     fn call(&mut self, call: &plumbline::Call) -> plumbline::Answer<plumbline::Json> {
///         self.0 = self.0.checked_add(call.param("by")?).ok_or(plumbline::reject("overflow"))?;
///         Ok(plumbline::Json::of(&self.0)?)
///     }
/// }
/// ```
pub trait Caller {
    /// The operation's result, or a rejection.
    fn call(&mut self, call: &Call) -> Answer<Json>;

    /// The operations that it serves; cases of any other skip. `None` means all.
    fn operations(&self) -> Option<Vec<String>> {
        None
    }

    /// What this implementation can do beyond the minimum.
    fn supports(&self) -> Capabilities {
        Capabilities::none()
    }
}

/// What a [`Caller`] is given.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Call {
    /// The operation's name.
    pub operation: String,
    /// Its parameters, as the case has them.
    pub params: Json,
    /// Bytes, for an operation that takes some.
    pub input: Option<Vec<u8>>,
}

impl Call {
    /// With no parameters, they are an empty object.
    pub(crate) fn new(operation: &str, params: Option<Json>, input: Option<Vec<u8>>) -> Self {
        let params = params.unwrap_or_else(|| "{}".parse().expect("it is JSON"));
        Self {
            operation: operation.to_owned(),
            params,
            input,
        }
    }

    /// One member of the parameters. If it is missing, or is no `T`, the case is unverifiable.
    pub fn param<T: DeserializeOwned>(&self, name: &str) -> Answer<T> {
        let broken = |why: &str| Refusal::Error(format!("the parameter `{name}`: {why}"));
        let member = self.params.child(name);
        let member = member.ok_or_else(|| broken("it is missing"))?;
        member.parse().map_err(|cause| broken(&cause.to_string()))
    }
}
