//! `plumbline schema`.

use anyhow::Result;
use plumbline::Error;
use plumbline::driver::schemas;
use plumbline_workshop::Findings;
use schemars::schema_for;

use crate::bundle::Bundle;
use crate::history::Index;
use crate::output;
use crate::sources::{Manifest, Reasons};

pub fn schema(name: Option<&str>) -> Result<()> {
    let mut schemas = schemas();
    let mut findings = schema_for!(Findings);
    findings.insert("title".to_owned(), "What Plumbline's explore found".into());
    schemas.push(("findings", findings));
    schemas.push(("bundle", schema_for!(Bundle)));
    schemas.extend(plumbline_claims::schemas());
    schemas.push(("sources", schema_for!(Manifest)));
    schemas.push(("reasons", schema_for!(Reasons)));
    schemas.push(("history", schema_for!(Index)));
    let names = || schemas.iter().map(|(name, _)| name);
    let Some(name) = name else {
        for name in names() {
            say!("{name}");
        }
        return Ok(());
    };
    match schemas.iter().find(|(known, _)| *known == name) {
        Some((_, schema)) => Ok(output::json(schema)?),
        None => Err(Error::unknown("schema", name, names()).into()),
    }
}
