//! Changes one place of a JSON text, and leaves the rest as it was written.

use super::Node;

/// In a path, each item of an array.
pub(crate) const EVERY_ITEM: &str = "[]";

/// Given what is at a place, if anything, gives its new text, or `None` to leave it out.
pub(crate) type Edit<'a> = dyn FnMut(Option<&Node<'_>>) -> Option<String> + 'a;

/// The JSON Pointer of a path.
pub(crate) fn pointer_of(path: &[String]) -> String {
    path.iter()
        .map(|segment| format!("/{}", segment.replace('~', "~0").replace('/', "~1")))
        .collect()
}

impl Node<'_> {
    pub(crate) fn edited(&self, path: &[String], edit: &mut Edit<'_>) -> Option<String> {
        let [first, rest @ ..] = path else {
            return edit(Some(self));
        };
        let mut inside = |is_chosen: bool, node: &Self| {
            if is_chosen {
                node.edited(rest, edit)
            } else {
                Some(node.text().to_owned())
            }
        };
        if let Some(items) = self.items() {
            let items = items.iter().enumerate().filter_map(|(at, item)| {
                inside(first == EVERY_ITEM || first.parse() == Ok(at), item)
            });
            return Some(format!("[{}]", items.collect::<Vec<_>>().join(",")));
        } else if !self.is_object() {
            return Some(self.text().to_owned());
        }
        let member = |(name, value): (&Self, &Self)| {
            Some(format!(
                "{}:{}",
                name.text(),
                inside(name.plain() == **first, value)?
            ))
        };
        let mut members: Vec<_> = self.members().filter_map(member).collect();
        if rest.is_empty() && self.child(first).is_none() {
            members.extend(edit(None).map(|value| format!("{}:{value}", serde_json::json!(first))));
        }
        Some(format!("{{{}}}", members.join(",")))
    }
}
