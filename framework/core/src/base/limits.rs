//! Size limits, all far above real use. `docs/formats.md` lists them for users.

const MIB: usize = 1 << 20;

/// One file of a suite, or a baseline.
pub(crate) const FILE_BYTES: usize = 256 * MIB;
/// A report, which grows with a run's failures: more than a run could hold in memory to write.
pub(crate) const REPORT_BYTES: u64 = 64 << 30;
/// All the files of a suite together.
pub(crate) const SUITE_BYTES: usize = 1024 * MIB;
/// How deep a suite's folders may nest.
pub(crate) const FOLDER_DEPTH: usize = 32;
/// How deep the JSON of a call, of its answer or of a corpus may nest.
pub(crate) const JSON_DEPTH: usize = 256;
/// One input, expected output or actual output.
pub(crate) const VALUE_BYTES: usize = 32 * MIB;
/// All that one case sends and expects.
pub(crate) const CASE_BYTES: usize = 128 * MIB;
/// One line of the adapter protocol: room for a value of the largest size in base64.
pub(crate) const LINE_BYTES: usize = 64 * MIB;
/// The id of a case, clause, capability or binding.
pub(crate) const ID_BYTES: usize = 200;
/// How much of the end of a binding's stderr is kept.
pub(crate) const LOG_BYTES: usize = 4096;
/// How much of it is searched for the start of a crash's report.
pub(crate) const STDERR_BYTES: usize = MIB / 4;
/// The stack that a Rust binding runs on, fixed so that verdicts do not depend on the thread.
pub(crate) const STACK_BYTES: usize = 16 * MIB;
/// How many workers may run at once.
pub(crate) const MOST_JOBS: usize = 256;

pub(crate) fn in_mib(bytes: usize) -> String {
    format!("{} MiB", bytes / MIB)
}
