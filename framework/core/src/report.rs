//! The report: all that a run found, and the renderings that are made from it.

pub use crate::model::report::{
    Attempt, BaselineInfo, BindingInfo, CaseResult, Change, CorpusInfo, Details, Exchange, Kind,
    Obstacle, Problem, ProblemKind, Report, Run, Shard, Status, SuiteInfo, Unavailable, Verdict,
};
pub use crate::render::{
    BAD, BOLD, GOOD, Tally, UNSURE, by_cause, failure, field_lines, github, headline, label,
    markdown, paint, plain_failure, plain_summary, summary, verdict,
};
