//! Turns a catalogue and the user's options into a suite, and a plan for its checks.

use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::num::NonZeroU32;
use std::path::Path;
use std::time::Duration;

use plumbline::report::Obstacle;
use plumbline::suite::{Case, Clause, Level, LoadedSuite, Options, SuiteOption, Target};
use plumbline::{Error, Json, io};
use plumbline_http::Url;
use serde_json::{Value, json};

use crate::catalogue::{Catalogue, Claim, Profile, Risk};
use crate::checks::{self, Attached};
use crate::file::File;
use crate::inquiry::ClaimCheck;
use crate::plan::{AS_PLANNED, Plan};
use crate::quantity::is_digits;
use crate::recording::{Recording, check_destination};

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
    /// `None` if the catalogue's own endpoints are asked by default; else the switch that asks
    /// them.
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
    pub fn live_only_with(mut self, switch: &'static str) -> Self {
        self.live_switch = Some(switch);
        self
    }

    /// Takes the ceiling on spending from this option.
    #[must_use]
    pub fn spending_under(mut self, option: &'static str) -> Self {
        self.spend_option = option;
        self
    }

    /// Lets the option of an endpoint's own name give its URL.
    #[must_use]
    pub fn endpoint_option(mut self, name: &'static str, options: &Options) -> Self {
        if let Some(url) = options.get(name) {
            self.urls.insert(name.to_owned(), (name, url.clone()));
        }
        self
    }

    /// Reads the suite's catalogue, and gives the suite its clauses, profiles and cases. It returns
    /// what `prepare` must.
    pub fn apply(
        mut self,
        suite: &mut LoadedSuite,
        options: &Options,
    ) -> Result<Option<Target>, Error> {
        let catalogue = self.read(suite, options)?;
        describe(suite, &catalogue)?;
        let list = options.get("endpoint");
        for pair in list.iter().flat_map(|list| list.split(',')) {
            let Some((name, url)) = pair.split_once('=') else {
                return Err(invalid("endpoint", pair, "write NAME=URL"));
            };
            self.urls
                .insert(name.to_owned(), ("endpoint", url.to_owned()));
        }
        let ids = catalogue.claims.iter().map(|claim| claim.id.clone());
        let folder = |option| options.get(option).map(Path::new);
        let read_recording = |folder| Recording::read(folder, &catalogue.name);
        let mut plan = Plan {
            places: ids.zip(0..).collect(),
            urls: BTreeMap::new(),
            pace: number(options, "pace")?.map(|pace| Duration::from_millis(pace.into())),
            most_requests: number(options, "max-requests")?,
            most_spend: self.withhold(suite, &catalogue, options)?,
            record: folder("record").map(check_destination).transpose()?,
            replay: folder("replay").map(read_recording).transpose()?,
            catalogue,
        };
        let target = self.target(&mut plan, options)?;
        conceal_secrets(&plan.catalogue);
        suite.attach(Attached {
            plan,
            own: self.checks,
        });
        Ok(target)
    }

    fn read(&self, suite: &LoadedSuite, options: &Options) -> Result<Catalogue, Error> {
        let path = suite.definition().catalogue().unwrap_or_default();
        let name = suite.place_of(path);
        let Some(bytes) = suite.file(path) else {
            let help = "correct `catalogue` in suite.json";
            return Err(Error::new("the suite's catalogue is not there", help).at(&name));
        };
        let file = File::read(&name, bytes)?;
        let mut catalogue = Catalogue::read(&file)?;
        self.check_claims(&catalogue.claims, &catalogue, &file, suite)?;
        if let Some(name) = options.get("claims") {
            let bytes = io::read(Path::new(name))?;
            let file = File::read(name, &bytes)?;
            let more: Vec<Claim> = file.parse()?;
            self.check_claims(&more, &catalogue, &file, suite)?;
            let is_kept = |claim: &Claim| !more.iter().any(|other| other.id == claim.id);
            catalogue.claims.retain(is_kept);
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
            let blame = |fault| file.blame_claim(&claim.id, fault);
            if !ids.insert(&claim.id) {
                let message = format!("duplicate claim `{}`", claim.id);
                return Err(blame(Error::new(message, "give each claim its own id")));
            }
            claim.check_fields().map_err(blame)?;
            checks::validate(claim, catalogue, suite, self.checks).map_err(blame)?;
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
        let is_chosen =
            |claim: &Claim| class.is_none_or(|class| class.spends() == claim.risk.spends());
        if class.is_some() && !catalogue.claims.iter().any(is_chosen) {
            return Err(Error::new("no claim is of this class", "leave it out").at("--class"));
        }
        let option = self.spend_option;
        let most = options.get(option).map_or("0", String::as_str);
        if !is_plain_amount(most) {
            let help = "give a plain decimal, with no sign, exponent or leading zero, \
                and at most 18 digits after the point";
            return Err(invalid(option, most, help));
        }
        let is_positive = most.contains(|digit| matches!(digit, '1'..='9'));
        let may_spend = options.contains_key("allow-spend") && is_positive;
        for claim in &catalogue.claims {
            if !is_chosen(claim) {
                let why = "not of the class asked for".to_owned();
                suite.withhold(&claim.id, Obstacle::Selection, why);
            } else if claim.risk.spends() && !may_spend {
                let why = format!(
                    "it would spend funds; that needs --allow-spend and a positive --{option}"
                );
                suite.withhold(&claim.id, Obstacle::Spend, why);
            }
        }
        Ok(most.to_owned())
    }

    /// Settles which URLs may be asked, and whether asking them is what the run is for.
    fn target(&self, plan: &mut Plan, options: &Options) -> Result<Option<Target>, Error> {
        let endpoints = &plan.catalogue.endpoints;
        let switched = self.live_switch.filter(|name| options.contains_key(*name));
        let chosen_by = switched.or(self.urls.values().next().map(|(option, _)| *option));
        let named = |name| Target::running(name, AS_PLANNED.to_owned(), Vec::new());
        if let Some(recording) = &plan.replay {
            if let Some(other) = chosen_by.or(plan.record.as_ref().map(|_| "record")) {
                let message = format!("a replay asks no service, so --{other} has no meaning");
                return Err(Error::new(message, "keep one of the two"));
            }
            plan.urls = recording.urls().clone();
            let recorded = named(recording.implementation().to_owned());
            return Ok(Some(recorded.chosen_by("replay")));
        }
        // Once any URL is given, an endpoint that is not named is asked only if the real ones were
        // asked for.
        if switched.is_some() || self.live_switch.is_none() || self.urls.is_empty() {
            for (name, endpoint) in endpoints {
                plan.urls.insert(name.clone(), endpoint.url.clone());
            }
        }
        for (name, (option, url)) in &self.urls {
            if !endpoints.contains_key(name) {
                return Err(Error::unknown("endpoint", name, endpoints.keys()));
            }
            Url::base(url).map_err(|fault| fault.at(format!("--{option}")))?;
            plan.urls.insert(name.clone(), url.clone());
        }
        let urls = plan.urls.values();
        let hosts: BTreeSet<_> = urls.map(|url| Url::split(url).authority).collect();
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
    let mut clauses = definition.clauses().to_vec();
    clauses.extend(catalogue.claims.iter().map(clause_of));
    definition.set_clauses(clauses);

    let text = format!("every claim, within {} requests", catalogue.budget);
    let mut profiles = vec![json!({ "id": "full", "text": text })];
    for (id, Profile { budget, claims }) in &catalogue.profiles {
        let text = format!("{} claims, within {budget} requests", claims.len());
        profiles.push(json!({ "id": id, "text": text, "include": claims }));
    }
    for profile in profiles {
        definition.add_profile(Json::of(&profile)?.typed()?);
    }

    let cases: Value = catalogue.claims.iter().map(case_of).collect();
    let cases: Vec<Case> = Json::of(&cases)?.typed()?;
    suite.set_cases([suite.cases().to_vec(), cases].concat())
}

fn clause_of(claim: &Claim) -> Clause {
    let text = format!("{} Expected: {}", claim.title, claim.expected);
    let mut clause = Clause::new(&claim.id, Level::Must, text);
    clause.source = Some(claim.source.url.clone());
    clause.measured_at = Some(claim.source.measured_at.clone());
    clause.section = claim.source.path.clone();
    clause.quote = claim.source.quote.clone();
    clause.excluded = claim.why_unavailable();
    clause
}

fn case_of(claim: &Claim) -> Value {
    let mut declared = json!(claim);
    if !claim.with.is_empty() {
        declared["with"] = claim.parameters().parse().unwrap_or_default();
    }
    if let Some(members) = declared.as_object_mut() {
        let kept = ["check", "endpoint", "path", "tool", "args", "with"];
        members.retain(|key, _| kept.contains(&key.as_str()));
    }
    json!({
        "id": claim.id,
        "title": claim.title,
        "clauses": [claim.id],
        "seam": "service",
        "check": checks::CHECK.0,
        "alone": true,
        "unavailable": claim.why_unavailable(),
        "declared": declared,
    })
}

/// Redacts the value of each variable that a header takes from the environment.
fn conceal_secrets(catalogue: &Catalogue) {
    let endpoints = catalogue.endpoints.values();
    for header in endpoints.flat_map(|endpoint| endpoint.headers.values()) {
        if let Some(Ok(secret)) = header.env.as_ref().map(env::var) {
            io::conceal(&secret);
        }
    }
}

fn number(options: &Options, name: &str) -> Result<Option<u32>, Error> {
    let help = "give a whole number from 0";
    let parse = |text: &String| text.parse().map_err(|_| invalid(name, text, help));
    options.get(name).map(parse).transpose()
}

fn invalid(option: &str, value: &str, help: &str) -> Error {
    Error::new(format!("invalid value `{value}`"), help).at(format!("--{option}"))
}

fn is_plain_amount(text: &str) -> bool {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, "0"));
    is_digits(whole)
        && is_digits(fraction)
        && (whole == "0" || !whole.starts_with('0'))
        && fraction.len() <= 18
        && text.len() <= 60
}
