//! Builds the chain that a case declares: our valid records, with edits, relinked and sealed again.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};
use plumbline::suite::{Case, LoadedSuite, Stop, Subject};
use serde::Deserialize;
use serde_json::Value;

use crate::digest::seal;
use crate::exchange;
use crate::relink::{Chain, linked, seal_start};
use crate::role::{Branch, Member, Role};

/// A record is named by its role's letter, with `stop.` before the stop chain's T, F and D.
/// A place is a record's name and a JSON Pointer: `A/startEvidence/recordId`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Declared {
    branch: Branch,
    /// In place of the branch's records. `F=D` is the record D in the role F.
    entries: Option<Vec<String>>,
    /// What the bundle lists, if not the entries.
    listed: Option<Vec<String>>,
    bundle_kind: Option<String>,
    #[serde(default)]
    undeclared: bool,
    #[serde(default)]
    set: BTreeMap<String, Value>,
    #[serde(default)]
    repeat: BTreeMap<String, (String, usize)>,
    #[serde(default)]
    remove: Vec<String>,
    /// Records whose digests the context revokes.
    #[serde(default)]
    revoked: Vec<String>,
    /// A case whose chain the same process validates first.
    after: Option<String>,
}

pub(crate) fn check(subject: &mut Subject<'_>) -> Result<(), Stop> {
    let (suite, case) = (subject.suite(), subject.case());
    if let Some(id) = Declared::deserialize(case.declared())?.after {
        let earlier = suite.cases().find(&id).context("`after` names no case")?;
        exchange::validate(subject, input(suite, &earlier)?)?;
    }
    let outcome = exchange::validate(subject, input(suite, case)?)?;
    exchange::judge(subject, &outcome)
}

pub(crate) fn input(suite: &LoadedSuite, case: &Case) -> Result<String> {
    let declared = Declared::deserialize(case.declared())?;
    let repeated = declared
        .repeat
        .iter()
        .map(|(place, (unit, times))| (place, Some(unit.repeat(*times).into())));
    let edits = declared
        .set
        .iter()
        .map(|(place, value)| (place, Some(value.clone())))
        .chain(repeated);
    let edits = edits
        .chain(declared.remove.iter().map(|place| (place, None)))
        .map(Edit::new)
        .collect::<Result<Vec<_>>>()?;

    let mut chains: [Option<Chain>; 2] = [None, None];
    let mut record = |name: Name| -> Result<Value> {
        let chain = match &mut chains[usize::from(name.in_stop_chain)] {
            Some(chain) => chain,
            unbuilt => unbuilt.insert(build(suite, name.in_stop_chain, &edits)?),
        };
        Ok(chain[&name.role].clone())
    };
    let in_stop_chain = declared.branch != Branch::SuccessfulContinuation;
    let entries = match &declared.entries {
        Some(entries) => entries
            .iter()
            .map(|entry| parse_entry(entry))
            .collect::<Result<Vec<_>>>()?,
        None => declared
            .branch
            .roles()
            .iter()
            .map(|&role| {
                (
                    role,
                    Name {
                        role,
                        in_stop_chain,
                    },
                )
            })
            .collect(),
    };
    let listed = match &declared.listed {
        Some(listed) => listed
            .iter()
            .map(|entry| parse_entry(entry))
            .collect::<Result<_>>()?,
        None => entries.clone(),
    };
    let member = |(role, name): &(Role, Name)| Member {
        role: *role,
        path: name.path(),
    };
    let listed: Vec<_> = listed.iter().map(member).collect();
    let entries = entries
        .iter()
        .map(|entry| Ok((member(entry), exchange::unsorted(&record(entry.1)?))));
    let entries = entries.collect::<Result<Vec<_>>>()?;
    let digest = |name: &String| {
        Ok(record(Name::parse(name)?)?["digest"]["value"]
            .as_str()
            .context("no digest")?
            .to_owned())
    };
    let revoked = declared
        .revoked
        .iter()
        .map(digest)
        .collect::<Result<Vec<_>>>()?;
    let kind = declared
        .bundle_kind
        .as_deref()
        .unwrap_or(declared.branch.name());
    Ok(exchange::input(
        (!declared.undeclared).then_some((kind, &listed)),
        &entries,
        &revoked,
    ))
}

/// Each record in turn is linked, edited and sealed. An edit to a digest follows that sealing.
fn build(suite: &LoadedSuite, in_stop_chain: bool, edits: &[Edit]) -> Result<Chain> {
    let (mut chain, mut edited) = (Chain::new(), false);
    for role in Role::all().filter(|role| role.file(in_stop_chain).is_some()) {
        let name = Name {
            role,
            in_stop_chain,
        };
        chain.insert(
            role,
            serde_json::from_slice(
                suite
                    .file(&name.path())
                    .context("a record's file is missing")?,
            )?,
        );
        edited |= edits.iter().any(|edit| edit.record == name);
        if !edited {
            continue;
        }
        let mut record = linked(role, &chain).unwrap_or_else(|| chain[&role].clone());
        let apply = |record: &mut Value, stage| {
            edits
                .iter()
                .filter(|edit| edit.record == name && edit.stage() == stage)
                .try_for_each(|edit| edit.apply(record))
        };
        apply(&mut record, Stage::Content)?;
        seal_start(&mut record);
        apply(&mut record, Stage::StartDigest)?;
        seal(role.kind(), &mut record);
        apply(&mut record, Stage::OwnDigest)?;
        chain.insert(role, record);
    }
    Ok(chain)
}

#[derive(Clone, Copy, PartialEq)]
struct Name {
    role: Role,
    in_stop_chain: bool,
}

impl Name {
    fn parse(text: &str) -> Result<Self> {
        let letter = text.strip_prefix("stop.");
        let role = Role::all().find(|role| role.letter() == letter.unwrap_or(text));
        let name = role.map(|role| Self {
            role,
            in_stop_chain: letter.is_some() || role >= Role::Stop,
        });
        name.filter(|name| name.role.file(name.in_stop_chain).is_some())
            .with_context(|| format!("unknown record `{text}`"))
    }

    fn path(self) -> String {
        format!(
            "records/{}.json",
            self.role.file(self.in_stop_chain).unwrap_or_default()
        )
    }
}

fn parse_entry(text: &str) -> Result<(Role, Name)> {
    let (role, record) = text.split_once('=').unwrap_or((text, text));
    Ok((Name::parse(role)?.role, Name::parse(record)?))
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Content,
    StartDigest,
    OwnDigest,
}

struct Edit {
    record: Name,
    pointer: String,
    /// `None` removes the member.
    value: Option<Value>,
}

impl Edit {
    fn new((place, value): (&String, Option<Value>)) -> Result<Self> {
        let (record, pointer) = place
            .split_once('/')
            .with_context(|| format!("`{place}` names no member"))?;
        Ok(Self {
            record: Name::parse(record)?,
            pointer: format!("/{pointer}"),
            value,
        })
    }

    fn stage(&self) -> Stage {
        match self.pointer.split('/').collect::<Vec<_>>()[1..] {
            ["digest", ..] => Stage::OwnDigest,
            ["startEvidence", "digest", ..] => Stage::StartDigest,
            _ => Stage::Content,
        }
    }

    fn apply(&self, record: &mut Value) -> Result<()> {
        let (parent, key) = self.pointer.rsplit_once('/').unwrap_or_default();
        match (
            record.pointer_mut(parent),
            &self.value,
            key.parse::<usize>(),
        ) {
            (Some(Value::Object(members)), Some(value), _) => {
                _ = members.insert(key.to_owned(), value.clone())
            }
            (Some(Value::Object(members)), None, _) if members.contains_key(key) => {
                _ = members.remove(key)
            }
            (Some(Value::Array(items)), Some(value), Ok(at)) if at < items.len() => {
                items[at] = value.clone()
            }
            _ => bail!("the record has no `{}`", self.pointer),
        }
        Ok(())
    }
}
