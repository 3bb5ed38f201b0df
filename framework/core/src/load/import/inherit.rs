//! Members that a record takes from the one before it.

use super::scope::Scope;
use crate::base::exact::Json;
use crate::base::json;

/// What the records of one group have passed on so far.
#[derive(Default)]
pub(super) struct Heritage {
    /// The keys that lead to the group.
    group: Vec<String>,
    section: Option<String>,
    members: Vec<(String, Json)>,
}

impl Heritage {
    /// The record with what it inherits, and without the `null`s that end an inheritance.
    pub fn pass_to(&mut self, record: &Json, scope: &Scope<'_>) -> Json {
        let names = &scope.source.import.inherit;
        let group = &scope.keys[..scope.keys.len().saturating_sub(1)];
        if !record.is_object() {
            return record.clone();
        } else if self.group != group {
            self.group = group.to_vec();
            self.members.clear();
        }
        if self.section.as_deref() != scope.section {
            self.section = scope.section.map(str::to_owned);
            // A heading's value is the later one.
            self.members.retain(|(name, _)| !scope.inherits(name));
        }
        let mut members = Vec::new();
        for (name, value) in record.members() {
            let plain = name.plain().into_owned();
            if !names.contains(&plain) {
                members.push(format!("{name}:{value}"));
                continue;
            }
            self.members.retain(|(known, _)| *known != plain);
            if value.as_str() != "null" {
                self.members.push((plain, value.clone()));
            }
        }
        for (name, value) in &self.members {
            members.push(format!("{}:{value}", json::compact(name)));
        }
        Json::read_again(&format!("{{{}}}", members.join(",")))
    }
}
