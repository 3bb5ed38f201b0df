//! The rules for `suite.json`.

use super::{Checked, at, check_comparison, check_id, check_ids, check_pointer, refuse};
use crate::base::limits;
use crate::base::names::check_name;
use crate::load::import;
use crate::model::{Allowance, COMPARISONS, DEFAULT_PROFILE, Definition, Program};

pub(crate) fn definition(definition: &Definition) -> Checked {
    names(definition)?;
    if let Some(pointer) = &definition.diagnostics.pointer {
        check_pointer(pointer)?;
    }
    if let Some(name) = &definition.compare {
        check_comparison(name, definition)?;
    }
    for (replaced, replacement) in definition
        .profiles
        .iter()
        .flat_map(|profile| &profile.comparisons)
    {
        check_comparison(replaced, definition)?;
        check_comparison(replacement, definition)?;
    }
    for import in &definition.imports {
        import::check(import).map_err(at("imports"))?;
    }
    for name in definition.comparisons.keys() {
        if COMPARISONS.contains(&name.as_str()) {
            let message = format!("every suite has the comparison `{name}`");
            return refuse(name, message, "give yours another name");
        }
    }
    for name in definition.comparisons.keys() {
        if let Some(likeness) = definition.likeness(Some(name)) {
            likeness.0.iter().try_for_each(allowance)?;
        }
    }
    corpus(definition)?;
    for variant in &definition.variants {
        if variant.id.is_none() || variant.breaks.is_some() {
            let help = "name it; one that breaks a clause is a mutant";
            return refuse("variants", "a variant lacks `id`, or has `breaks`", help);
        }
    }
    for waiver in &definition.waivers {
        if waiver.reason.trim().is_empty() {
            let help = "say why its findings are accepted";
            return refuse(&waiver.check, "a waiver has no reason", help);
        }
    }
    if let Some(name) = &definition.default_profile {
        definition.profile(Some(name)).map_err(at(name))?;
        let profiles = &definition.profiles;
        if profiles.iter().any(|profile| profile.id == DEFAULT_PROFILE) {
            let message = "the suite has both `default_profile` and a profile `default`";
            return refuse(name, message, "keep one of the two");
        }
    }
    spec(definition)?;
    capabilities(definition)?;
    mutants(definition)?;
    if definition.jobs.map_or(0, |jobs| jobs.get()) > limits::MOST_JOBS {
        return refuse("jobs", "`jobs` is past the limit of 256", "ask for fewer");
    }
    programs(definition).try_for_each(program)
}

fn allowance(rule: &Allowance) -> Checked {
    if rule.within.is_some_and(|within| within < 0.0) {
        return refuse("within", "`within` is negative", "give 0 or more");
    } else if rule
        .relative
        .is_some_and(|share| !(0.0..1.0).contains(&share))
    {
        let help = "give a share such as 1e-9, below 1";
        return refuse(
            "relative",
            "`relative` would take no number, or 0 for any",
            help,
        );
    }
    check_pointer(&rule.at)
}

fn names(definition: &Definition) -> Checked {
    check_name("suite", &definition.name).map_err(at("name"))?;
    check_id("version", &definition.version)?;
    check_ids("clause", definition.clauses.iter().map(|clause| &clause.id))?;
    let capabilities = definition.capabilities.iter();
    check_ids("capability", capabilities.map(|capability| &capability.id))?;
    let profiles = definition.profiles.iter();
    check_ids("profile", profiles.map(|profile| &profile.id))?;
    check_ids("limit", definition.limits.iter().map(|limit| &limit.id))?;
    check_program_ids("mutant", &definition.mutants)?;
    check_ids("kind", &definition.kinds)?;
    check_ids("code", &definition.codes)?;
    check_ids("operation", &definition.operations)?;
    check_program_ids("variant", &definition.variants)
}

fn check_program_ids(what: &str, programs: &[Program]) -> Checked {
    let ids = programs.iter().filter_map(|program| program.id.as_ref());
    check_ids(what, ids)
}

fn corpus(definition: &Definition) -> Checked {
    let corpus = &definition.corpus;
    if *corpus != Default::default() && !definition.imports_cases() {
        let help = "add `imports`, or remove `corpus`";
        return refuse("corpus", "nothing is imported from the corpus", help);
    }
    if corpus.repository.is_some() != corpus.revision.is_some() {
        let message = "`repository` and `revision` go together";
        return refuse("corpus", message, "give both, or neither");
    }
    Ok(())
}

fn spec(definition: &Definition) -> Checked {
    let spec = &definition.spec;
    if spec.file.is_none() && (spec.clause_pattern.is_some() || !spec.tables.is_empty()) {
        let message = "`tables` and `clause_pattern` check nothing without `file`";
        return refuse("spec", message, "name the spec's text");
    }
    for table in &spec.tables {
        if !table.cases.contains("{row}") {
            let message = "one case would cover every row of the table";
            return refuse(&table.cases, message, "put `{row}` in the glob");
        }
    }
    Ok(())
}

fn capabilities(definition: &Definition) -> Checked {
    let check = |ids: &[String]| {
        for id in ids {
            definition.known_capability(id).map_err(at(id))?;
        }
        Ok(())
    };
    for profile in &definition.profiles {
        let mut required = profile.requires.clone();
        required.retain(|id| !definition.operations.contains(id));
        check(&required)?;
    }
    for program in programs(definition) {
        check(program.capabilities.as_deref().unwrap_or_default())?;
    }
    Ok(())
}

fn mutants(definition: &Definition) -> Checked {
    for mutant in &definition.mutants {
        let (Some(_), Some(clause)) = (&mutant.id, &mutant.breaks) else {
            let help = "name it, and the clause that it breaks";
            return refuse("mutants", "a mutant lacks `id` or `breaks`", help);
        };
        // A catalogue's clauses and a corpus's are known only later, and the audit checks them
        // then.
        if definition.catalogue.is_none() && !definition.imports_cases() {
            definition.known_clause(clause).map_err(at(clause))?;
        }
    }
    Ok(())
}

fn programs(definition: &Definition) -> impl Iterator<Item = &Program> {
    let others = definition.mutants.iter().chain(&definition.variants);
    definition.reference.iter().chain(others)
}

fn program(program: &Program) -> Checked {
    if program.ready.is_some() && program.start.is_none() {
        return refuse("ready", "`ready` is for a server to `start`", "remove it");
    }
    let token = program.id.as_deref().unwrap_or("reference");
    let ways = [&program.adapter, &program.command, &program.start];
    if ways.iter().filter(|way| way.is_some()).count() != 1 {
        let message = format!("`{token}` needs just one of `command`, `adapter` and `start`");
        return refuse(token, message, "give one of them");
    }
    let command_only = program.seam.is_some()
        || program.capabilities.is_some()
        || program.reject_exit.is_some()
        || program.rejects.is_some();
    if program.adapter.is_some() && command_only {
        let message = format!("`{token}` is an adapter, which says for itself what it serves");
        let help = "remove `seam`, `capabilities`, `reject_exit` and `rejects`";
        return refuse(token, message, help);
    }
    Ok(())
}
