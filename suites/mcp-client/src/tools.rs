//! What a client makes of a list of tools, and of a call's result.

use plumbline::suite::{Stop, Subject};
use plumbline_mcp_protocol::{Revision, meta};
use serde_json::{Value, json};

use crate::server::{Speaks, Turn, tool};
use crate::visit::{Verdict, Visit, declared, scripted};

const STATE: &str = "état: {\"step\":1} +/=";

/// Replies with the usual result, once `change` has had it.
fn changing(
    change: impl Fn(&Turn<'_>, &mut Value) + Sync,
) -> impl Fn(&mut Turn<'_>) -> bool + Sync {
    move |turn| {
        let (mut result, is_ours) = (
            turn.result(),
            ["tools/list", "tools/call"].contains(&turn.heard.method()),
        );
        if is_ours {
            change(turn, &mut result);
            turn.reply(result);
        }
        is_ours
    }
}

fn is_call(turn: &Turn<'_>) -> bool {
    turn.heard.method() == "tools/call"
}

pub(crate) fn cursors(subject: &mut Subject<'_>) -> Verdict {
    let is_stateless = declared(subject) == Speaks::Only(Revision::July26);
    let cursors = [" a/b+c=é?&2 ", if is_stateless { "" } else { "007" }];
    let page = |turn: &Turn<'_>, result: &mut Value| {
        if !is_call(turn) {
            let at = cursors
                .iter()
                .position(|cursor| turn.heard.message["params"]["cursor"] == *cursor)
                .map_or(0, |at| at + 1);
            result["tools"][0]["name"] = format!("forecast-{at}").into();
            // An unknown cursor ends the list, so that no client pages for ever.
            let is_known = at > 0 || turn.heard.message["params"]["cursor"].is_null();
            cursors
                .get(at)
                .filter(|_| is_known)
                .into_iter()
                .for_each(|cursor| result["nextCursor"] = (*cursor).into());
        }
    };
    scripted(subject, changing(page), |visit| {
        let sent: Vec<_> = visit
            .of("tools/list")
            .filter_map(|heard| heard.message["params"].get("cursor"))
            .collect();
        if sent.is_empty() {
            return Err(Stop::skip("the client reads only the first page"));
        }
        visit.demand(
            sent.iter()
                .all(|sent| cursors.iter().any(|cursor| *sent == cursor)),
            "a cursor came back changed",
        )?;
        visit.demand(
            sent.iter().any(|sent| *sent == cursors[1]),
            format!("the client took the cursor \"{}\" for the end", cursors[1]),
        )
    })
}

/// Gives the tool an output schema, and its call this structured content.
fn structured(
    schema: impl Fn(&Turn<'_>) -> Value + Sync,
    content: Value,
) -> impl Fn(&mut Turn<'_>) -> bool + Sync {
    changing(move |turn, result| match is_call(turn) {
        true => result["structuredContent"] = content.clone(),
        false => result["tools"][0]["outputSchema"] = schema(turn),
    })
}

fn refused(visit: &Visit, what: &str) -> Verdict {
    visit.demand(
        visit.of("tools/call").next().is_some(),
        "the client called no tool",
    )?;
    visit.demand(
        !visit.succeeded(),
        format!("the client exited with 0 after {what}"),
    )
}

pub(crate) fn output(subject: &mut Subject<'_>) -> Verdict {
    let schema = |_: &Turn<'_>| json!({ "type": "object", "properties": { "degrees": { "type": "number" } }, "required": ["degrees"] });
    scripted(
        subject,
        structured(schema, json!({ "degrees": 21 })),
        |visit| {
            if visit.of("initialize").all(|heard| {
                heard.message["params"]["protocolVersion"].as_str() < Some(Revision::June25.name())
            }) {
                return Err(Stop::skip("the client's revision has no output schemas"));
            }
            visit.completed("given a result that fits its schema")
        },
    )?;
    scripted(
        subject,
        structured(schema, json!({ "degrees": "warm" })),
        |visit| refused(visit, "a result that breaks its schema"),
    )
}

pub(crate) fn refs(subject: &mut Subject<'_>) -> Verdict {
    let schema = |turn: &Turn<'_>| json!({ "type": "object", "properties": { "degrees": { "$ref": format!("{}/schema.json", turn.server.origin) } } });
    scripted(
        subject,
        structured(schema, json!({ "degrees": 21 })),
        |visit| {
            visit.demand(
                visit
                    .heard
                    .iter()
                    .all(|heard| heard.path() != "/schema.json"),
                "the client fetched a `$ref`",
            )
        },
    )
}

pub(crate) fn invalid_header(subject: &mut Subject<'_>) -> Verdict {
    let list = |turn: &Turn<'_>, result: &mut Value| {
        let schema = json!({ "type": "object", "properties": { "city": { "type": "string", "x-mcp-header": "not a token" } } });
        if !is_call(turn) {
            result["tools"] = json!([{ "name": "invalid", "inputSchema": schema }, tool()]);
        }
    };
    scripted(subject, changing(list), |visit| {
        let is_left_out = visit
            .of("tools/call")
            .all(|heard| heard.message["params"]["name"] != "invalid");
        visit.demand(
            is_left_out,
            "the client called a tool whose `x-mcp-header` is invalid",
        )?;
        visit.completed("when one of two tools was invalid")
    })
}

pub(crate) fn absent_type(subject: &mut Subject<'_>) -> Verdict {
    let untype = |turn: &Turn<'_>, result: &mut Value| {
        drop(
            result
                .as_object_mut()
                .filter(|_| is_call(turn))
                .map(|result| result.remove("resultType")),
        )
    };
    scripted(subject, changing(untype), |visit| {
        visit.completed("given a result with no `resultType`")
    })
}

pub(crate) fn unknown_type(subject: &mut Subject<'_>) -> Verdict {
    let retype = |turn: &Turn<'_>, result: &mut Value| {
        if is_call(turn) {
            result["resultType"] = "plumbline_unknown".into();
        }
    };
    scripted(subject, changing(retype), |visit| {
        refused(visit, "a result of an unknown `resultType`")
    })
}

/// Answers the first call with `input_required`, and gives the judge the parameters of the second.
fn two_rounds(
    subject: &mut Subject<'_>,
    ask: impl Fn(&Value) -> Value + Sync,
    judge: impl FnOnce(&Visit, &Value) -> Verdict,
) -> Verdict {
    let interrupt = |turn: &Turn<'_>, result: &mut Value| {
        let asked = Some(ask(&turn.heard.message["params"]))
            .filter(|asked| is_call(turn) && turn.repeats() == 0 && asked.is_object());
        if let Some(asked) = asked {
            *result = asked;
            result["resultType"] = "input_required".into();
        }
    };
    scripted(subject, changing(interrupt), |visit| {
        let calls: Vec<_> = visit.of("tools/call").map(|heard| &heard.message).collect();
        if calls
            .first()
            .is_some_and(|first| ask(&first["params"]).is_null())
        {
            return Err(Stop::skip(
                "the client declares neither roots nor elicitation",
            ));
        }
        let [first, second, ..] = calls[..] else {
            // A server may not count on a second call, so only its form is bound.
            visit.demand(!calls.is_empty(), "the client called no tool")?;
            visit.demand(
                !visit.succeeded(),
                "the client took `input_required` for the result",
            )?;
            return Err(Stop::skip(
                "the client does not ask again after `input_required`",
            ));
        };
        visit.demand(
            first["id"] != second["id"],
            "the client asked again under the same id",
        )?;
        judge(visit, &second["params"])?;
        visit.completed("after `input_required`")
    })
}

pub(crate) fn request_state(subject: &mut Subject<'_>) -> Verdict {
    two_rounds(
        subject,
        |_| json!({ "requestState": STATE }),
        |visit, again| {
            visit.demand(
                again["requestState"] == STATE,
                "`requestState` did not come back as it was sent",
            )
        },
    )
}

pub(crate) fn input(subject: &mut Subject<'_>) -> Verdict {
    let ask = |params: &Value| {
        let declares = |capability: &str| {
            params["_meta"][meta::CAPABILITIES]
                .get(capability)
                .is_some()
        };
        let form = json!({ "mode": "form", "message": "Go on?", "requestedSchema": { "type": "object", "properties": {} } });
        match (declares("roots"), declares("elicitation")) {
            (true, _) => json!({ "inputRequests": { "wanted": { "method": "roots/list" } } }),
            (_, true) => {
                json!({ "inputRequests": { "wanted": { "method": "elicitation/create", "params": form } } })
            }
            _ => Value::Null,
        }
    };
    two_rounds(subject, ask, |visit, again| {
        visit.demand(
            again["inputResponses"]["wanted"].is_object(),
            "the client asked again without the input",
        )?;
        visit.demand(
            again.get("requestState").is_none(),
            "the client sent a `requestState`, though none had come",
        )
    })
}
