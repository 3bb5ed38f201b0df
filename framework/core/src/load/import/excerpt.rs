//! Imports one case, and reads as little else of the corpus as its id allows.

use std::path::Path;

use super::files::Reader;
use super::scope::Scope;
use super::usage::Usage;
use super::{Importer, records, template, vendored};
use crate::base::{Error, Result};
use crate::model::Contents;
use crate::model::import::{Import, Imported};

/// The names whose values a file's path gives.
const OF_PATH: [&str; 4] = ["@path", "@stem", "@name", "@folder"];

pub(crate) fn excerpt(suite: &mut Contents, root: &Path, id: &str) -> Result<()> {
    let placed = vendored::place(root, &suite.definition);
    let reader = Reader::open(&placed.root)?;
    let mut importer = Importer {
        suite,
        places: Default::default(),
        totals: Default::default(),
    };
    for import in &placed.imports {
        let templates = id_templates(import);
        let may_give = |scope: &Scope<'_>, is_known: &dyn Fn(&str) -> bool| {
            let start = |text: &String| template::known_start(text, scope, is_known);
            templates
                .iter()
                .any(|text| id.starts_with(start(text).trim()))
        };
        if !templates
            .iter()
            .any(|text| id.starts_with(text.split('$').next().unwrap_or_default()))
        {
            continue;
        }
        let may_hold = |file: &Scope<'_>| may_give(file, &|name| OF_PATH.contains(&name));
        records::each(
            import,
            &reader,
            &Usage::of(import)?,
            &may_hold,
            &mut |record| {
                // An item of `each` is not known yet.
                if may_give(record, &|name| !import.has_item(name)) {
                    importer.take(import, record)?;
                }
                Ok(())
            },
        )?;
    }
    suite.is_excerpt = true;
    let root = &placed.root;
    suite.corpus = Some(Imported {
        root: std::path::absolute(root).map_err(|cause| Error::io("find", root, &cause))?,
        ..Imported::default()
    });
    Ok(())
}

fn id_templates(import: &Import) -> Vec<String> {
    let of_rules = import.rules.iter().filter_map(|rule| rule.case.as_ref());
    let cases = of_rules
        .flat_map(|case| case.items_or_self())
        .chain([&import.case]);
    let ids = cases.filter_map(|case| case.child("id"));
    ids.map(|id| id.plain().into_owned()).collect()
}
