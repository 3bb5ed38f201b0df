//! The checks that any catalogue can name. None passes on nothing.

use std::collections::BTreeMap;

use plumbline::Error;
use plumbline::report::Kind;
use plumbline::suite::Stop;
use plumbline::tooling::{Node, escape, first_difference, reword};
use plumbline_http::Schema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::catalogue::Catalogue;
use crate::inquiry::{Inquiry, Reading, complaint, inconclusive};
use crate::read::Read;
use crate::{Claim, ClaimCheck, Quantity, Units, select};

pub(crate) const UNAVAILABLE: &str = "unavailable";

type Validate = fn(&Claim, &Units) -> Result<(), Error>;

const GENERAL: [(&str, ClaimCheck, Validate); 6] = [
    ("value", value, |claim, _| {
        parameters::<Values>(claim)?.validate(claim)
    }),
    ("schema", schema, |claim, _| {
        Schema::written(&parameters::<Shape>(claim)?.schema).map(drop)
    }),
    ("pagination", pagination, |claim, _| {
        parameters::<Paging>(claim)?.validate()
    }),
    ("bad-input", bad_input, |claim, _| {
        parameters::<Refusal>(claim)?.validate(claim)
    }),
    ("probe", probe, |claim, _| {
        parameters::<Nothing>(claim).and(
            claim
                .tool
                .as_ref()
                .map(drop)
                .ok_or_else(|| Error::new("`probe` calls a tool", "name it under `tool`")),
        )
    }),
    ("quantity", quantity, |claim, units| {
        parameters::<Amount>(claim)?.expected(units).map(drop)
    }),
];

pub(crate) fn find(name: &str, own: &[(&str, ClaimCheck)]) -> ClaimCheck {
    let mut all = own
        .iter()
        .copied()
        .chain(GENERAL.map(|(name, check, _)| (name, check)));
    all.find(|(known, _)| *known == name).map_or(
        |_| Err(Stop::unverifiable("there is no such check")),
        |(_, check)| check,
    )
}

pub(crate) fn validate(
    claim: &Claim,
    catalogue: &Catalogue,
    own: &[(&str, ClaimCheck)],
) -> Result<(), Error> {
    let own = || own.iter().map(|(name, _)| *name).chain([UNAVAILABLE]);
    match GENERAL.iter().find(|(name, ..)| *name == claim.check) {
        _ if own().any(|name| name == claim.check) => claim
            .tool
            .iter()
            .try_for_each(|_| catalogue.check_read(&claim.read(), true)),
        Some((.., validate)) => catalogue
            .check_read(&claim.read(), true)
            .and_then(|()| validate(claim, &catalogue.units)),
        None => Err(Error::unknown(
            "check",
            &claim.check,
            GENERAL.iter().map(|(name, ..)| *name).chain(own()),
        )),
    }
}

fn parameters<T: DeserializeOwned>(claim: &Claim) -> Result<T, Error> {
    T::deserialize(Value::Object(claim.with.clone()))
        .map_err(|fault| reword(&fault.to_string(), true))
}

fn fail(reason: impl std::fmt::Display) -> Stop {
    Stop::fail(Kind::Mismatch, reason)
}

fn brief(text: &str) -> String {
    escape::shorten(text, 200)
}

impl Reading {
    /// Each place that a pointer means, with what is written there.
    fn select(&self, pointer: &str) -> Result<Vec<(String, &str)>, Stop> {
        let places = select::places(&self.value, pointer);
        if places.is_empty() {
            return Err(Stop::unverifiable(format!(
                "`{pointer}` leads through a list with nothing in it"
            )));
        }
        let node = Node::parse(&self.text).ok();
        let whole = |place: &str| place.is_empty().then(|| self.text.trim());
        let found = |place: String| match node
            .as_ref()
            .and_then(|node| node.pointer(&place))
            .map(Node::text)
            .or(whole(&place))
        {
            Some(literal) => Ok((place, literal)),
            None => Err(Stop::unverifiable(format!("the reply has no `{place}`"))),
        };
        places.into_iter().map(found).collect()
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Nothing {}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Values {
    status: Option<u16>,
    #[serde(default)]
    json: BTreeMap<String, Value>,
}

impl Values {
    fn validate(&self, claim: &Claim) -> Result<(), Error> {
        if self.json.is_empty() && self.status.is_none()
            || self.status.is_some() && claim.tool.is_some()
        {
            return Err(Error::new(
                "`value` has nothing to compare",
                "under `with`, give `json`, or for a GET `status`, or both",
            ));
        }
        self.json
            .keys()
            .try_for_each(|pointer| select::check(pointer))
    }
}

fn value(inquiry: &mut Inquiry<'_, '_>) -> Result<String, Stop> {
    let (claim, mut observed) = (inquiry.claim(), Vec::new());
    let Values { status, json } = parameters(claim)?;
    let reading = match status {
        None => inquiry.read(claim.read())?,
        Some(status) => {
            let response = inquiry.fetch(claim.read())?;
            if response.status != status && says_nothing(response.status) {
                return Err(inconclusive(response.status));
            }
            response.demand_status(&[status])?;
            observed.push(format!("status {status}"));
            Reading::of(response.text)
        }
    };
    for (pointer, expected) in &json {
        let selected = reading.select(pointer)?;
        for (place, literal) in &selected {
            let holds = match Node::parse(literal) {
                Ok(found) => first_difference(
                    Node::parse(&expected.to_string()).ok().as_ref(),
                    Some(&found),
                )
                .is_none(),
                Err(_) => reading.value == *expected,
            };
            if !holds {
                return Err(fail(format!(
                    "`{place}` is {}, not {expected}",
                    brief(literal)
                )));
            }
        }
        observed.push(format!(
            "`{pointer}` is {expected}{}",
            if selected.len() > 1 {
                format!(" in all {}", selected.len())
            } else {
                String::new()
            }
        ));
    }
    Ok(observed.join("; "))
}

/// A redirect, a want of credentials, a rate limit or the server's own error.
fn says_nothing(status: u16) -> bool {
    matches!(status, 300..=399 | 401 | 403 | 429 | 500..)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Shape {
    schema: Value,
}

fn schema(inquiry: &mut Inquiry<'_, '_>) -> Result<String, Stop> {
    let claim = inquiry.claim();
    let (Shape { schema }, Reading { text, value }) =
        (parameters(claim)?, inquiry.read(claim.read())?);
    Schema::written(&schema)?
        .check(&value)
        .map_err(|fault| fail(format!("the reply breaks the schema: {fault}")))?;
    if Node::parse(&text).is_err() && schema.get("type").is_none() {
        return Err(Stop::unverifiable(
            "the reply is not JSON, and the schema does not ask for a string",
        ));
    }
    Schema::check_applies(&schema, &value).map_err(Stop::unverifiable)?;
    match Schema::untried_list(&schema, &value) {
        Some(place) => Err(Stop::unverifiable(format!(
            "the list at `{place}` is empty, so its items were not seen"
        ))),
        None => Ok("the reply fits the schema".to_owned()),
    }
}

/// Where a page keeps its parts. A part that is null is not checked.
#[derive(Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct Paging {
    limit_arg: String,
    offset_arg: String,
    rows: String,
    total: String,
    limit: Option<String>,
    offset: Option<String>,
    has_more: Option<String>,
}

impl Default for Paging {
    fn default() -> Self {
        let part = |name: &str| format!("/pagination/{name}");
        let [limit, offset, has_more] = ["limit", "offset", "hasMore"].map(|name| Some(part(name)));
        Self {
            limit_arg: "limit".into(),
            offset_arg: "offset".into(),
            rows: "/data".into(),
            total: part("total"),
            limit,
            offset,
            has_more,
        }
    }
}

impl Paging {
    fn validate(&self) -> Result<(), Error> {
        [&self.limit, &self.offset, &self.has_more]
            .into_iter()
            .flatten()
            .chain([&self.rows, &self.total])
            .try_for_each(|pointer| select::check(pointer))
    }
}

/// One page of a list that is read by limit and offset.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Page {
    /// Its rows.
    pub rows: Vec<Value>,
    /// How many rows the list says it has.
    pub total: u64,
    /// How the page contradicts the request or itself.
    pub fault: Option<String>,
}

impl Page {
    /// Reads a page of the claim's own list, laid out as its `with` says.
    pub fn read(inquiry: &mut Inquiry<'_, '_>, limit: u64, offset: u64) -> Result<Self, Stop> {
        let claim = inquiry.claim();
        let (paging, mut args): (Paging, _) = (parameters(claim)?, claim.args.clone());
        args.extend([
            (paging.limit_arg, json!(limit)),
            (paging.offset_arg, json!(offset)),
        ]);
        let page = inquiry
            .read(Read {
                args: &args,
                ..claim.read()
            })?
            .value;
        let lacks = |pointer: &str| {
            Stop::unverifiable(format!("the reply is not a page: it has no `{pointer}`"))
        };
        let rows = page
            .pointer(&paging.rows)
            .and_then(Value::as_array)
            .ok_or_else(|| lacks(&paging.rows))?
            .clone();
        let total = page
            .pointer(&paging.total)
            .and_then(Value::as_u64)
            .ok_or_else(|| lacks(&paging.total))?;
        let echoes = [
            (paging.limit, json!(limit)),
            (paging.offset, json!(offset)),
            (paging.has_more, json!(offset + (rows.len() as u64) < total)),
        ];
        let wrong = echoes.into_iter().find_map(|(pointer, due)| {
            pointer
                .filter(|pointer| page.pointer(pointer) != Some(&due))
                .map(|pointer| format!("`{pointer}` is not {due}"))
        });
        let fault = wrong.or_else(|| {
            (rows.len() as u64 > limit).then(|| "it has more rows than the limit".to_owned())
        });
        Ok(Self {
            rows,
            total,
            fault: fault
                .map(|fault| format!("on the page at limit {limit} and offset {offset}, {fault}")),
        })
    }
}

fn pagination(inquiry: &mut Inquiry<'_, '_>) -> Result<String, Stop> {
    let (first, second) = (Page::read(inquiry, 1, 0)?, Page::read(inquiry, 1, 1)?);
    let steady = |page: &Page| match (&page.fault, page.total == first.total) {
        (_, false) => Err(Stop::unverifiable("the list changed while it was read")),
        (fault, true) => fault.as_ref().map_or(Ok(()), |fault| Err(fail(fault))),
    };
    steady(&second).and_then(|()| steady(&first))?;
    if first.rows.is_empty() {
        return Err(Stop::unverifiable("the list is empty"));
    }
    let both = Page::read(inquiry, 2, 0)?;
    steady(&both)?;
    match [&first.rows[..], &second.rows].concat() == both.rows {
        true => Ok(format!(
            "two pages of one row make the page of two, in a list of {}",
            both.total
        )),
        false => Err(fail("two pages of one row do not make the page of two")),
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Refusal {
    status: Option<u16>,
}

impl Refusal {
    fn validate(&self, claim: &Claim) -> Result<(), Error> {
        match self.status.is_some() && claim.tool.is_some() {
            true => Err(Error::new(
                "`status` would check nothing, since a tool refuses with an error",
                "remove it",
            )),
            false => Ok(()),
        }
    }
}

fn bad_input(inquiry: &mut Inquiry<'_, '_>) -> Result<String, Stop> {
    let claim = inquiry.claim();
    let default = [("limit".to_owned(), json!(0))].into_iter().collect();
    if let Some(tool) = &claim.tool {
        let (_, reply) = inquiry.call_tool(
            Read {
                args: if claim.args.is_empty() {
                    &default
                } else {
                    &claim.args
                },
                ..claim.read()
            },
            false,
        )?;
        let accepted = || {
            Stop::fail(
                Kind::AcceptedInvalid,
                format!("`{tool}` accepted the bad input"),
            )
        };
        return reply
            .is_refusal()
            .then(|| format!("refused: {}", complaint(&reply)))
            .ok_or_else(accepted);
    }
    let allowed = parameters::<Refusal>(claim)?
        .status
        .map_or(vec![400, 422], |status| vec![status]);
    let response = inquiry.fetch(claim.read())?;
    if !allowed.contains(&response.status) && says_nothing(response.status) {
        return Err(inconclusive(response.status));
    }
    response
        .demand_status(&allowed)
        .map(|()| format!("refused with {}", response.status))
}

fn probe(inquiry: &mut Inquiry<'_, '_>) -> Result<String, Stop> {
    let (tool, reply) = inquiry.call_tool(inquiry.claim().read(), true)?;
    let name = tool.name();
    if reply.error().is_some() {
        return Err(Stop::unverifiable(format!(
            "`{name}` gave a JSON-RPC error: {}",
            complaint(&reply)
        )));
    } else if reply.is_refusal() {
        return Err(
            Stop::fail(Kind::RejectedValid, format!("`{name}` gave `isError`"))
                .showing("a result", complaint(&reply)),
        );
    } else if tool.0.get("outputSchema").is_some() {
        return tool
            .check_output(&reply)
            .map(|()| "`structuredContent` fits the output schema".to_owned());
    }
    match reply.texts().next().map(serde_json::from_str) {
        Some(Ok(Value::Object(members))) if !members.is_empty() => {
            Ok(format!("a JSON object of {} members", members.len()))
        }
        Some(Ok(Value::Array(items))) if !items.is_empty() => {
            Ok(format!("a JSON array of {} items", items.len()))
        }
        _ => Err(Stop::unverifiable(format!(
            "`{name}` gave no JSON object or array with anything in it"
        ))),
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Amount {
    pointer: String,
    /// That of the number in the reply.
    #[serde(default)]
    unit: String,
    /// A number, a space and a unit.
    equals: String,
}

impl Amount {
    fn expected(&self, units: &Units) -> Result<Quantity, Error> {
        select::check(&self.pointer)?;
        let (number, unit) = self.equals.split_once(' ').unwrap_or((&self.equals, ""));
        let comparable = units.quantity(number, unit).filter(|expected| {
            units
                .quantity("1", &self.unit)
                .is_some_and(|found| found.has_unit_of(expected))
        });
        let help =
            "write `equals` as a number and a unit of the same family as `unit`, as in \"2.5 %\"";
        comparable.ok_or_else(|| {
            Error::new(
                format!(
                    "`{}` cannot be compared with an amount in `{}`",
                    self.equals, self.unit
                ),
                help,
            )
        })
    }
}

fn quantity(inquiry: &mut Inquiry<'_, '_>) -> Result<String, Stop> {
    let claim = inquiry.claim();
    let amount: Amount = parameters(claim)?;
    let (expected, reading, mut observed) = (
        amount.expected(inquiry.units())?,
        inquiry.read(claim.read())?,
        String::new(),
    );
    for (place, literal) in reading.select(&amount.pointer)? {
        observed = format!("`{place}` is {} {}", brief(literal), amount.unit)
            .trim_end()
            .to_owned();
        if inquiry
            .units()
            .in_json(literal, &amount.unit)
            .ok_or_else(|| Stop::unverifiable(format!("`{place}` is not a number")))?
            != expected
        {
            return Err(fail(format!("{observed}, not {}", amount.equals)));
        }
    }
    Ok(observed)
}
