//! Changes one place of a JSON text, and leaves the rest as it was written.

use super::Json;

/// The JSON Pointer of a path.
pub fn pointer_of(path: &[String]) -> String {
    let step = |segment: &String| format!("/{}", pointer_segment(segment));
    path.iter().map(step).collect()
}

/// A name as one segment of a JSON Pointer.
pub(crate) fn pointer_segment(name: &str) -> String {
    name.replace('~', "~0").replace('/', "~1")
}

impl Json {
    /// Its text with one place changed.
    /// `edit` is given what is there, and gives the new text, or `None` to leave it out.
    pub(crate) fn edited(
        &self,
        path: &[String],
        edit: &mut dyn FnMut(Option<&Self>) -> Option<String>,
    ) -> Option<String> {
        let [first, rest @ ..] = path else {
            return edit(Some(self));
        };
        let mut inside = |is_chosen: bool, json: &Self| {
            if is_chosen {
                json.edited(rest, edit)
            } else {
                Some(json.as_str().to_owned())
            }
        };
        let mut parts = Vec::new();
        if let Some(items) = self.items() {
            for (at, item) in items.iter().enumerate() {
                parts.extend(inside(first.parse() == Ok(at), item));
            }
            return Some(format!("[{}]", parts.join(",")));
        } else if !self.is_object() {
            return Some(self.as_str().to_owned());
        }
        for (name, value) in self.members() {
            if let Some(value) = inside(name.plain() == **first, value) {
                parts.push(format!("{name}:{value}"));
            }
        }
        if rest.is_empty()
            && self.child(first).is_none()
            && let Some(value) = edit(None)
        {
            parts.push(format!("{}:{value}", serde_json::json!(first)));
        }
        Some(format!("{{{}}}", parts.join(",")))
    }
}
