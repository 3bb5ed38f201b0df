//! The checks that any catalogue can name. None passes on nothing.

mod expecting;
mod paging;

use plumbline::report::Kind;
use plumbline::suite::{Check, LoadedSuite, Stop, Subject};
use plumbline::text::shorten;
use plumbline::{Error, Json};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::catalogue::{Catalogue, Claim, Read, UNAVAILABLE};
pub use crate::inquiry::ClaimCheck;
use crate::inquiry::{self, Inquiry, Reading, complaint, inconclusive};
use crate::plan::Plan;
use crate::quantity::{Quantity, Units};
use crate::select;
pub use paging::Page;
use paging::Paging;

/// What runs the case of a claim.
pub(crate) const CHECK: (&str, Check) = ("claim", check);

const GENERAL: [(&str, ClaimCheck); 6] = [
    ("value", expecting::value),
    ("schema", expecting::schema),
    ("pagination", paging::pagination),
    ("bad-input", bad_input),
    ("probe", probe),
    ("quantity", quantity),
];

/// What a suite of claims keeps for its run.
pub(crate) struct Attached {
    pub plan: Plan,
    /// The suite's own checks, which go before the general ones.
    pub own: &'static [(&'static str, ClaimCheck)],
}

fn check(subject: &mut Subject<'_>) -> Result<(), Stop> {
    let Attached { plan, own } = subject
        .suite()
        .attachment()
        .ok_or_else(|| Stop::unverifiable("the suite has no catalogue"))?;
    let place = plan
        .places
        .get(subject.case().id())
        .ok_or_else(|| Stop::unverifiable("the catalogue has no such claim"))?;
    let claim = &plan.catalogue.claims[*place];
    let check = own
        .iter()
        .chain(&GENERAL)
        .find(|(name, _)| *name == claim.check);
    let (_, check) = check.ok_or_else(|| Stop::unverifiable("there is no such check"))?;
    inquiry::attempt(subject, plan, claim, *check)
}

pub(crate) fn validate(
    claim: &Claim,
    catalogue: &Catalogue,
    suite: &LoadedSuite,
    own: &[(&str, ClaimCheck)],
) -> Result<(), Error> {
    let own = || own.iter().map(|(name, _)| *name).chain([UNAVAILABLE]);
    let is_own = own().any(|name| name == claim.check);
    if !is_own && !GENERAL.iter().any(|(name, _)| *name == claim.check) {
        return Err(Error::unknown(
            "check",
            &claim.check,
            GENERAL.iter().map(|(name, _)| *name).chain(own()),
        ));
    } else if !is_own || claim.tool.is_some() {
        catalogue.check_read(&claim.read(), true)?;
    }
    match claim.check.as_str() {
        _ if is_own => Ok(()),
        "value" | "schema" => expecting::validate(claim, suite),
        "pagination" => parameters::<Paging>(claim)?.validate(),
        "bad-input" => parameters::<Refusal>(claim)?.validate(claim),
        "quantity" => parameters::<Amount>(claim)?
            .expected(&catalogue.units)
            .map(drop),
        _ if claim.tool.is_none() => {
            Err(Error::new("`probe` calls a tool", "name it under `tool`"))
        }
        _ => parameters::<Nothing>(claim).map(drop),
    }
}

fn parameters<T: DeserializeOwned>(claim: &Claim) -> Result<T, Error> {
    claim.parameters().typed()
}

fn fail(reason: impl std::fmt::Display) -> Stop {
    Stop::fail(Kind::Mismatch, reason)
}

impl Reading {
    /// The reading as JSON. Text that is not JSON is one string.
    fn json(&self) -> Result<Json, Stop> {
        Ok(Json::read(&self.text).or_else(|_| Json::of(&self.text))?)
    }

    /// Each place that a pointer means, with what is written there.
    fn select(&self, pointer: &str) -> Result<Vec<(String, Json)>, Stop> {
        let places = select::places(&self.value, pointer);
        if places.is_empty() {
            return Err(Stop::unverifiable(format!(
                "`{pointer}` leads through a list with nothing in it"
            )));
        }
        let json = self.json()?;
        let found = |place: String| match json.pointer(&place) {
            Some(literal) => Ok((place, literal.clone())),
            None => Err(Stop::unverifiable(format!("the reply has no `{place}`"))),
        };
        places.into_iter().map(found).collect()
    }

    /// What stands at a place, as a failure shows it.
    fn brief(&self, literal: &Json) -> String {
        let is_json = Json::read(&self.text).is_ok();
        shorten(
            if is_json {
                literal.as_str()
            } else {
                self.text.trim()
            },
            200,
        )
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Nothing {}

/// A redirect, a want of credentials, a rate limit or the server's own error.
fn says_nothing(status: u16) -> bool {
    matches!(status, 300..=399 | 401 | 403 | 429 | 500..)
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
    let expected = amount.expected(inquiry.units())?;
    let reading = inquiry.read(claim.read())?;
    let mut observed = String::new();
    for (place, literal) in reading.select(&amount.pointer)? {
        observed = format!("`{place}` is {} {}", reading.brief(&literal), amount.unit)
            .trim_end()
            .to_owned();
        let found = inquiry.units().in_json(literal.as_str(), &amount.unit);
        if found.ok_or_else(|| Stop::unverifiable(format!("`{place}` is not a number")))?
            != expected
        {
            return Err(fail(format!("{observed}, not {}", amount.equals)));
        }
    }
    Ok(observed)
}
