//! The two endpoints.

use plumbline_loopback::{Request, Response};

use crate::rpc;
use crate::service::Service;

pub(crate) fn respond(service: &dyn Service, request: &Request) -> Response {
    match (request.method.as_str(), request.path.as_str()) {
        ("GET", "/v1/models") => {
            Response::new(200, "application/json", service.model_list().to_string())
        }
        ("POST", "/mcp") => match rpc::reply(service, &request.body) {
            Some(reply) => Response::new(
                200,
                "text/event-stream",
                format!("event: message\ndata: {reply}\n\n"),
            ),
            None => Response::empty(202),
        },
        (_, "/v1/models") => Response::text(405, "Use GET.").with_header("Allow", "GET"),
        (_, "/mcp") => Response::text(405, "Use POST.").with_header("Allow", "POST"),
        _ => Response::text(
            404,
            "This is a stand-in, not the FLOP network. Use GET /v1/models or POST /mcp.",
        ),
    }
}
