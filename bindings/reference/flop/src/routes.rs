//! The two endpoints.

use crate::http::{Request, Response};
use crate::rpc;
use crate::service::Service;

pub(crate) fn respond(service: &dyn Service, request: &Request) -> Response {
    match (request.method.as_str(), request.path.as_str()) {
        ("GET", "/v1/models") => Response::ok("application/json", service.model_list().to_string()),
        ("POST", "/mcp") => match rpc::reply(service, &request.body) {
            Some(reply) => Response::ok("text/event-stream", format!("event: message\ndata: {reply}\n\n")),
            None => Response::accepted(),
        },
        (_, "/v1/models") => Response::refusal("405 Method Not Allowed", "Use GET.").with_header("Allow", "GET"),
        (_, "/mcp") => Response::refusal("405 Method Not Allowed", "Use POST.").with_header("Allow", "POST"),
        _ => Response::refusal(
            "404 Not Found",
            "This is a stand-in, not the FLOP network. Use GET /v1/models or POST /mcp.",
        ),
    }
}
