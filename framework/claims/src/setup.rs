//! Turns a catalogue and the user's options into a suite, and a plan for its checks.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroU32;
use std::path::Path;
use std::time::Duration;

use plumbline::report::Obstacle;
use plumbline::suite::{Case, Clause, Level, LoadedSuite, Options, SuiteOption, Target};
use plumbline::{Error, Json, io};
use plumbline_http::Url;
use serde_json::{Value, json};

use crate::catalogue::{Catalogue, Claim, Risk, UNAVAILABLE};
use crate::checks::{self, Attached, ClaimCheck};
use crate::file::File;
use crate::plan::{AS_PLANNED, Plan};
use crate::recording::{self, Recording};

const DEFAULT_TIMEOUT: NonZeroU32 = NonZeroU32::new(20).expect("it is not zero");

/// The options of every catalogue.
pub const OPTIONS: [SuiteOption; 9] = [
    SuiteOption::new(
        "max-requests",
        "N",
        "Lower the profile's ceiling on requests; 0 means no network",
    ),
    SuiteOption::new(
        "class",
        "RISK",
        "Run only the claims of this risk: read-only or spends",
    ),
    SuiteOption::new(
        "endpoint",
        "NAME=URL",
        "Ask this URL in place of one of the catalogue's (repeatable)",
    )
    .list(),
    SuiteOption::new(
        "pace",
        "MS",
        "The least time between requests to a host that is not the catalogue's own",
    ),
    SuiteOption::switch(
        "allow-spend",
        "With a positive ceiling on spending, report what the spending claims lack",
    ),
    SuiteOption::new(
        "max-spend",
        "AMOUNT",
        "The ceiling on spending; nothing is ever spent",
    ),
    SuiteOption::new(
        "claims",
        "FILE",
        "Add the claims in this file, which replace those of the same id",
    ),
    SuiteOption::new(
        "record",
        "DIR",
        "Save every request and response in this new folder",
    ),
    SuiteOption::new("replay", "DIR", "Answer from a recording, with no network"),
];

/// How a suite with Rust in it extends a catalogue.
#[derive(Debug, Clone)]
pub struct Setup {
    checks: &'static [(&'static str, ClaimCheck)],
    urls: BTreeMap<String, (&'static str, String)>,
    /// `None` if the catalogue's own endpoints are asked by default; else the switch that asks them.
    live_switch: Option<&'static str>,
    spend_option: &'static str,
}

impl Setup {
    /// With these checks beside the general ones.
    pub fn new(checks: &'static [(&'static str, ClaimCheck)]) -> Self {
        Self {
            checks,
            urls: BTreeMap::new(),
            live_switch: None,
            spend_option: "max-spend",
        }
    }

    /// Never asks the catalogue's own endpoints unless this switch is given.
    #[must_use]
    pub fn live_only_with(self, switch: &'static str) -> Self {
        Self {
            live_switch: Some(switch),
            ..self
        }
    }

    /// Takes the ceiling on spending from this option.
    #[must_use]
    pub fn spending_under(self, option: &'static str) -> Self {
        Self {
            spend_option: option,
            ..self
        }
    }

    /// Lets the option of an endpoint's own name give its URL.
    #[must_use]
    pub fn endpoint_option(mut self, name: &'static str, options: &Options) -> Self {
        self.urls.extend(
            options
                .get(name)
                .map(|url| (name.to_owned(), (name, url.clone()))),
        );
        self
    }

    /// Reads the suite's catalogue, and gives the suite its clauses, profiles and cases. It returns what `prepare` must.
    pub fn apply(
        mut self,
        suite: &mut LoadedSuite,
        options: &Options,
    ) -> Result<Option<Target>, Error> {
        let catalogue = self.read(suite, options)?;
        describe(suite, &catalogue)?;
        for pair in options
            .get("endpoint")
            .iter()
            .flat_map(|list| list.split(','))
        {
            let (name, url) = pair
                .split_once('=')
                .ok_or_else(|| invalid("endpoint", pair, "write NAME=URL"))?;
            self.urls
                .insert(name.to_owned(), ("endpoint", url.to_owned()));
        }
        let number = |name| {
            options
                .get(name)
                .map(|text| {
                    text.parse::<u32>()
                        .map_err(|_| invalid(name, text, "give a whole number from 0"))
                })
                .transpose()
        };
        let mut plan = Plan {
            places: catalogue
                .claims
                .iter()
                .enumerate()
                .map(|(at, claim)| (claim.id.clone(), at))
                .collect(),
            urls: BTreeMap::new(),
            pace: number("pace")?.map(|pace| Duration::from_millis(pace.into())),
            most_requests: number("max-requests")?,
            most_spend: self.withhold(suite, &catalogue, options)?,
            record: options
                .get("record")
                .map(|folder| recording::check_destination(Path::new(folder)))
                .transpose()?,
            replay: options
                .get("replay")
                .map(|folder| Recording::read(Path::new(folder), &catalogue.name))
                .transpose()?,
            catalogue,
        };
        let target = self.target(&mut plan, options)?;
        let variables = plan
            .catalogue
            .endpoints
            .values()
            .flat_map(|endpoint| endpoint.headers.values())
            .filter_map(|header| header.env.as_ref());
        for secret in variables.filter_map(|name| std::env::var(name).ok()) {
            io::conceal(&secret);
        }
        suite.attach(Attached {
            plan,
            own: self.checks,
        });
        Ok(target)
    }

    fn read(&self, suite: &LoadedSuite, options: &Options) -> Result<Catalogue, Error> {
        let path = suite.definition().catalogue().unwrap_or_default();
        let name = suite.place_of(path);
        let missing = || {
            Error::new(
                "the suite's catalogue is not there",
                "correct `catalogue` in suite.json",
            )
            .at(&name)
        };
        let file = File::read(&name, suite.file(path).ok_or_else(missing)?)?;
        let mut catalogue = Catalogue::read(&file)?;
        self.check_claims(&catalogue.claims, &catalogue, &file, suite)?;
        if let Some(name) = options.get("claims") {
            let bytes = io::read(Path::new(name))?;
            let file = File::read(name, &bytes)?;
            let more: Vec<Claim> = file.parse()?;
            self.check_claims(&more, &catalogue, &file, suite)?;
            catalogue
                .claims
                .retain(|claim| !more.iter().any(|other| other.id == claim.id));
            catalogue.claims.extend(more);
        }
        Ok(catalogue)
    }

    fn check_claims(
        &self,
        claims: &[Claim],
        catalogue: &Catalogue,
        file: &File<'_>,
        suite: &LoadedSuite,
    ) -> Result<(), Error> {
        let mut ids = BTreeSet::new();
        for claim in claims {
            let checked = if ids.insert(&claim.id) {
                claim
                    .check_fields()
                    .and_then(|()| checks::validate(claim, catalogue, suite, self.checks))
            } else {
                Err(Error::new(
                    format!("duplicate claim `{}`", claim.id),
                    "give each claim its own id",
                ))
            };
            checked.map_err(|fault| file.blame_claim(&claim.id, fault))?;
        }
        Ok(())
    }

    /// Skips by class and for spending. Gives the ceiling on spending.
    fn withhold(
        &self,
        suite: &mut LoadedSuite,
        catalogue: &Catalogue,
        options: &Options,
    ) -> Result<String, Error> {
        let class = |text: &String| {
            serde_json::from_value::<Risk>(json!(text))
                .map_err(|_| Error::unknown("class", text, ["read-only", "spends"]))
        };
        let class = options.get("class").map(class).transpose()?;
        if class.is_some_and(|class| {
            !catalogue
                .claims
                .iter()
                .any(|claim| claim.risk.spends() == class.spends())
        }) {
            return Err(Error::new("no claim is of this class", "leave it out").at("--class"));
        }
        let (option, most) = (
            self.spend_option,
            options.get(self.spend_option).map_or("0", String::as_str),
        );
        if !is_plain_amount(most) {
            return Err(invalid(
                option,
                most,
                "give a plain decimal, with no sign, exponent or leading zero, and at most 18 digits after the point",
            ));
        }
        let may_spend = options.contains_key("allow-spend")
            && most.contains(|digit| matches!(digit, '1'..='9'));
        for claim in &catalogue.claims {
            if class.is_some_and(|class| class.spends() != claim.risk.spends()) {
                suite.withhold(
                    &claim.id,
                    Obstacle::Selection,
                    "not of the class asked for".to_owned(),
                );
            } else if claim.risk.spends() && !may_spend {
                suite.withhold(
                    &claim.id,
                    Obstacle::Spend,
                    format!(
                        "it would spend funds; that needs --allow-spend and a positive --{option}"
                    ),
                );
            }
        }
        Ok(most.to_owned())
    }

    /// Settles which URLs may be asked, and whether asking them is what the run is for.
    fn target(&self, plan: &mut Plan, options: &Options) -> Result<Option<Target>, Error> {
        let endpoints = &plan.catalogue.endpoints;
        let switched = self
            .live_switch
            .filter(|switch| options.contains_key(*switch));
        let chosen_by = switched.or(self.urls.values().next().map(|(option, _)| *option));
        let named = |name| Target::running(name, AS_PLANNED.to_owned(), Vec::new());
        if let Some(recording) = &plan.replay {
            if let Some(other) = chosen_by.or(plan.record.as_ref().map(|_| "record")) {
                return Err(Error::new(
                    format!("a replay asks no service, so --{other} has no meaning"),
                    "keep one of the two",
                ));
            }
            plan.urls = recording.urls().clone();
            return Ok(Some(
                named(recording.implementation().to_owned()).chosen_by("replay"),
            ));
        }
        // Once any URL is given, an endpoint that is not named is asked only if the real ones were asked for.
        if switched.is_some() || self.live_switch.is_none() || self.urls.is_empty() {
            plan.urls = endpoints
                .iter()
                .map(|(name, endpoint)| (name.clone(), endpoint.url.clone()))
                .collect();
        }
        for (name, (option, url)) in &self.urls {
            endpoints
                .get(name)
                .ok_or_else(|| Error::unknown("endpoint", name, endpoints.keys()))?;
            Url::base(url).map_err(|fault| fault.at(format!("--{option}")))?;
            plan.urls.insert(name.clone(), url.clone());
        }
        let hosts: BTreeSet<_> = plan
            .urls
            .values()
            .map(|url| Url::split(url).authority)
            .collect();
        let service = named(Vec::from_iter(hosts).join(", "));
        Ok(match chosen_by {
            Some(option) => Some(service.chosen_by(option)),
            None => self.live_switch.is_none().then_some(service),
        })
    }
}

/// Each claim is a clause, and the one case of that clause.
fn describe(suite: &mut LoadedSuite, catalogue: &Catalogue) -> Result<(), Error> {
    let definition = suite.definition_mut();
    definition.name_if_unnamed(&catalogue.name, &catalogue.version);
    definition.set_timeout(catalogue.timeout_seconds.unwrap_or(DEFAULT_TIMEOUT));
    let unavailable = |claim: &Claim| {
        claim
            .reason
            .as_ref()
            .filter(|_| claim.check == UNAVAILABLE)
            .map(|reason| claim.with_need(reason))
    };
    let mut clauses = definition.clauses().to_vec();
    for claim in &catalogue.claims {
        let mut clause = Clause::new(
            &claim.id,
            Level::Must,
            format!("{} Expected: {}", claim.title, claim.expected),
        );
        clause.source = Some(claim.source.url.clone());
        clause.measured_at = Some(claim.source.measured_at.clone());
        clause.section = claim.source.path.clone();
        clause.quote = claim.source.quote.clone();
        clause.excluded = unavailable(claim);
        clauses.push(clause);
    }
    definition.set_clauses(clauses);
    let full = json!({ "id": "full", "text": format!("every claim, within {} requests", catalogue.budget) });
    let others = catalogue.profiles.iter().map(|(id, profile)| {
        json!({ "id": id, "text": format!("{} claims, within {} requests", profile.claims.len(), profile.budget), "include": profile.claims })
    });
    for profile in [full].into_iter().chain(others) {
        definition.add_profile(Json::of(&profile)?.typed()?);
    }

    let cases = catalogue.claims.iter().map(|claim| {
        let mut declared = json!(claim);
        if !claim.with.is_empty() {
            declared["with"] = claim.parameters().parse().unwrap_or_default();
        }
        if let Some(members) = declared.as_object_mut() {
            members.retain(|key, _| ["check", "endpoint", "path", "tool", "args", "with"].contains(&key.as_str()));
        }
        json!({
            "id": claim.id, "title": claim.title, "clauses": [claim.id], "seam": "service", "check": checks::CHECK.0,
            "alone": true, "unavailable": unavailable(claim), "declared": declared,
        })
    });
    let cases: Vec<Case> = Json::of(&cases.collect::<Value>())?.typed()?;
    suite.set_cases([suite.cases().to_vec(), cases].concat())
}

fn invalid(option: &str, value: &str, help: &str) -> Error {
    Error::new(format!("invalid value `{value}`"), help).at(format!("--{option}"))
}

fn is_plain_amount(text: &str) -> bool {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, "0"));
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    is_digits(whole)
        && is_digits(fraction)
        && (whole == "0" || !whole.starts_with('0'))
        && fraction.len() <= 18
        && text.len() <= 60
}
