//! What each transport demands of a server.

use plumbline::suite::{Stop, Subject};
use plumbline_http::{Request, Response};
use plumbline_mcp_protocol::{Connection, REVISION};
use serde_json::{Value, json};

use crate::protocol::NO_SUCH_REVISION;
use crate::{demand, greeted, open};

fn ping(connection: &Connection<'_, '_>) -> Request {
    connection.request("POST").json(&json!({ "jsonrpc": "2.0", "id": "ping", "method": "ping" }))
}

fn last<'c>(connection: &'c Connection<'_, '_>) -> Result<&'c Response, Stop> {
    connection.last_response().ok_or_else(|| Stop::unverifiable("the server does not speak HTTP"))
}

pub(crate) fn notification(subject: &mut Subject<'_>) -> Result<(), Stop> {
    let connection = greeted(subject)?;
    last(&connection)?.demand_status(&[202]).map_err(|stop| stop.during("a notification"))?;
    demand(last(&connection)?.text.is_empty(), "a notification was answered with a body")
}

pub(crate) fn content_type(subject: &mut Subject<'_>) -> Result<(), Stop> {
    let is_typed = |connection: &Connection<'_, '_>| {
        let response = last(connection)?;
        let due = if serde_json::from_str::<Value>(&response.text).is_ok() {
            "application/json"
        } else {
            "text/event-stream"
        };
        let given = response.header("content-type").split(';').next().unwrap_or_default().trim();
        demand(given.eq_ignore_ascii_case(due), format!("a reply's content type is `{given}`, not {due}"))
    };
    let mut connection = open(subject)?;
    connection.initialize(REVISION)?;
    is_typed(&connection)?;
    connection.notify("notifications/initialized")?;
    connection.ask("ping", json!({}))?;
    is_typed(&connection)
}

pub(crate) fn version(subject: &mut Subject<'_>) -> Result<(), Stop> {
    let mut connection = greeted(subject)?;
    connection
        .send(ping(&connection))?
        .demand_status(&[200])
        .map_err(|stop| stop.during("under the agreed version"))?;
    let unsupported = ping(&connection).header("mcp-protocol-version", NO_SUCH_REVISION);
    connection.send(unsupported)?.demand_status(&[400]).map_err(|stop| stop.during("under an unsupported version"))
}

pub(crate) fn session(subject: &mut Subject<'_>) -> Result<(), Stop> {
    let mut connection = greeted(subject)?;
    if !connection.has_session() {
        return Err(Stop::skip("the server keeps no sessions"));
    }
    let deleted = connection.send(connection.request("DELETE"))?;
    deleted.demand_status(&[200, 202, 204, 405]).map_err(|stop| stop.during("DELETE"))?;
    let due = if deleted.status == 405 { 200 } else { 404 };
    connection.send(ping(&connection))?.demand_status(&[due]).map_err(|stop| stop.during("after DELETE"))
}

pub(crate) fn clean(subject: &mut Subject<'_>) -> Result<(), Stop> {
    let mut connection = greeted(subject)?;
    connection.ask("tools/list", json!({}))?;
    connection.hang_up()?;
    let is_message = |line: &String| {
        serde_json::from_str::<Value>(line)
            .is_ok_and(|message| ["method", "result", "error"].iter().any(|member| message.get(member).is_some()))
    };
    demand(connection.heard().iter().all(is_message), "stdout carried a line that is not a JSON-RPC message")
}

pub(crate) fn exit(subject: &mut Subject<'_>) -> Result<(), Stop> {
    demand(greeted(subject)?.hang_up()?, "the server was still running well after its stdin closed")
}
