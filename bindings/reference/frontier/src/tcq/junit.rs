//! Reads the `junit-xml/corvint-v0` subset of JUnit reports.

use std::collections::HashMap;

use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};
use serde::{Deserialize, Serialize};

use crate::failure::{Code, EXHAUSTED, Result, ensure};
use crate::json::BOM;

pub(super) const MAX_TESTCASES: usize = 10_000;
const MAX_ELEMENTS: usize = 50_000;
const MAX_DEPTH: usize = 32;
const MAX_ATTRIBUTES: usize = 64;
const MAX_ATTRIBUTE_BYTES: usize = 1_024;
const INVALID: Code = "invalid-junit";

type Attributes = HashMap<String, String>;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub(super) enum Status {
    Passed,
    Failed,
    Error,
    Skipped,
}

pub(super) struct Testcase {
    pub name: String,
    pub file: String,
    pub status: Status,
}

/// The testcases in document order.
pub(super) fn parse(report: &[u8]) -> Result<Vec<Testcase>> {
    let mut reader = Reader::from_str(content(report)?);
    reader.config_mut().expand_empty_elements = true;
    reader.config_mut().check_comments = true;
    let mut walk = Walk::default();
    loop {
        let in_root = !walk.open.is_empty();
        match reader.read_event().map_err(|_| INVALID)? {
            Event::Start(tag) => walk.enter(&tag)?,
            Event::End(_) => walk.leave()?,
            Event::Text(text) if in_root => ensure(!text.contains("]]>"), INVALID)?,
            Event::Text(text) => ensure(text.trim_ascii().is_empty(), INVALID)?,
            Event::GeneralRef(name) if in_root => drop(decode(&format!("&{};", &*name))?),
            Event::CData(_) if in_root => {}
            Event::Comment(_) => {}
            Event::Eof if !in_root && walk.elements > 0 => return Ok(walk.testcases),
            _ => return Err(INVALID),
        }
    }
}

/// The report after its BOM and declaration, once nothing in it could define an entity.
fn content(report: &[u8]) -> Result<&str> {
    let text = str::from_utf8(report.strip_prefix(BOM).unwrap_or(report)).map_err(|_| INVALID)?;
    let mut declarations = ["", r#" encoding="UTF-8""#, r#" encoding="utf-8""#]
        .into_iter()
        .map(|encoding| format!(r#"<?xml version="1.0"{encoding}?>"#))
        .flat_map(|declaration| [declaration.replace('"', "'"), declaration]);
    let text = declarations
        .find_map(|declaration| text.strip_prefix(&declaration))
        .unwrap_or(text);
    let has_directive = ["<?", "<!DOCTYPE", "<!ENTITY"]
        .iter()
        .any(|opener| text.contains(opener));
    ensure(
        !has_directive && !text.starts_with('\u{FEFF}') && text.chars().all(is_xml_char),
        INVALID,
    )?;
    Ok(text)
}

fn is_xml_char(next: char) -> bool {
    matches!(next, '\t' | '\n' | '\r' | ' '..='\u{FFFD}' | '\u{10000}'..)
}

fn decode(escaped: &str) -> Result<String> {
    let text = unescape(escaped).map_err(|_| INVALID)?;
    ensure(
        !escaped.contains('<') && text.chars().all(is_xml_char),
        INVALID,
    )?;
    Ok(text.into_owned())
}

struct Element {
    name: String,
    attributes: Attributes,
    /// For a testcase, what its `failure`, `error` or `skipped` child says.
    outcome: Option<Status>,
}

#[derive(Default)]
struct Walk {
    open: Vec<Element>,
    elements: usize,
    testcases: Vec<Testcase>,
}

impl Walk {
    fn enter(&mut self, tag: &BytesStart) -> Result<()> {
        self.elements += 1;
        ensure(
            self.elements <= MAX_ELEMENTS && self.open.len() < MAX_DEPTH,
            EXHAUSTED,
        )?;
        let attributes = attributes(tag)?;
        ensure(
            attributes.get("xmlns").is_none_or(String::is_empty),
            INVALID,
        )?;
        let name = tag.name().0;
        let is_allowed = match self.open.last_mut() {
            None => self.elements == 1 && matches!(name, "testsuites" | "testsuite"),
            Some(parent) => match (parent.name.as_str(), name) {
                ("testsuites" | "testsuite", "testsuite")
                | ("testsuite", "testcase")
                | ("testsuite" | "testcase", "properties" | "system-out" | "system-err")
                | ("properties", "property") => true,
                ("testcase", "failure") => parent.outcome.replace(Status::Failed).is_none(),
                ("testcase", "error") => parent.outcome.replace(Status::Error).is_none(),
                ("testcase", "skipped") => parent.outcome.replace(Status::Skipped).is_none(),
                _ => false,
            },
        };
        ensure(is_allowed, INVALID)?;
        self.open.push(Element {
            name: name.to_owned(),
            attributes,
            outcome: None,
        });
        Ok(())
    }

    fn leave(&mut self) -> Result<()> {
        let element = self.open.pop().ok_or(INVALID)?;
        if element.name == "testcase" {
            ensure(self.testcases.len() < MAX_TESTCASES, EXHAUSTED)?;
            let attribute = |name| element.attributes.get(name).map(String::as_str);
            self.testcases.push(Testcase {
                name: attribute("name").unwrap_or_default().to_owned(),
                file: attribute("file").unwrap_or_default().to_owned(),
                status: status(element.outcome, attribute("status"), attribute("disabled"))
                    .ok_or(INVALID)?,
            });
        }
        Ok(())
    }
}

fn attributes(tag: &BytesStart) -> Result<Attributes> {
    let mut attributes = Attributes::new();
    for attribute in tag.attributes() {
        let attribute = attribute.map_err(|_| INVALID)?;
        let (name, value) = (attribute.key.0, decode(&attribute.value)?);
        ensure(is_xml_name(name), INVALID)?;
        ensure(
            attributes.len() < MAX_ATTRIBUTES && name.len().max(value.len()) <= MAX_ATTRIBUTE_BYTES,
            EXHAUSTED,
        )?;
        attributes.insert(name.to_owned(), value);
    }
    Ok(attributes)
}

fn is_xml_name(name: &str) -> bool {
    let may_start =
        |next: char| next.is_ascii_alphabetic() || matches!(next, '_' | ':' | '\u{C0}'..);
    name.starts_with(may_start)
        && name
            .chars()
            .all(|next| may_start(next) || matches!(next, '0'..='9' | '-' | '.'))
}

/// `None` where the child and the attributes contradict each other.
fn status(child: Option<Status>, status: Option<&str>, disabled: Option<&str>) -> Option<Status> {
    let is_disabled = match disabled {
        None | Some("false") => false,
        Some("true") => true,
        Some(_) => return None,
    };
    match (child, status, is_disabled) {
        (None, None | Some("run" | "passed"), false) => Some(Status::Passed),
        (Some(Status::Failed), None | Some("failed"), false) => Some(Status::Failed),
        (Some(Status::Error), None | Some("error"), false) => Some(Status::Error),
        (None | Some(Status::Skipped), None | Some("notrun" | "disabled" | "skipped"), _) => {
            Some(Status::Skipped)
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn status_of(testcase: &str) -> Result<Status> {
        parse(format!("<testsuite><testcase {testcase}</testcase></testsuite>").as_bytes())
            .map(|cases| cases[0].status)
    }

    #[test]
    fn a_status_needs_the_child_and_the_attributes_to_agree() {
        for (testcase, expected) in [
            ("status='run'>", Ok(Status::Passed)),
            (
                "><failure>a &lt; <![CDATA[<]]></failure>",
                Ok(Status::Failed),
            ),
            ("disabled='false'><error/>", Ok(Status::Error)),
            ("disabled='true'>", Ok(Status::Skipped)),
            ("status='notrun'>", Ok(Status::Skipped)),
            ("status=''>", Err(INVALID)),
            ("status='failed'>", Err(INVALID)),
            ("status='passed' disabled='true'>", Err(INVALID)),
            ("><failure/><skipped/>", Err(INVALID)),
        ] {
            assert_eq!(status_of(testcase), expected, "{testcase}");
        }
    }

    #[test]
    fn a_bom_and_one_plain_declaration_are_allowed() {
        let report = "\u{FEFF}<?xml version='1.0' encoding='utf-8'?>\n\
                      <testsuite x:y='1'><testcase name='a&#45;b'/></testsuite>\n";
        assert_eq!(parse(report.as_bytes()).unwrap()[0].name, "a-b");
    }

    #[test]
    fn reports_outside_the_subset_are_invalid() {
        for report in [
            "",
            "<testsuite>",
            "<testsuite/><testsuite/>",
            "<testsuite/>text",
            "<!DOCTYPE a><testsuite/>",
            "<testsuite><!-- <? --></testsuite>",
            "<testsuite xmlns='a'/>",
            "<testsuite a='1' a='1'/>",
            "<testsuite>&nbsp;</testsuite>",
            "<testsuite></testsuites>",
            "<testsuites><testcase/></testsuites>",
        ] {
            assert_eq!(parse(report.as_bytes()).err(), Some(INVALID), "{report}");
        }
    }

    #[test]
    fn the_depth_limit_is_inclusive() {
        let nested = |depth| {
            parse(("<testsuite>".repeat(depth) + &"</testsuite>".repeat(depth)).as_bytes()).err()
        };
        assert_eq!((nested(32), nested(33)), (None, Some(EXHAUSTED)));
    }
}
