//! What each method does.

pub(crate) mod admin;
pub(crate) mod cursors;
pub(crate) mod delivery;
pub(crate) mod discovery;
pub(crate) mod expiry;
pub(crate) mod leases;
pub(crate) mod monitors;
pub(crate) mod publish;
pub(crate) mod state;
pub(crate) mod subscriptions;
