//! An input to try, and the case that it grew from.

use std::borrow::Cow;
use std::sync::Arc;

use plumbline::Json;
use plumbline::driver::{Request, plain_request};
use plumbline::suite::{Case, LoadedSuite};

/// No seed is longer, and no input grows past it.
pub(super) const LONGEST_INPUT: usize = 8192;

/// A case of one request, whose seam, kind, operation and comparison an input takes.
#[derive(Debug)]
pub(super) struct Seed {
    pub case: Case,
    request: Request<'static>,
}

#[derive(Debug, Clone)]
pub(super) struct Input {
    pub seed: Arc<Seed>,
    /// Whether the bytes are the `params` of a call.
    pub is_params: bool,
    pub bytes: Vec<u8>,
}

impl Input {
    /// What a case sends, if it is one request.
    pub fn of(case: Case, suite: &LoadedSuite) -> Option<Self> {
        let request = plain_request(&case, suite)?;
        let params = match &request {
            Request::Call(call, _) if call.input.is_none() => Some(call.params.as_str().as_bytes()),
            _ => None,
        };
        let is_params = params.is_some();
        let bytes = params.unwrap_or(request.input()).to_vec();
        Some(Self {
            seed: Arc::new(Seed { case, request }),
            is_params,
            bytes,
        })
    }

    pub fn case(&self) -> &Case {
        &self.seed.case
    }

    pub fn with_bytes(&self, bytes: Vec<u8>) -> Self {
        Self {
            seed: Arc::clone(&self.seed),
            is_params: self.is_params,
            bytes,
        }
    }

    pub fn params(&self) -> Option<Json> {
        if !self.is_params {
            return None;
        }
        str::from_utf8(&self.bytes).ok()?.parse().ok()
    }

    pub fn is_sendable(&self) -> bool {
        !self.is_params || self.params().is_some()
    }

    pub fn request(&self) -> Request<'_> {
        match &self.seed.request {
            Request::Identify(kind, _) => {
                Request::Identify(Cow::Borrowed(kind), Cow::Borrowed(&self.bytes))
            }
            Request::Call(call, is_fresh) => {
                let mut call = call.clone();
                match self.params() {
                    Some(params) => call.params = params,
                    None => call.input = Some(self.bytes.clone()),
                }
                Request::Call(call, *is_fresh)
            }
            _ => Request::Canonicalize(Cow::Borrowed(&self.bytes)),
        }
    }
}
