//! The knowledge base, its requirements and the agent pack.

use super::parameters;

pub(crate) struct Document {
    pub id: &'static str,
    pub path: &'static str,
    pub title: &'static str,
    pub kind: &'static str,
    pub content: fn() -> String,
}

pub(crate) const CONCEPTS: &[Document] = &[
    Document {
        id: "protocol-overview",
        path: "concepts/protocol-overview.md",
        title: "Protocol overview",
        kind: "concept",
        content: || {
            "# Protocol overview\n\nIn this stand-in, invented agents pay invented miners.\n".into()
        },
    },
    Document {
        id: "protocol-params",
        path: "reference/protocol-params.md",
        title: "Protocol parameters",
        kind: "reference",
        content: parameters::markdown,
    },
];

pub(crate) const SKILLS: &[Document] = &[Document {
    id: "choose-a-miner",
    path: "skills/choose-a-miner.md",
    title: "Choose a miner",
    kind: "skill",
    content: || "# Choose a miner\n\nPass a model's hash to `flop_find_best_miner`.\n".into(),
}];

/// Id and text.
pub(crate) const REQUIREMENTS: &[(&str, &str)] =
    &[("R9.5", "Invented text: a stand-in says that it is one.")];

pub(crate) fn find(documents: &'static [Document], id_or_path: &str) -> Option<&'static Document> {
    documents
        .iter()
        .find(|document| document.id == id_or_path || document.path == id_or_path)
}
