//! Makes an input smaller while it still shows the same thing.

use std::iter::successors;
use std::ops::Range;

use serde::de::IgnoredAny;

use super::input::Input;
use super::tree::Tree;

const AT_ONCE: usize = 24;
const DEEPEST: usize = 8;
const MOST_TRIED: usize = 1200;

/// `holds` says of several inputs which still show it. Gives the smallest, and how many were tried.
pub(super) fn shrink(
    mut input: Input,
    mut holds: impl FnMut(&[Input]) -> Vec<bool>,
) -> (Input, usize) {
    let mut tried = 0;
    loop {
        let mut smaller = smaller_than(&input);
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
                .min_by_key(|input| input.bytes.len());
        }
        drop(smaller);
        match better {
            Some(better) => input = better,
            None => return (input, tried),
        }
    }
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
    restructured
        .chain(cut)
        .filter(|smaller| smaller.len() < bytes.len())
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

/// A token with some of its characters left out, and its quotes kept.
fn shorter(token: &str) -> impl Iterator<Item = String> + use<> {
    let quote = if token.starts_with('"') { "\"" } else { "" };
    let inner = &token[quote.len()..token.len() - quote.len()];
    let characters: Vec<char> = inner.chars().collect();
    let shorter = cuts(characters.len()).map(move |cut| {
        let kept = characters[..cut.start].iter().chain(&characters[cut.end..]);
        format!("{quote}{}{quote}", String::from_iter(kept))
    });
    shorter.filter(|token| serde_json::from_str::<IgnoredAny>(token).is_ok())
}
