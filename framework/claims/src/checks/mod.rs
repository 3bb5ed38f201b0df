//! The checks that any catalogue can name. None passes on nothing.

mod expecting;
mod paging;

use std::fmt::Display;

use plumbline::report::Kind;
use plumbline::suite::{Check, LoadedSuite, Response, Stop, Subject};
use plumbline::text::shorten;
use plumbline::{Error, Json};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::catalogue::{Catalogue, Claim, UNAVAILABLE};

use crate::inquiry::{self, ClaimCheck, Inquiry, Reading, complaint, inconclusive};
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
    let Some(Attached { plan, own }) = subject.suite().attachment() else {
        return Err(Stop::unverifiable("the suite has no catalogue"));
    };
    let Some(place) = plan.places.get(subject.case().id()) else {
        return Err(Stop::unverifiable("the catalogue has no such claim"));
    };
    let claim = &plan.catalogue.claims[*place];
    let mut checks = own.iter().chain(&GENERAL);
    let Some((_, check)) = checks.find(|(name, _)| *name == claim.check) else {
        return Err(Stop::unverifiable("there is no such check"));
    };
    inquiry::attempt(subject, plan, claim, *check)
}

pub(crate) fn validate(
    claim: &Claim,
    catalogue: &Catalogue,
    suite: &LoadedSuite,
    own: &[(&str, ClaimCheck)],
) -> Result<(), Error> {
    let own = || own.iter().map(|(name, _)| *name).chain([UNAVAILABLE]);
    let known = || GENERAL.iter().map(|(name, _)| *name).chain(own());
    if !known().any(|name| name == claim.check) {
        return Err(Error::unknown("check", &claim.check, known()));
    }
    let is_own = own().any(|name| name == claim.check);
    if !is_own || claim.tool.is_some() {
        catalogue.check_read(&claim.read(), true)?;
    }
    if is_own {
        return Ok(());
    }
    match claim.check.as_str() {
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

fn fail(reason: impl Display) -> Stop {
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
            let why = format!("`{pointer}` leads through a list with nothing in it");
            return Err(Stop::unverifiable(why));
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
        let text = match Json::read(&self.text) {
            Ok(_) => literal.as_str(),
            Err(_) => self.text.trim(),
        };
        shorten(text, 200)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Nothing {}

/// Makes the claim's GET. Unless it is allowed, a redirect, a want of credentials, a rate limit or
/// the server's own error says nothing of the claim.
fn fetch_telling(inquiry: &mut Inquiry<'_, '_>, allowed: &[u16]) -> Result<Response, Stop> {
    let response = inquiry.fetch(inquiry.claim().read())?;
    let says_nothing = matches!(response.status, 300..=399 | 401 | 403 | 429 | 500..);
    if says_nothing && !allowed.contains(&response.status) {
        return Err(inconclusive(response.status));
    }
    Ok(response)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Refusal {
    status: Option<u16>,
}

impl Refusal {
    fn validate(&self, claim: &Claim) -> Result<(), Error> {
        if self.status.is_some() && claim.tool.is_some() {
            let message = "`status` would check nothing, since a tool refuses with an error";
            return Err(Error::new(message, "remove it"));
        }
        Ok(())
    }
}

fn bad_input(inquiry: &mut Inquiry<'_, '_>) -> Result<String, Stop> {
    let claim = inquiry.claim();
    if let Some(tool) = &claim.tool {
        let default = Map::from_iter([("limit".to_owned(), json!(0))]);
        let mut read = claim.read();
        if read.args.is_empty() {
            read.args = &default;
        }
        let (_, reply) = inquiry.call_tool(read, false)?;
        if !reply.is_refusal() {
            let what = format!("`{tool}` accepted the bad input");
            return Err(Stop::fail(Kind::AcceptedInvalid, what));
        }
        return Ok(format!("refused: {}", complaint(&reply)));
    }
    let Refusal { status } = parameters(claim)?;
    let allowed = status.map_or(vec![400, 422], |status| vec![status]);
    let response = fetch_telling(inquiry, &allowed)?;
    response.demand_status(&allowed)?;
    Ok(format!("refused with {}", response.status))
}

fn probe(inquiry: &mut Inquiry<'_, '_>) -> Result<String, Stop> {
    let (tool, reply) = inquiry.call_tool(inquiry.claim().read(), true)?;
    let name = tool.name();
    if reply.error().is_some() {
        let why = format!("`{name}` gave a JSON-RPC error: {}", complaint(&reply));
        return Err(Stop::unverifiable(why));
    }
    if reply.is_refusal() {
        let stop = Stop::fail(Kind::RejectedValid, format!("`{name}` gave `isError`"));
        return Err(stop.showing("a result", complaint(&reply)));
    }
    if tool.0.get("outputSchema").is_some() {
        tool.check_output(&reply)?;
        return Ok("`structuredContent` fits the output schema".to_owned());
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
        let Self { unit, equals, .. } = self;
        let (number, expected_unit) = equals.split_once(' ').unwrap_or((equals, ""));
        if let Some(expected) = units.quantity(number, expected_unit)
            && units
                .quantity("1", unit)
                .is_some_and(|one| one.has_unit_of(&expected))
        {
            return Ok(expected);
        }
        let message = format!("`{equals}` cannot be compared with an amount in `{unit}`");
        let help =
            "write `equals` as a number and a unit of the same family as `unit`, as in \"2.5 %\"";
        Err(Error::new(message, help))
    }
}

fn quantity(inquiry: &mut Inquiry<'_, '_>) -> Result<String, Stop> {
    let claim = inquiry.claim();
    let amount: Amount = parameters(claim)?;
    let expected = amount.expected(inquiry.units())?;
    let reading = inquiry.read(claim.read())?;
    let mut observed = String::new();
    for (place, literal) in reading.select(&amount.pointer)? {
        let Some(found) = inquiry.units().in_json(literal.as_str(), &amount.unit) else {
            return Err(Stop::unverifiable(format!("`{place}` is not a number")));
        };
        let stated = format!("`{place}` is {} {}", reading.brief(&literal), amount.unit);
        observed = stated.trim_end().to_owned();
        if found != expected {
            return Err(fail(format!("{observed}, not {}", amount.equals)));
        }
    }
    Ok(observed)
}
