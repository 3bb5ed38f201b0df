//! The operations of a suite, and the parameters that its cases give them.

use plumbline::Json;
use plumbline::suite::LoadedSuite;

pub struct Operation {
    pub name: String,
    /// `None` if some case's `params` is no object.
    pub parameters: Option<Vec<Parameter>>,
}

pub struct Parameter {
    pub name: String,
    /// Some call leaves it out.
    pub is_optional: bool,
    /// Every call that has it gives a string.
    pub is_text: bool,
}

pub fn of(suite: &LoadedSuite) -> Vec<Operation> {
    let mut calls: Vec<(String, Option<Json>)> = Vec::new();
    for case in suite.cases().iter() {
        calls.extend(
            case.operation()
                .map(|name| (name.to_owned(), case.params().cloned())),
        );
        for step in case.listed_steps() {
            calls.extend(
                step.operation()
                    .map(|name| (name.to_owned(), step.params().cloned())),
            );
        }
    }
    // Without the corpus, the mapping shows the names, but not the types.
    let is_from_mapping = suite.definition().imports_cases() && suite.corpus().is_none();
    if is_from_mapping {
        calls.extend(suite.definition().mapped_calls());
    }
    let mut names = suite.definition().operations().to_vec();
    for (name, _) in &calls {
        if !names.contains(name) {
            names.push(name.clone());
        }
    }
    let operation = |name: String| {
        let own = calls.iter().filter(|(other, _)| *other == name);
        let all: Vec<_> = own.map(|(_, params)| params.as_ref()).collect();
        let are_objects = all.iter().flatten().all(|params| params.is_object());
        let parameters = are_objects.then(|| parameters(&all, is_from_mapping));
        Operation { name, parameters }
    };
    names.into_iter().map(operation).collect()
}

fn parameters(all: &[Option<&Json>], are_templates: bool) -> Vec<Parameter> {
    let mut parameters: Vec<Parameter> = Vec::new();
    for (name, _) in all.iter().flatten().flat_map(|params| params.members()) {
        let name = name.plain();
        if parameters.iter().any(|known| known.name == name) {
            continue;
        }
        let values = || {
            all.iter()
                .map(|params| params.and_then(|params| params.child(&name)))
        };
        let may_be_absent = |value: &Json| are_templates && value.as_str().ends_with("?}\"");
        parameters.push(Parameter {
            is_optional: values().any(|value| value.is_none_or(may_be_absent)),
            is_text: !are_templates && values().flatten().all(Json::is_string),
            name: name.into_owned(),
        });
    }
    parameters
}
