//! `plumbline schema`.

use anyhow::Result;
use plumbline::Error;

use crate::bundle::Bundle;
use crate::output;

pub fn schema(name: Option<&str>) -> Result<()> {
    let mut schemas = plumbline::driver::schemas();
    let mut findings = schemars::schema_for!(plumbline_workshop::Findings);
    findings.insert("title".to_owned(), "What Plumbline's explore found".into());
    schemas.push(("findings", findings));
    schemas.push(("bundle", schemars::schema_for!(Bundle)));
    schemas.extend(plumbline_claims::schemas());
    schemas.push(("sources", schemars::schema_for!(crate::sources::Manifest)));
    schemas.push(("reasons", schemars::schema_for!(crate::sources::Reasons)));
    schemas.push(("history", schemars::schema_for!(crate::history::Index)));
    let names = || schemas.iter().map(|(name, _)| name);
    let Some(name) = name else {
        for name in names() {
            say!("{name}");
        }
        return Ok(());
    };
    let (_, schema) = schemas
        .iter()
        .find(|(known, _)| *known == name)
        .ok_or_else(|| Error::unknown("schema", name, names()))?;
    Ok(output::json(schema)?)
}
