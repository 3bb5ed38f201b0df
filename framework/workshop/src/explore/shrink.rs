//! Makes an input smaller while it still shows the same thing.

use std::collections::BTreeSet;
use std::iter::successors;
use std::ops::Range;

use serde::de::IgnoredAny;

use super::contract::Contract;
use super::input::Input;
use super::tree::Tree;

/// The character that stands wherever any would do.
pub(super) const FILLER: char = 'a';
const AT_ONCE: usize = 24;
const DEEPEST: usize = 8;
const MOST_TRIED: usize = 1200;

/// `holds` says of several inputs which still show it. Gives the smallest, and how many were tried.
pub(super) fn shrink(
    mut input: Input,
    contract: &Contract,
    mut holds: impl FnMut(&[Input]) -> Vec<bool>,
) -> (Input, usize) {
    let mut tried = 0;
    let departures = contract.departures(&input);
    loop {
        let keeps_types = |smaller: &Input| contract.departures(smaller).is_subset(&departures);
        let mut smaller = smaller_than(&input).filter(keeps_types);
        let mut better = None;
        while better.is_none() && tried < MOST_TRIED {
            let batch: Vec<_> = smaller.by_ref().take(AT_ONCE).collect();
            if batch.is_empty() {
                break;
            }
            tried += batch.len();
            let held = holds(&batch);
            better = batch
                .into_iter()
                .zip(held)
                .filter_map(|(input, held)| held.then_some(input))
                .min_by_key(|input| weight(&input.bytes));
        }
        drop(smaller);
        match better {
            Some(better) => input = better,
            None => return (input, tried),
        }
    }
}

/// Of two inputs of one length, the plainer is the smaller, so that what stands out in it matters.
pub(super) fn weight(bytes: &[u8]) -> (usize, usize) {
    (
        bytes.len(),
        bytes.iter().filter(|byte| **byte != FILLER as u8).count(),
    )
}

/// A short text with each sort of character, and then each character, turned to the filler.
fn plainer(text: &str) -> impl Iterator<Item = String> + use<> {
    const LONGEST: usize = 64;
    let mut plainer = Vec::new();
    if text.len() <= LONGEST {
        let filler = FILLER.to_string();
        let marks: BTreeSet<_> = text.chars().collect();
        plainer.extend(marks.into_iter().map(|mark| text.replace(mark, &filler)));
        for (at, mark) in text.char_indices() {
            plainer.push([&text[..at], &filler, &text[at + mark.len_utf8()..]].concat());
        }
    }
    plainer.into_iter()
}

/// The boldest cuts first.
fn smaller_than(input: &Input) -> impl Iterator<Item = Input> {
    let trees = Tree::parse(&input.bytes).map(|tree| match &tree {
        Tree::Object(_) if input.is_params => inside(&tree, DEEPEST).collect(),
        _ => simpler(&tree, DEEPEST).collect::<Vec<_>>(),
    });
    let restructured = trees.into_iter().flatten().map(|tree| tree.to_bytes());
    let bytes = &input.bytes;
    let cuttable = if input.is_params { 0 } else { bytes.len() };
    let cut = cuts(cuttable).map(|cut| [&bytes[..cut.start], &bytes[cut.end..]].concat());
    let text = str::from_utf8(bytes).ok().filter(|_| !input.is_params);
    let plainer = text.into_iter().flat_map(plainer);
    restructured
        .chain(cut)
        .chain(plainer.map(String::into_bytes))
        .filter(|smaller| weight(smaller) < weight(bytes))
        .map(|smaller| input.with_bytes(smaller))
        .filter(Input::is_sendable)
}

/// Halves, quarters and so on; and of a short run, every stretch.
fn cuts(length: usize) -> impl Iterator<Item = Range<usize>> {
    const SHORT: usize = 32;
    let sizes = successors(Some(length), |&size| match size {
        0..=6 => size.checked_sub(1),
        _ => Some(size / 2),
    });
    sizes.filter(|size| *size > 0).flat_map(move |size| {
        (0..=length - size)
            .step_by(if length <= SHORT { 1 } else { size })
            .map(move |at| at..at + size)
    })
}

fn simpler(tree: &Tree, depth: usize) -> Box<dyn Iterator<Item = Tree> + '_> {
    let least = [Tree::Token("0".to_owned())]
        .into_iter()
        .filter(move |_| !matches!(tree, Tree::Token(token) if token.len() == 1));
    let children = (0..tree.len()).map(|at| tree.child(at).clone());
    let fewer = cuts(tree.len()).map(|cut| {
        let mut fewer = tree.clone();
        fewer.remove(cut);
        fewer
    });
    let (token, names) = match tree {
        Tree::Token(token) => (Some(token), &[][..]),
        Tree::Object(members) => (None, &members[..]),
        Tree::List(_) => (None, &[][..]),
    };
    let renamed = names.iter().enumerate().flat_map(move |(at, (name, _))| {
        shorter(name).map(move |name| {
            let mut members = names.to_vec();
            members[at].0 = name;
            Tree::Object(members)
        })
    });
    let unquoted = names.iter().map(|(name, _)| Tree::Token(name.clone()));
    let shortened = token.into_iter().flat_map(|token| shorter(token));
    let own = least.chain(children).chain(unquoted).chain(fewer);
    let own = own.chain(shortened.map(Tree::Token));
    let all = own.chain(inside(tree, depth)).chain(renamed);
    Box::new(all.take(MOST_TRIED / 4))
}

/// The same tree, with one child made simpler.
fn inside(tree: &Tree, depth: usize) -> impl Iterator<Item = Tree> {
    (0..if depth == 0 { 0 } else { tree.len() }).flat_map(move |at| {
        let with = move |child| {
            let mut changed = tree.clone();
            *changed.child_mut(at) = child;
            changed
        };
        simpler(tree.child(at), depth - 1).map(with)
    })
}

/// A token with no needless escape; with some of its characters left out; or with plainer ones.
fn shorter(token: &str) -> Box<dyn Iterator<Item = String>> {
    let Ok(text) = serde_json::from_str::<String>(token) else {
        let is_json = |token: &String| serde_json::from_str::<IgnoredAny>(token).is_ok();
        return Box::new(less_of(token).filter(is_json));
    };
    let quoted = |text: String| serde_json::Value::from(text).to_string();
    // An escape may itself be what matters, as it is in a document that is read as bytes.
    let spelled = quoted(text.clone());
    let as_written = less_of(token).filter(|token| serde_json::from_str::<String>(token).is_ok());
    if spelled != token {
        return Box::new([spelled].into_iter().chain(as_written));
    }
    Box::new(less_of(&text).chain(plainer(&text)).map(quoted))
}

fn less_of(text: &str) -> impl Iterator<Item = String> + use<> {
    let characters: Vec<char> = text.chars().collect();
    cuts(characters.len()).map(move |cut| {
        characters[..cut.start]
            .iter()
            .chain(&characters[cut.end..])
            .collect()
    })
}
