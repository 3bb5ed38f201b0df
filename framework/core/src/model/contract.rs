//! What an implementation offered when it was blessed, and is held to from then on.

use std::collections::BTreeMap;

use serde_json::Value;

/// The terms of one case's contract, by name. What they mean is for its check to say.
pub type Terms = BTreeMap<String, Value>;

/// The terms of each case that has a contract, by the case's id.
pub type Contracts = BTreeMap<String, Terms>;
