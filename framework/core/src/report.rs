//! The report: all that a run found, from which every rendering is made.

pub use crate::model::report::{
    Attempt, BaselineInfo, BindingInfo, CaseResult, Change, CorpusInfo, Exchange, Kind, Obstacle,
    Problem, ProblemKind, Report, Run, Shard, Status, SuiteInfo, Unavailable, Verdict,
};
