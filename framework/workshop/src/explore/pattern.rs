//! What makes two answers, or two disagreements, alike.

use std::collections::BTreeSet;

use plumbline::Json;

use super::findings::Said;
use super::input::Input;
use super::panel::Camps;

const WORDS_OF_A_MESSAGE: usize = 4;
const SHORTEST_NAME: usize = 4;
const CLASSES_OF_AN_ANSWER: usize = 24;

/// The sort of a byte. Each mark is a sort of its own.
pub(super) fn class(byte: u8) -> u8 {
    match byte {
        b'0'..=b'9' => b'0',
        b'a'..=b'z' | b'A'..=b'Z' => b'a',
        0x80..0xF0 => 0x80,
        0xF0.. => 0xF0,
        _ => byte,
    }
}

fn classes(bytes: &[u8]) -> impl Iterator<Item = u8> {
    bytes
        .chunk_by(|one, other| class(*one) == class(*other))
        .map(|run| class(run[0]))
}

/// How a message begins, less its numbers and whatever it quotes.
pub(super) fn gist(message: &str) -> String {
    let first_line = message.lines().next().unwrap_or_default();
    let unquoted = first_line.split(['"', '\'', '`']).step_by(2);
    let words = unquoted
        .flat_map(str::split_whitespace)
        .map(|word| word.trim_end_matches([':', ',', '.']));
    let words =
        words.filter(|word| word.len() > 1 && word.bytes().all(|byte| byte.is_ascii_alphabetic()));
    words.take(WORDS_OF_A_MESSAGE).collect::<Vec<_>>().join(" ")
}

/// A hash of what an answer looks like.
pub(super) fn shape(answer: &Said) -> u64 {
    let hash = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    match answer {
        Said::Output(output) => classes(output).take(CLASSES_OF_AN_ANSWER).fold(1, hash),
        Said::Rejected(message) | Said::Crashed(message) | Said::Broke(message) => {
            gist(message).bytes().fold(2, hash)
        }
    }
}

/// Who sides with whom, and for each camp why it gave no output.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Division(pub Camps, Vec<Option<String>>);

impl Division {
    /// `None` where all agree, and none has crashed.
    pub fn of(camps: Camps, answers: &[Said]) -> Option<Self> {
        let leaders: Vec<_> = (0..camps.len())
            .filter(|at| camps[*at] == Some(*at))
            .map(|at| &answers[at])
            .collect();
        // An input that crashes several is mostly outside their contract, and their messages vary
        // without end, so those are left out.
        let crashes_many = answers.iter().filter(|answer| answer.is_crash()).count() > 1;
        let excuse = |answer: &&Said| match answer {
            Said::Crashed(_) if crashes_many => Some("crashed".to_owned()),
            Said::Rejected(message) => Some(gist(message)),
            Said::Crashed(message) => Some(format!("crashed {}", gist(message))),
            _ => None,
        };
        let is_finding = leaders.len() > 1 || matches!(leaders[..], [Said::Crashed(_)]);
        is_finding.then(|| Self(camps, leaders.iter().map(excuse).collect()))
    }

    /// The one implementation that has all the others against it, if there are at
    /// least two of those.
    pub fn loner(&self) -> Option<usize> {
        let members = |camp: usize| self.0.iter().filter(|own| **own == Some(camp)).count();
        let alone: Vec<_> = (0..self.0.len())
            .filter(|camp| members(*camp) == 1)
            .collect();
        (self.1.len() == 2 && alone.len() == 1).then(|| alone[0])
    }
}

/// A division, and the sorts of bytes at which its first two outputs part.
/// A yes or a no says little, so the names in the parameters then tell faults apart.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Pattern(pub Division, Vec<Option<u8>>, BTreeSet<String>);

impl Pattern {
    pub fn of(division: Division, input: &Input, answers: &[Said]) -> Self {
        let leaders = (0..answers.len()).filter(|at| division.0[*at] == Some(*at));
        let outputs: Vec<_> = leaders.filter_map(|at| answers[at].output()).collect();
        let [one, other, ..] = outputs[..] else {
            return Self(division, Vec::new(), BTreeSet::new());
        };
        let at = one.iter().zip(other).take_while(|(a, b)| a == b).count();
        let parting = [one, other].map(|output| output.get(at).copied().map(class));
        let mut names = BTreeSet::new();
        if division.1.iter().all(Option::is_none)
            && matches!(one, b"true" | b"false")
            && let Some(params) = input.params()
        {
            gather_names(&params, &mut names);
        }
        Self(division, parting.into(), names)
    }
}

/// Short names are mostly data, and are left out.
fn gather_names(node: &Json, names: &mut BTreeSet<String>) {
    for (name, child) in node.children() {
        if node.is_object() && name.len() >= SHORTEST_NAME && name.is_ascii() {
            names.insert(name.into_owned());
        }
        gather_names(child, names);
    }
}
