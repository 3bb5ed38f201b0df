//! The handshake, and JSON-RPC itself.

use plumbline::suite::{Stop, Subject};
use plumbline_mcp_protocol::REVISION;
use serde_json::{Value, json};

use crate::{demand, greeted, open};

pub(crate) const NO_SUCH_REVISION: &str = "1999-01-01";
const NO_SUCH_METHOD: &str = "plumbline/no-such-method";
const METHOD_NOT_FOUND: i64 = -32601;

pub(crate) fn handshake(subject: &mut Subject<'_>) -> Result<(), Stop> {
    let reply = open(subject)?.initialize(REVISION)?;
    let (result, info) = (reply.result(), &reply.result()["serverInfo"]);
    demand(result["protocolVersion"].is_string(), "`initialize` gave no `protocolVersion`")?;
    demand(result["capabilities"].is_object(), "`initialize` gave no object of `capabilities`")?;
    demand(
        info["name"].is_string() && info["version"].is_string(),
        "`initialize` gave no `serverInfo` with a name and a version",
    )
}

pub(crate) fn negotiation(subject: &mut Subject<'_>) -> Result<(), Stop> {
    let reply = open(subject)?.initialize(NO_SUCH_REVISION)?;
    let offers_another = reply.result()["protocolVersion"].as_str().is_some_and(|offered| offered != NO_SUCH_REVISION);
    demand(
        offers_another || reply.error().is_some(),
        "the server neither refused a revision that does not exist nor offered another",
    )
}

pub(crate) fn envelope(subject: &mut Subject<'_>) -> Result<(), Stop> {
    let mut connection = greeted(subject)?;
    for (id, method) in [(json!(41), "ping"), (json!("42"), "ping"), (json!("a-name"), NO_SUCH_METHOD)] {
        let reply = connection.ask_as(&id, method, json!({}))?.0;
        demand(reply["jsonrpc"] == "2.0", "a reply has no `jsonrpc` of \"2.0\"")?;
        demand(reply["id"] == id, format!("the reply to the id {id} has the id {}", reply["id"]))?;
        demand(reply.get("result").is_some() != reply.get("error").is_some(), "a reply has both `result` and `error`")?;
        let is_whole = |error: &Value| error["code"].is_i64() && error["message"].is_string();
        demand(reply.get("error").is_none_or(is_whole), "an error has no integer `code` or no `message`")?;
    }
    Ok(())
}

pub(crate) fn unknown_method(subject: &mut Subject<'_>) -> Result<(), Stop> {
    let reply = greeted(subject)?.ask(NO_SUCH_METHOD, json!({}))?;
    let code = reply.error().map_or(&Value::Null, |error| &error["code"]);
    demand(*code == METHOD_NOT_FOUND, format!("an unknown method got the error code {code}, not {METHOD_NOT_FOUND}"))
}
