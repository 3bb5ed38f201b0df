//! For programs that load suites and drive runs, such as `plumbline` and `plumbline-workshop`.
//!
//! A whole run is [`Planned::new`] and then [`Planned::run`]. An audit or a search, which wants
//! attempts and no verdict, makes an [`Executor`] and gives its cases to a [`Lane`].

pub use crate::base::platform::run_to_end;
pub use crate::engine::{
    Channel, Comparisons, Executor, Lane, Plan, Planned, describe_input, plain_request, thread_pool,
};
pub use crate::gate::{Gated, Stepwise};
pub use crate::harness::{Environment, harness};
pub use crate::link::Fault;
pub use crate::link::launch::GIT_LOCATIONS;
pub use crate::link::worker::{serve, serve_if_worker};
pub use crate::load::manifest::{FILE as MANIFEST, Manifest};
pub use crate::load::skip_list::read_skip_list;
pub use crate::load::{Draft, Need, Scripts, cached_corpus, whole_digest};
pub use crate::model::{
    BaselineSource, CASES_OPTION, CORPUS_OPTION, Excuse, Hints, Settings, parse_jobs, parse_timeout,
};
#[cfg(feature = "schema")]
pub use crate::schema::schemas;
pub use crate::seams::http::HttpSupport;
pub use crate::seams::script::{Skip, Tried};
pub use crate::seams::{Onward, Peer, Reply, Request, Wrapper, registered};
