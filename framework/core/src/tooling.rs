//! What the macros and the framework's other crates need. It is no part of the public API, and may change in any release.

pub use {include_dir, inventory};

#[cfg(feature = "command")]
pub use crate::audit::{Audit, Audited, Fate, Mutant, Variant, WireAudit, audit, audit_wire};
pub use crate::base::disk::{check_writable, is_stdout, lock_folder, read, write};
pub use crate::base::exact::{Node, Spelling, first_difference};
pub use crate::base::json::{Document, pretty, reword};
pub use crate::base::names::{check_name, is_litter};
pub use crate::base::platform::split_words;
pub use crate::base::url::{Url, check_base};
pub use crate::base::{Globs, count, escape, secrets, sha256_hex as sha256, tell};
pub use crate::engine::{Planned, describe_input};
#[cfg(feature = "command")]
pub use crate::explore::{Budget, Exploration, Findings, Found, Said, explore};
pub use crate::gate::run;
pub use crate::harness::{harness_main, harness_of};
pub use crate::link::dialogue::{Dialogue, Heard};
pub use crate::link::launch::GIT_LOCATIONS;
pub use crate::link::target::Target;
pub use crate::link::worker::{serve, serve_if_worker};
pub use crate::load::baseline::read_skip_list;
pub use crate::load::output::check_output;
#[cfg(feature = "command")]
pub use crate::load::{Finding, Locked, lock, self_check};
pub use crate::load::{Need, Scripts, assemble, cached_corpus, load_folder};
pub use crate::model::{
    Aim, BaselineSource, CORPUS_OPTION, Hints, Settings, StdioProgram, parse_jobs, parse_timeout,
    placeholders,
};
pub use crate::render::{
    BAD, BOLD, GOOD, Tally, UNSURE, by_cause, failure, field_lines, github, headline, label,
    markdown, paint, plain_failure, summary, verdict,
};
#[cfg(feature = "schema")]
pub use crate::schema::schemas;
pub use crate::seams::script::{How, Shared, Tap};
pub use crate::seams::{Registration, registered};
