//! The crate serde_json_path.

use plumbline::{Answer, Call, Caller, Json, Value, reject};
use serde_json_path::JsonPath;

struct Library;

impl Caller for Library {
    fn call(&mut self, call: &Call) -> Answer<Json> {
        let (path, document): (_, Value) = (
            JsonPath::parse(&call.param::<String>("selector")?).map_err(reject)?,
            call.param("document")?,
        );
        Ok(match call.operation.as_str() {
            "query" => Json::of(&path.query(&document).all())?,
            _ => Json::of(
                &path
                    .query_located(&document)
                    .locations()
                    .map(ToString::to_string)
                    .collect::<Vec<_>>(),
            )?,
        })
    }
}

plumbline::bind!(
    plumbline_jsonpath::SUITE,
    "serde_json_path",
    caller = Library,
    version = "0.7.2",
    call = "JsonPath::parse(selector)?.query(&document), and query_located for paths"
);
