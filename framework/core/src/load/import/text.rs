//! Records in plain text: a line each, blocks of `KEY = value`, or named sections.

use regex_lite::Regex;

use crate::base::exact::Json;
use crate::base::{Error, Result, escape, json};
use crate::model::import::{Import, Layout};

const LINE_SHOWN: usize = 80;

/// Names and their values, in order.
pub(super) type Members = Vec<(String, String)>;

pub(super) struct Record {
    pub line: usize,
    /// The latest heading.
    pub section: Option<String>,
    /// What the headings above it say.
    pub group: Json,
    pub value: Json,
}

/// A fault, and the number of its line.
pub(super) type Fault = (usize, Error);
pub(super) type Take<'t> = &'t mut dyn FnMut(Record) -> std::result::Result<(), Fault>;
type Read = std::result::Result<(), Fault>;

impl Record {
    pub fn of(line: usize, members: &Members) -> Self {
        Self {
            line,
            section: None,
            group: object(&Members::new()),
            value: object(members),
        }
    }
}

fn object(members: &Members) -> Json {
    let member = |(name, value): &(String, String)| {
        format!("{}:{}", json::compact(name), json::compact(value))
    };
    let members: Vec<_> = members.iter().map(member).collect();
    Json::read_again(&format!("{{{}}}", members.join(",")))
}

pub(super) fn regex(pattern: &str) -> Result<Regex> {
    Regex::new(pattern).map_err(|fault| {
        Error::new(
            format!("invalid regular expression `{pattern}`: {fault}"),
            "correct it",
        )
    })
}

fn whole_line(pattern: Option<&String>) -> Result<Option<Regex>> {
    let anchored =
        |pattern: &String| regex(pattern).and_then(|_| regex(&format!("^(?:{pattern})$")));
    pattern.map(anchored).transpose()
}

/// Refuses a key that the import's way of reading would pass by.
pub(super) fn check(import: &Import) -> Result<()> {
    use Layout::{Blocks, Csv, Lines, Sections};
    let keys: [(&str, bool, &[Layout], &str); 6] = [
        (
            "comment",
            import.comment.is_some(),
            &[Lines, Blocks],
            "lines or blocks",
        ),
        (
            "heading",
            import.heading.is_some(),
            &[Lines, Blocks],
            "lines or blocks",
        ),
        (
            "separator",
            import.separator.is_some(),
            &[Lines, Blocks, Csv],
            "lines, blocks or csv",
        ),
        ("fields", !import.fields.is_empty(), &[Lines], "lines"),
        ("pattern", import.pattern.is_some(), &[Lines], "lines"),
        (
            "sections",
            !import.sections.is_empty(),
            &[Sections],
            "sections",
        ),
    ];
    for (key, is_given, layouts, names) in keys {
        if is_given && !layouts.contains(&import.read) {
            let help = format!("set `read` to {names}, or remove it");
            return Err(Error::new(format!("`{key}` does nothing here"), help));
        }
    }
    let refuse = |message: &str, help: &str| Err(Error::new(message, help));
    let is_split = import.separator.is_some() || !import.fields.is_empty();
    if import.read == Sections && import.sections.is_empty() {
        return refuse(
            "`sections` is missing",
            "list the lines that open a section",
        );
    } else if import.pattern.is_some() && is_split {
        return refuse(
            "`pattern` and `fields` or `separator` are both given",
            "keep one way to cut a line",
        );
    } else if import
        .comment
        .iter()
        .chain(&import.separator)
        .any(String::is_empty)
    {
        return refuse(
            "`comment` or `separator` is empty",
            "give it a text, or remove it",
        );
    } else if import.read == Csv
        && import
            .separator
            .as_ref()
            .is_some_and(|text| text.len() != 1)
    {
        return refuse(
            "a CSV file's `separator` is one ASCII character",
            "give one, or read it as lines",
        );
    }
    let is_repeated =
        |(at, name): &(usize, &String)| *name != "_" && import.fields[..*at].contains(name);
    if let Some((_, name)) = import.fields.iter().enumerate().find(is_repeated) {
        return refuse(
            &format!("`fields` has `{name}` twice"),
            "name a field that is not used `_`",
        );
    }
    whole_line(import.pattern.as_ref())?;
    whole_line(import.heading.as_ref()).map(drop)
}

fn unknown(number: usize, line: &str, fault: &str, help: &str) -> Fault {
    let message = format!(
        "unknown record: `{}` {fault}",
        escape::shorten(line, LINE_SHOWN)
    );
    (number, Error::new(message, help))
}

/// Each line with its number, less its comment. A line that is only a comment is left out.
fn uncommented<'t>(text: &'t str, import: &'t Import) -> impl Iterator<Item = (usize, &'t str)> {
    (1..).zip(text.lines()).filter_map(|(number, line)| {
        // Inside a word, as in a URL, the mark is data.
        let marks = import
            .comment
            .iter()
            .flat_map(|mark| line.match_indices(mark));
        let mut starts = marks.map(|(at, _)| &line[..at]);
        match starts.find(|before| before.is_empty() || before.ends_with([' ', '\t'])) {
            Some(before) if before.trim().is_empty() => None,
            Some(before) => Some((number, before.trim_end_matches([' ', '\t']))),
            None => Some((number, line)),
        }
    })
}

/// The headings that are in force.
struct Headings {
    pattern: Option<Regex>,
    section: Option<String>,
    members: Members,
}

impl Headings {
    fn of(import: &Import) -> std::result::Result<Self, Fault> {
        let usual = r"\[(.*)\]".to_owned();
        let pattern = import
            .heading
            .as_ref()
            .or((import.read == Layout::Blocks).then_some(&usual));
        Ok(Self {
            pattern: whole_line(pattern).map_err(|fault| (1, fault))?,
            section: None,
            members: Members::new(),
        })
    }

    /// What a line says, if it is a heading: its first group, or else all of it.
    fn title<'l>(&self, line: &'l str) -> Option<&'l str> {
        let found = self.pattern.as_ref()?.captures(line.trim())?;
        Some(found.get(1).or(found.get(0))?.as_str().trim())
    }

    /// Takes in `A = 1`, or `A = 1, B = 2`.
    fn set(&mut self, title: &str, separator: &str) {
        let pairs: Option<Vec<_>> = title
            .split(',')
            .map(|pair| pair.split_once(separator))
            .collect();
        for (name, value) in pairs.unwrap_or(Vec::from_iter(title.split_once(separator))) {
            self.members.retain(|(known, _)| known != name.trim());
            self.members
                .push((name.trim().to_owned(), value.trim().to_owned()));
        }
    }

    fn record(&self, line: usize, value: Json) -> Record {
        Record {
            line,
            section: self.section.clone(),
            group: object(&self.members),
            value,
        }
    }
}

pub(super) fn lines(text: &str, import: &Import, take: Take<'_>) -> Read {
    let pattern = whole_line(import.pattern.as_ref()).map_err(|fault| (1, fault))?;
    let mut headings = Headings::of(import)?;
    for (number, line) in uncommented(text, import) {
        if line.trim().is_empty() {
            continue;
        } else if let Some(title) = headings.title(line) {
            if import.separator.is_some()
                && import.fields.len() > 1
                && fields(import, number, line).is_ok()
            {
                return Err(unknown(
                    number,
                    line,
                    "is both a heading and a record",
                    "narrow `heading`",
                ));
            }
            headings.section = Some(title.to_owned());
            continue;
        }
        let value = match &pattern {
            Some(pattern) => object(&groups(pattern, number, line)?),
            None => fields(import, number, line)?,
        };
        take(headings.record(number, value))?;
    }
    Ok(())
}

fn groups(pattern: &Regex, number: usize, line: &str) -> std::result::Result<Members, Fault> {
    let help = "widen `pattern`, or name such lines with `comment` or `heading`";
    let found = pattern
        .captures(line)
        .or_else(|| pattern.captures(line.trim_end()));
    let found = found.ok_or_else(|| unknown(number, line, "does not match `pattern`", help))?;
    let member = |name: &str| Some((name.to_owned(), found.name(name)?.as_str().to_owned()));
    Ok(pattern
        .capture_names()
        .flatten()
        .filter_map(member)
        .collect())
}

/// With no `fields`, a list; and with no `separator` either, the line itself.
fn fields(import: &Import, number: usize, line: &str) -> std::result::Result<Json, Fault> {
    let names = &import.fields;
    let mut values: Vec<_> = match &import.separator {
        Some(separator) => line
            .split(separator)
            .map(|field| field.trim_matches([' ', '\t']))
            .collect(),
        None if names.is_empty() => return Ok(Json::read_again(&json::compact(&line))),
        None => line.split_ascii_whitespace().collect(),
    };
    if names.is_empty() {
        return Ok(Json::read_again(&json::compact(&values)));
    }
    // A separator may also end the line.
    while values.len() > names.len() && values.last() == Some(&"") {
        values.pop();
    }
    if values.len() != names.len() {
        let fault = format!("has {} of {} fields", values.len(), names.len());
        let help = "check `separator` and `fields`, or name such lines with `comment` or `heading`";
        return Err(unknown(number, line, &fault, help));
    }
    let members = names
        .iter()
        .cloned()
        .zip(values.into_iter().map(str::to_owned));
    Ok(object(&members.collect()))
}

/// A line with no separator, such as `FAIL`, is a key with an empty value.
pub(super) fn blocks(text: &str, import: &Import, take: Take<'_>) -> Read {
    let separator = import.separator.as_deref().unwrap_or("=");
    let mut headings = Headings::of(import)?;
    let mut members = Members::new();
    let mut start = 0;
    for (number, line) in uncommented(text, import).chain([(0, "")]) {
        let title = headings.title(line);
        let is_blank = line.trim().is_empty();
        if (is_blank || title.is_some()) && !members.is_empty() {
            take(headings.record(start, object(&std::mem::take(&mut members))))?;
        }
        if let Some(title) = title {
            // Headings that follow a record replace those before it.
            if std::mem::take(&mut start) > 0 {
                headings.members.clear();
            }
            headings.set(title, separator);
            headings.section = Some(title.to_owned());
        } else if !is_blank {
            let (name, value) = line.split_once(separator).unwrap_or((line, ""));
            if members.iter().any(|(known, _)| known == name.trim()) {
                let help = "put an empty line between two records";
                return Err(unknown(
                    number,
                    line,
                    "gives a key of its block again",
                    help,
                ));
            } else if members.is_empty() {
                start = number;
            }
            members.push((name.trim().to_owned(), value.trim().to_owned()));
        }
    }
    Ok(())
}

/// The name of the member that a section's opening line gives.
pub(super) fn section_name(opening: &str) -> &str {
    opening.trim_matches(|mark: char| !mark.is_alphanumeric())
}

/// A section's text is its lines as they are, less the last line ending.
pub(super) fn sections(text: &str, import: &Import, take: Take<'_>) -> Read {
    let openings = &import.sections;
    // A CR is data, unless the openings have one too.
    let is_crlf = text.contains(&format!("{}\r\n", openings[0]));
    let lines = text.split_terminator('\n');
    let lines = lines.map(|line| line.strip_suffix('\r').filter(|_| is_crlf).unwrap_or(line));
    let mut open: Vec<(&String, Vec<&str>)> = Vec::new();
    let mut start = 0;
    for (number, line) in (1..).zip(lines) {
        let opening = openings.iter().find(|opening| *opening == line);
        if opening.is_none() && openings.iter().any(|opening| opening == line.trim_end()) {
            let help = "remove it, and give all the lines one kind of line ending";
            return Err(unknown(
                number,
                line,
                "has white space after the opening",
                help,
            ));
        } else if opening == openings.first() {
            end_record(start, std::mem::take(&mut open), take)?;
            start = number;
        } else if start == 0 && !line.trim().is_empty() {
            let fault = format!("comes before the first `{}`", openings[0]);
            return Err(unknown(
                number,
                line,
                &fault,
                "remove it, or correct `sections`",
            ));
        }
        if let Some(opening) = opening {
            if open.iter().any(|(known, _)| *known == opening) {
                let help = format!("begin each record with `{}`", openings[0]);
                return Err(unknown(number, line, "is in this record twice", &help));
            }
            open.push((opening, Vec::new()));
        } else if let Some((_, body)) = open.last_mut() {
            body.push(line);
        }
    }
    end_record(start, open, take)
}

fn end_record(line: usize, mut sections: Vec<(&String, Vec<&str>)>, take: Take<'_>) -> Read {
    let Some((_, last)) = sections.last_mut() else {
        return Ok(());
    };
    // Empty lines set records apart.
    while last.last() == Some(&"") {
        last.pop();
    }
    let member = |(opening, body): &(&String, Vec<&str>)| {
        (section_name(opening).to_owned(), body.join("\n"))
    };
    take(Record::of(line, &sections.iter().map(member).collect()))
}
