//! Whether two shrunk disagreements have one cause.

use std::collections::BTreeSet;

use plumbline::Json;

use super::contract::Contract;
use super::findings::Said;
use super::input::Input;
use super::panel::Camps;
use super::pattern::{class, gist};
use super::shrink::FILLER;

/// What two implementations each did with an input.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Split {
    pub pair: [usize; 2],
    deeds: [u8; 2],
    /// How their messages begin, or how their outputs part.
    detail: String,
}

/// A shrunk input's splits, and what is left of that input besides filler.
#[derive(Debug, Clone)]
pub(super) struct Cause {
    splits: Vec<Split>,
    essence: BTreeSet<Vec<u8>>,
    /// All the data of that input.
    text: String,
}

fn deed(answer: &Said) -> u8 {
    match answer {
        Said::Output(_) => b'o',
        Said::Rejected(_) => b'r',
        Said::Crashed(_) | Said::Broke(_) => b'c',
    }
}

impl Split {
    /// One that crashes is split from itself, since that is a fault even if all do.
    pub fn all(camps: &Camps, answers: &[Said]) -> Vec<Self> {
        let mut splits = Vec::new();
        for (one, own) in camps.iter().enumerate() {
            if answers[one].is_crash() {
                splits.push(Self::of([one, one], answers));
                continue;
            }
            for (other, theirs) in camps.iter().enumerate().skip(one + 1) {
                if own.is_some() && theirs.is_some() && own != theirs && !answers[other].is_crash()
                {
                    splits.push(Self::of([one, other], answers));
                }
            }
        }
        splits
    }

    fn of(pair: [usize; 2], answers: &[Said]) -> Self {
        let both = pair.map(|at| &answers[at]);
        let detail = match both {
            [Said::Output(one), Said::Output(other)] => parting(one, other),
            [Said::Rejected(why) | Said::Crashed(why), _] | [_, Said::Rejected(why)] => gist(why),
            _ => String::new(),
        };
        Self {
            pair,
            deeds: both.map(deed),
            detail,
        }
    }

    fn is_like(&self, other: &Self) -> bool {
        self.pair == other.pair && self.deeds == other.deeds
    }

    /// Whether a smaller input still has it. Where outputs part may change as they shrink.
    pub fn lasts_in(&self, splits: &[Self]) -> bool {
        splits.iter().any(|other| {
            self.is_like(other) && (self.deeds == *b"oo" || self.detail == other.detail)
        })
    }
}

/// The types of the first two values that differ, or else the sorts of the first two bytes. A yes
/// against a no says nothing.
fn parting(one: &[u8], other: &[u8]) -> String {
    if let (Ok(one), Ok(other)) = (Json::read_bytes(one), Json::read_bytes(other)) {
        let (one, other) = innermost(&one, &other);
        let sorts = [one, other].map(|value| class(value.as_str().as_bytes()[0]));
        if matches!(
            [one.as_str(), other.as_str()],
            ["true", "false"] | ["false", "true"]
        ) {
            return String::new();
        } else if !(one.is_string() && other.is_string()) {
            return format!("values {sorts:?}");
        }
        return parting_of_bytes(one.plain().as_bytes(), other.plain().as_bytes());
    }
    parting_of_bytes(one, other)
}

fn parting_of_bytes(one: &[u8], other: &[u8]) -> String {
    let at = one.iter().zip(other).take_while(|(a, b)| a == b).count();
    format!(
        "{:?}",
        [one, other].map(|output| output.get(at).copied().map(class))
    )
}

fn innermost<'j>(one: &'j Json, other: &'j Json) -> (&'j Json, &'j Json) {
    let differs = |(key, own): (_, &'j Json)| {
        let key: std::borrow::Cow<'_, str> = key;
        Some((
            own,
            other.child(&key).filter(|theirs| !theirs.is_same(own))?,
        ))
    };
    match one.children().into_iter().find_map(differs) {
        Some((own, theirs)) => innermost(own, theirs),
        None => (one, other),
    }
}

/// An input's texts, less those that only choose what is done.
fn data(input: &Input, contract: &Contract) -> Vec<Vec<u8>> {
    let mut texts = vec![input.bytes.clone()];
    if let Some(params) = input.params().filter(Json::is_object) {
        let data = params.members().filter(|(name, value)| {
            !contract.is_choice(input, &name.plain()) && value.as_str() != "null"
        });
        texts = data
            .map(|(_, value)| value.plain().as_bytes().to_vec())
            .collect();
    }
    texts
}

fn essence(texts: &[Vec<u8>]) -> BTreeSet<Vec<u8>> {
    let runs = texts
        .iter()
        .flat_map(|text| text.chunk_by(|one, other| class(*one) == class(*other)));
    let runs = runs.filter(|run| run.iter().any(|byte| *byte != FILLER as u8));
    runs.map(|run| {
        if class(run[0]) == b'a' {
            run.to_vec()
        } else {
            vec![class(run[0])]
        }
    })
    .collect()
}

impl Cause {
    pub fn of(splits: Vec<Split>, input: &Input, contract: &Contract) -> Self {
        let texts = data(input, contract);
        Self {
            splits,
            essence: essence(&texts),
            text: String::from_utf8_lossy(&texts.concat()).into_owned(),
        }
    }

    /// Two that part over one unusual character alone will part in many ways wherever it stands.
    fn is_about_a_character_of(&self, other: &Self) -> bool {
        let is_unusual =
            |character: char| !character.is_ascii_graphic() && !" \n".contains(character);
        self.text
            .parse()
            .is_ok_and(|character| is_unusual(character) && other.text.contains(character))
    }

    /// `is_telling` says whether a split's detail can tell one cause from another.
    pub fn explains(&self, split: &Split, of: &Self, is_telling: bool) -> bool {
        if self.is_about_a_character_of(of) {
            return self.splits.iter().any(|own| own.pair == split.pair);
        }
        let (fewer, more) = if self.essence.len() <= of.essence.len() {
            (self, of)
        } else {
            (of, self)
        };
        let is_within = fewer.essence.is_subset(&more.essence)
            && (!fewer.essence.is_empty() || more.essence.is_empty());
        let mut alike = self.splits.iter().filter(|own| own.is_like(split));
        alike.any(|own| is_within || is_telling && own.detail == split.detail)
    }

    pub fn splits(&self) -> &[Split] {
        &self.splits
    }
}

/// The details that have been seen of each implementation's refusals.
#[derive(Default)]
pub(super) struct Vocabulary(BTreeSet<(usize, String)>);

impl Vocabulary {
    pub fn note(&mut self, answers: &[Said]) {
        const MOST: usize = 4096;
        for (at, answer) in answers.iter().enumerate() {
            if let Said::Rejected(why) = answer
                && self.0.len() < MOST
            {
                self.0.insert((at, gist(why)));
            }
        }
    }

    /// An implementation that has one message for every fault tells nothing by it.
    pub fn is_telling(&self, split: &Split) -> bool {
        const FEWEST_MESSAGES: usize = 5;
        let Some(side) = split.deeds.iter().position(|deed| *deed == b'r') else {
            return !split.detail.is_empty();
        };
        let own = self.0.iter().filter(|(at, _)| *at == split.pair[side]);
        own.take(FEWEST_MESSAGES).count() == FEWEST_MESSAGES
    }
}
