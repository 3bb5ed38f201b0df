//! All that Plumbline needs to test a running service, under one name. A suite builds faster on
//! just the crate that it uses: `plumbline-http`, `plumbline-mcp-protocol` or `plumbline-claims`.

pub use plumbline_claims as claims;
pub use plumbline_claims::folder;
pub use plumbline_http::{Client, Event, Heard, Request, Response, Schema, events, unique};
pub use plumbline_mcp_protocol as mcp;
