//! `plumbline schema`.

use anyhow::Result;
use plumbline::Error;

use crate::bundle::Bundle;
use crate::output;

pub fn schema(name: Option<&str>) -> Result<()> {
    let mut schemas = plumbline::tooling::schemas();
    schemas.push(("bundle", schemars::schema_for!(Bundle)));
    schemas.extend(plumbline_claims::schemas());
    schemas.push(("sources", schemars::schema_for!(crate::sources::Manifest)));
    schemas.push(("reasons", schemars::schema_for!(crate::sources::Reasons)));
    schemas.push(("history", schemars::schema_for!(crate::history::Index)));
    let names = || schemas.iter().map(|(name, _)| name);
    match name {
        None => names().for_each(|name| say!("{name}")),
        Some(name) => output::json(
            &schemas
                .iter()
                .find(|(known, _)| *known == name)
                .ok_or_else(|| Error::unknown("schema", name, names()))?
                .1,
        ),
    }
    Ok(())
}
