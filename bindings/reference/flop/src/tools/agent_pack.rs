//! Tools that hand out the agent pack. Installing only returns the files: writing them is the caller's job.

use serde_json::{Value, json};

use super::inputs::Kind::Text;
use super::inputs::{Arguments, required};
use super::{Tool, found, tool};
use crate::data::documents::{self, Document, SKILLS};
use crate::service::Answer;

pub(super) const TOOLS: &[Tool] = &[
    tool(
        "flop_agent_pack_manifest",
        "Lists the skills in the agent pack.",
        &[],
        manifest,
    ),
    tool(
        "flop_agent_pack_install",
        "Gives every file of the agent pack.",
        &[],
        install,
    ),
    tool(
        "flop_agent_skill_get",
        "Gives one skill as Markdown.",
        &[required("id_or_path", Text)],
        skill,
    ),
];

fn manifest(_: &Arguments) -> Answer {
    let skills: Value = SKILLS
        .iter()
        .map(|it| json!({"id": it.id, "path": it.path, "title": it.title}))
        .collect();
    Answer::Json(json!({"skills": skills}))
}

fn install(_: &Arguments) -> Answer {
    Answer::Json(json!({"files": SKILLS.iter().map(file).collect::<Value>()}))
}

fn skill(arguments: &Arguments) -> Answer {
    found(
        "skill",
        documents::find(SKILLS, arguments.text("id_or_path")).map(file),
    )
}

fn file(skill: &Document) -> Value {
    json!({"id": skill.id, "path": skill.path, "content": (skill.content)()})
}
