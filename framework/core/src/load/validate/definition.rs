//! The rules for `suite.json`.

use super::{Checked, at, check_comparison, check_id, check_ids, check_pointer, refuse};
use crate::base::limits;
use crate::base::names::check_name;
use crate::load::import;
use crate::model::{COMPARISONS, DEFAULT_PROFILE, Definition, Program};

pub(crate) fn definition(definition: &Definition) -> Checked {
    check_name("suite", &definition.name).map_err(at("name"))?;
    check_id("version", &definition.version)?;
    check_ids("clause", definition.clauses.iter().map(|clause| &clause.id))?;
    check_ids(
        "capability",
        definition
            .capabilities
            .iter()
            .map(|capability| &capability.id),
    )?;
    check_ids(
        "profile",
        definition.profiles.iter().map(|profile| &profile.id),
    )?;
    check_ids("limit", definition.limits.iter().map(|limit| &limit.id))?;
    check_ids(
        "mutant",
        definition.mutants.iter().flat_map(|mutant| &mutant.id),
    )?;
    check_ids("kind", &definition.kinds)?;
    check_ids("code", &definition.codes)?;
    check_ids("operation", &definition.operations)?;
    check_ids(
        "variant",
        definition.variants.iter().flat_map(|variant| &variant.id),
    )?;
    definition
        .diagnostics
        .pointer
        .iter()
        .try_for_each(|pointer| check_pointer(pointer))?;
    definition
        .compare
        .iter()
        .try_for_each(|name| check_comparison(name, definition))?;
    definition
        .imports
        .iter()
        .try_for_each(|import| import::check(import).map_err(at("imports")))?;
    if let Some(name) = definition
        .comparisons
        .keys()
        .find(|name| COMPARISONS.contains(&name.as_str()))
    {
        return refuse(
            name,
            format!("every suite has the comparison `{name}`"),
            "give yours another name",
        );
    } else if definition.corpus != Default::default() && !definition.imports_cases() {
        return refuse(
            "corpus",
            "nothing is imported from the corpus",
            "add `imports`, or remove `corpus`",
        );
    } else if definition.corpus.repository.is_some() != definition.corpus.revision.is_some() {
        return refuse(
            "corpus",
            "`repository` and `revision` go together",
            "give both, or neither",
        );
    } else if definition
        .variants
        .iter()
        .any(|variant| variant.id.is_none() || variant.breaks.is_some())
    {
        return refuse(
            "variants",
            "a variant lacks `id`, or has `breaks`",
            "name it; one that breaks a clause is a mutant",
        );
    } else if let Some(waiver) = definition
        .waivers
        .iter()
        .find(|waiver| waiver.reason.trim().is_empty())
    {
        return refuse(
            &waiver.check,
            "a waiver has no reason",
            "say why its findings are accepted",
        );
    }
    if let Some(name) = &definition.default_profile {
        definition.profile(Some(name)).map_err(at(name))?;
        if definition
            .profiles
            .iter()
            .any(|profile| profile.id == DEFAULT_PROFILE)
        {
            return refuse(
                name,
                "the suite has both `default_profile` and a profile `default`",
                "keep one of the two",
            );
        }
    }
    if definition.spec.file.is_none()
        && (definition.spec.clause_pattern.is_some() || !definition.spec.tables.is_empty())
    {
        return refuse(
            "spec",
            "`tables` and `clause_pattern` check nothing without `file`",
            "name the spec's Markdown file",
        );
    }
    if let Some(table) = definition
        .spec
        .tables
        .iter()
        .find(|table| !table.cases.contains("{row}"))
    {
        return refuse(
            &table.cases,
            "one case would cover every row of the table",
            "put `{row}` in the glob",
        );
    }
    let programs = || {
        definition
            .reference
            .iter()
            .chain(&definition.mutants)
            .chain(&definition.variants)
    };
    let declared = programs().flat_map(|program| program.capabilities.iter().flatten());
    for id in definition
        .profiles
        .iter()
        .flat_map(|profile| &profile.requires)
        .chain(declared)
    {
        definition.known_capability(id).map_err(at(id))?;
    }
    for mutant in &definition.mutants {
        let (Some(_), Some(clause)) = (&mutant.id, &mutant.breaks) else {
            return refuse(
                "mutants",
                "a mutant lacks `id` or `breaks`",
                "name it, and the clause that it breaks",
            );
        };
        // A catalogue's clauses and a corpus's are known only later, and the audit checks them then.
        if definition.catalogue.is_none() && !definition.imports_cases() {
            definition.known_clause(clause).map_err(at(clause))?;
        }
    }
    if definition
        .jobs
        .is_some_and(|jobs| jobs.get() > limits::MOST_JOBS)
    {
        return refuse("jobs", "`jobs` is past the limit of 256", "ask for fewer");
    }
    programs().try_for_each(program)
}

fn program(program: &Program) -> Checked {
    let token = program.id.as_deref().unwrap_or("reference");
    let command_only =
        program.seam.is_some() || program.capabilities.is_some() || program.reject_exit.is_some();
    match (&program.adapter, &program.command, &program.start) {
        (.., None) if program.ready.is_some() => {
            refuse("ready", "`ready` is for a server to `start`", "remove it")
        }
        (None, Some(_), None) | (None, None, Some(_)) => Ok(()),
        (Some(_), None, None) if !command_only => Ok(()),
        (Some(_), None, None) => refuse(
            token,
            format!("`{token}` is an adapter, which says for itself what it serves"),
            "remove `seam`, `capabilities` and `reject_exit`",
        ),
        _ => refuse(
            token,
            format!("`{token}` needs just one of `command`, `adapter` and `start`"),
            "give one of them",
        ),
    }
}
