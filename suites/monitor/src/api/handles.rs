//! What a server has made for a check, and how to address it.

use plumbline::suite::Stop;
use plumbline_http::Request;
use serde_json::Value;

use super::{Answer, fail};

/// A monitor or a subscription, with the token that goes with it.
#[derive(Debug, Clone)]
pub(crate) struct Handle {
    pub id: String,
    pub token: Option<String>,
    /// The reply that made it.
    pub made: Value,
    collection: &'static str,
}

impl Handle {
    /// The same thing, shown another token or none.
    pub fn with(&self, token: Option<&str>) -> Self {
        Self {
            token: token.map(str::to_owned),
            ..self.clone()
        }
    }

    /// Where a subscription began, which need not be called 0.
    pub fn first_cursor(&self) -> &Value {
        &self.made["subscription"]["cursor"]
    }

    pub fn request(&self, method: &str, action: &str) -> Request {
        let slash = if action.is_empty() { "" } else { "/" };
        request(
            method,
            &format!("/{}/{}{slash}{action}", self.collection, self.id),
            self.token.as_deref(),
        )
    }
}

pub(crate) fn request(method: &str, path: &str, token: Option<&str>) -> Request {
    let request = Request::new(method, format!("/mp/v0{path}"));
    token.into_iter().fold(request, |request, token| {
        request.header("authorization", format!("Bearer {token}"))
    })
}

pub(crate) fn handle(
    answer: Answer,
    collection: &'static str,
    object: &str,
    token: &str,
) -> Result<Handle, Stop> {
    let made = answer.is(201)?;
    let (Some(id), Some(token)) = (made[object]["id"].as_str(), made[token].as_str()) else {
        return Err(fail(format!(
            "the reply lacks the new `{object}` or its `{token}`"
        )));
    };
    Ok(Handle {
        id: id.to_owned(),
        token: Some(token.to_owned()),
        collection,
        made,
    })
}
