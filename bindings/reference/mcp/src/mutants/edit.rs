//! The small edits that faults are made of. Each does nothing where its target is absent.

use crate::features::tools;
use crate::http::{Endpoint, Request, Response};
use crate::protocol::Call;
use crate::rpc::{self, Error};
use serde_json::{Value, json};

pub fn replace(message: &mut Value, pointer: &str, value: impl Into<Value>) {
    if let Some(place) = message.pointer_mut(pointer) {
        *place = value.into();
    }
}

pub fn remove(message: &mut Value, pointer: &str) {
    if let Some((parent, member)) = pointer.rsplit_once('/')
        && let Some(parent) = message.pointer_mut(parent)
    {
        tools::remove(parent, member);
    }
}

/// The items of a list in the result.
pub fn items<'a>(reply: &'a mut Value, list: &str) -> &'a mut [Value] {
    reply
        .pointer_mut(&format!("/result/{list}"))
        .and_then(Value::as_array_mut)
        .map_or(&mut [], Vec::as_mut_slice)
}

pub fn edit_tool(reply: &mut Value, name: &str, edit: fn(&mut Value)) {
    items(reply, "tools")
        .iter_mut()
        .filter(|tool| tool["name"] == name)
        .for_each(edit);
}

/// The tools of the last page.
pub fn last_page(reply: &mut Value) -> Option<&mut Vec<Value>> {
    let result = reply
        .get_mut("result")
        .filter(|result| result.get("nextCursor").is_none())?;
    result.get_mut("tools")?.as_array_mut()
}

pub fn calls(call: &Call, tool: &str) -> bool {
    call.method == "tools/call" && call.params["name"] == tool
}

/// Whether the reply is an error, or a tool's failure, that says this.
pub fn complains(reply: &Value, words: &str) -> bool {
    let failure = Some(&reply["result"]).filter(|result| result["isError"] == true);
    let why = failure.map_or(
        &reply["error"]["message"],
        |result| &result["content"][0]["text"],
    );
    why.as_str().is_some_and(|why| why.contains(words))
}

pub fn recode(reply: &mut Value, complaint: &str, code: i64) {
    if complains(reply, complaint) {
        replace(reply, "/error/code", code);
    }
}

/// Gives `result` in place of a refusal.
pub fn excuse(call: &Call, reply: &mut Value, complaint: &str, result: Value) {
    if complains(reply, complaint) {
        *reply = call.success(result);
    }
}

/// Gives an error in place of the reply to any method that starts with `methods`.
pub fn refuse(call: &Call, reply: &mut Value, methods: &str, code: i64) {
    if call.method.starts_with(methods) {
        *reply = Error::new(code, "not implemented").reply(&call.id);
    }
}

/// Credits the client with a capability, and leaves its others as they are.
pub fn assume(call: &mut Call, capability: &str) {
    if let Value::Object(declared) = &mut call.capabilities {
        declared.entry(capability).or_insert(json!({}));
    }
}

/// Whether the request's origin, token and version pass. Only then is an unknown HTTP method refused as such.
pub fn is_admitted(endpoint: &Endpoint, request: &mut Request) -> bool {
    let method = std::mem::replace(&mut request.method, "PUT".into());
    let status = endpoint.handle(request).status;
    request.method = method;
    status == 405
}

pub fn set_header(request: &mut Request, name: &str, value: Option<&str>) {
    request
        .headers
        .retain(|(other, _)| !other.eq_ignore_ascii_case(name));
    request
        .headers
        .extend(value.map(|value| (name.to_owned(), value.to_owned())));
}

pub fn header<'a>(response: &'a mut Response, name: &str) -> Option<&'a mut String> {
    response
        .headers
        .iter_mut()
        .find(|(other, _)| *other == name)
        .map(|(_, value)| value)
}

pub fn drop_header(response: &mut Response, name: &str) {
    response.headers.retain(|(other, _)| *other != name);
}

/// Changes the status of the refusal that says `complaint`.
pub fn restatus(response: &mut Response, complaint: &str, status: u16) {
    if rpc::parse(&response.body).is_ok_and(|reply| complains(&reply, complaint)) {
        response.status = status;
    }
}

pub fn edit_body(response: &mut Response, edit: fn(&mut Value)) {
    if let Ok(mut body) = rpc::parse(&response.body) {
        edit(&mut body);
        response.body = body.to_string().into();
    }
}
