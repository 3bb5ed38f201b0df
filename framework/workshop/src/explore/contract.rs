//! What each operation takes, as far as its cases show. A binding need not expect anything else.

use std::collections::{BTreeMap, BTreeSet};

use plumbline::Json;

use super::input::Input;

/// Fewer cases than this say little of what is expected.
const FEW_CASES: usize = 20;
/// A parameter with no more texts than this, over many cases, is a choice among them.
const MOST_CHOICES: usize = 12;
const CASES_FOR_A_CHOICE: usize = 5;

/// A parameter's name; with `/*` after it, each item of that parameter.
type Place = String;

#[derive(Default)]
struct Seen {
    times: usize,
    sorts: BTreeSet<u8>,
    /// One more than a choice may have, at most.
    texts: BTreeSet<String>,
}

#[derive(Default)]
pub(super) struct Contract {
    by_operation: BTreeMap<String, BTreeMap<Place, Seen>>,
    cases: usize,
}

/// A byte that stands for a value's type. Text with half a surrogate pair is a type of its own.
fn sort(value: &Json) -> u8 {
    match value.as_str().as_bytes()[0] {
        b'-' | b'0'..=b'9' => b'0',
        b'f' => b't',
        b'"' if value.parse::<String>().is_err() => b'?',
        other => other,
    }
}

fn places(params: &Json) -> Vec<(Place, &Json)> {
    let mut places = Vec::new();
    for (name, value) in params.members() {
        let name = name.plain();
        let items = value.items().unwrap_or_default();
        places.extend(items.iter().map(|item| (format!("{name}/*"), item)));
        places.push((name.into_owned(), value));
    }
    if !params.is_object() {
        places.push((Place::new(), params));
    }
    places
}

fn operation(input: &Input) -> &str {
    input.case().operation().unwrap_or_default()
}

impl Contract {
    pub fn of(seeds: &[Input]) -> Self {
        let mut contract = Self {
            cases: seeds.len(),
            ..Self::default()
        };
        for seed in seeds {
            let Some(params) = seed.params() else {
                continue;
            };
            let known = contract
                .by_operation
                .entry(operation(seed).to_owned())
                .or_default();
            for (place, value) in places(&params) {
                let seen = known.entry(place).or_default();
                seen.times += 1;
                seen.sorts.insert(sort(value));
                if value.is_string() && seen.texts.len() <= MOST_CHOICES {
                    seen.texts.insert(value.plain().into_owned());
                }
            }
        }
        contract
    }

    /// Each place at which an input has what no case has there, with the type that it has.
    pub fn departures(&self, input: &Input) -> BTreeSet<(Place, u8)> {
        let Some((params, known)) = input.params().zip(self.by_operation.get(operation(input)))
        else {
            return BTreeSet::new();
        };
        let departs = |(place, value): &(Place, &Json)| match known.get(place) {
            Some(seen) if seen.is_choice() && value.is_string() => {
                !seen.texts.contains(&*value.plain())
            }
            Some(seen) if seen.times >= FEW_CASES || !place.ends_with("/*") => {
                !seen.sorts.contains(&sort(value))
            }
            _ => !place.ends_with("/*"),
        };
        let departing = places(&params).into_iter().filter(departs);
        departing
            .map(|(place, value)| (place, sort(value)))
            .collect()
    }

    pub fn allows(&self, input: &Input) -> bool {
        self.cases < FEW_CASES || self.departures(input).is_empty()
    }

    /// Whether a parameter only chooses what to do, and holds no data.
    pub fn is_choice(&self, input: &Input, name: &str) -> bool {
        let known = self.by_operation.get(operation(input));
        known
            .and_then(|known| known.get(name))
            .is_some_and(Seen::is_choice)
    }
}

impl Seen {
    fn is_choice(&self) -> bool {
        let choices = self.texts.len();
        self.sorts == BTreeSet::from([b'"'])
            && choices <= MOST_CHOICES
            && self.times >= FEW_CASES.max(choices * CASES_FOR_A_CHOICE)
    }
}
