//! The crate jsonschema.

use std::path::PathBuf;

use jsonschema::{Draft, Retrieve, Uri};
use plumbline::{Answer, Call, Caller, Capabilities, Context, Json, Refusal, Value};

struct Library;

impl Caller for Library {
    fn call(&mut self, call: &Call) -> Answer<Json> {
        let mut options = jsonschema::options()
            .with_retriever(Remotes(Context::current().corpus.unwrap_or_default()));
        if call.params.child("assertFormats").is_some() {
            options = options
                .with_draft(Draft::Draft202012)
                .should_validate_formats(true);
        }
        // Every schema of the corpus is legal, so one that does not compile counts against the library.
        let validator = options
            .build(&call.param("schema")?)
            .map_err(|fault| Refusal::Crashed(fault.to_string()))?;
        Ok(Json::of(&validator.is_valid(&call.param("instance")?))?)
    }

    fn supports(&self) -> Capabilities {
        Capabilities::of(["format-assertion"])
    }
}

struct Remotes(PathBuf);

impl Retrieve for Remotes {
    fn retrieve(
        &self,
        uri: &Uri<String>,
    ) -> Result<Value, Box<dyn std::error::Error + Send + Sync>> {
        let path = uri
            .as_str()
            .strip_prefix("http://localhost:1234/")
            .ok_or("it is no remote of the corpus")?;
        Ok(serde_json::from_slice(&std::fs::read(
            self.0.join("remotes").join(path),
        )?)?)
    }
}

plumbline::bind!(
    plumbline_json_schema::SUITE,
    "jsonschema",
    caller = Library,
    version = "0.66.0",
    call = "jsonschema::options().build(&schema)?.is_valid(&instance)"
);
