//! The crate json-patch.

use plumbline::{Answer, Call, Caller, Json, Value, reject};

struct Library;

impl Caller for Library {
    fn call(&mut self, call: &Call) -> Answer<Json> {
        let mut document: Value = call.param("document")?;
        let patch: json_patch::Patch =
            serde_json::from_value(call.param("patch")?).map_err(reject)?;
        json_patch::patch(&mut document, &patch).map_err(reject)?;
        Ok(Json::of(&document)?)
    }
}

plumbline::bind!(
    plumbline_json_patch::SUITE,
    "json-patch",
    caller = Library,
    version = "6.0.0",
    call = "json_patch::patch(&mut document, &from_value(patch)?)"
);
