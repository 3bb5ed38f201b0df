//! Carries values through serde unchanged, by turning each into a string before serde reads the file.

use super::{Node, Spelling};
use crate::base::json;

/// The one key of the object that stands for a protected value.
pub(super) const MARK: &str = "\0json";

/// Rewrites the values at these pointers, in which `*` is any item or member. Every line keeps its number.
/// Text that is not JSON is left for serde to complain of.
pub(crate) fn protect(text: &str, pointers: &[String]) -> String {
    let Ok(root) = Node::parse(text) else {
        return text.to_owned();
    };
    let mut found = Vec::new();
    pointers
        .iter()
        .for_each(|pointer| gather(&root, &pointer[1..], &mut found));
    found.sort_by_key(|node| node.offset_in(text));
    let (mut protected, mut done) = (String::with_capacity(text.len() * 2), 0);
    for node in found {
        let (mark, exact) = (
            json::compact(&MARK),
            json::compact(&node.spelled(Spelling::AsWritten)),
        );
        protected.extend([
            &text[done..node.offset_in(text)],
            "{",
            &mark,
            ":",
            &exact,
            "}",
        ]);
        protected.extend(node.text().matches('\n'));
        done = node.offset_in(text) + node.text().len();
    }
    protected + &text[done..]
}

fn gather<'n, 'a>(node: &'n Node<'a>, pointer: &str, found: &mut Vec<&'n Node<'a>>) {
    let (segment, rest) = pointer.split_once('/').unwrap_or((pointer, ""));
    let mut visit = |child| {
        if rest.is_empty() {
            found.push(child)
        } else {
            gather(child, rest, found)
        }
    };
    match segment {
        "*" => node
            .children()
            .into_iter()
            .for_each(|(_, child)| visit(child)),
        name => node.child(name).into_iter().for_each(visit),
    }
}
