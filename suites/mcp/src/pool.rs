//! What the cases of one run share: what is known of the server, and its open conversations.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use plumbline::Error;
use plumbline::report::{Kind, Run};
use plumbline::suite::{LoadedSuite, Shared, Stop, Subject};
use plumbline_mcp_protocol::{Breach, Place, Revision};

use crate::survey::{self, Fault, Opened, Survey};

/// The transport, the revision, and what was asked.
pub(crate) type MemoKey = (&'static str, Revision, &'static str);

/// What is not asked twice, with what the asking showed.
#[derive(Clone)]
pub(crate) struct Memo {
    pub value: Result<Arc<dyn Any + Send + Sync>, Stop>,
    pub breaches: Vec<Breach>,
}

#[derive(Default)]
pub(crate) struct Pool {
    surveys: Mutex<BTreeMap<&'static str, Result<Arc<Survey>, Fault>>>,
    idle: Mutex<Vec<(Place, Revision, Opened)>>,
    memos: Mutex<BTreeMap<MemoKey, Memo>>,
    /// How often each tool that may write was called.
    writes: Mutex<BTreeMap<String, usize>>,
    /// A GET has had no response, so nobody waits for that of another.
    pub holds_back_get: AtomicBool,
}

pub(crate) fn transport(place: &Place) -> &'static str {
    if place.url().is_some() {
        "http"
    } else {
        "stdio"
    }
}

impl Pool {
    pub fn survey(&self, subject: &Subject<'_>, place: &Place) -> Result<Arc<Survey>, Fault> {
        let once = || {
            let (survey, opened) = survey::survey(subject, place)?;
            opened
                .into_iter()
                .for_each(|(asked, opened)| self.give_back(subject, place, asked, opened));
            Ok(Arc::new(survey))
        };
        // Its failure stands for every case. A timeout has already been waited out on several conversations.
        let taken = || {
            once().or_else(|fault: Fault| {
                if fault.stop.kind() == Some(Kind::Timeout) {
                    Err(fault)
                } else {
                    once()
                }
            })
        };
        lock(&self.surveys)
            .entry(transport(place))
            .or_insert_with(taken)
            .clone()
    }

    pub fn take(&self, place: &Place, asked: Revision, is_capable: bool) -> Option<Opened> {
        let mut idle = lock(&self.idle);
        let at = idle.iter().position(|(known, revision, opened)| {
            (known, *revision, opened.is_capable) == (place, asked, is_capable)
        })?;
        Some(idle.remove(at).2)
    }

    pub fn count_write(&self, tool: &str) {
        *lock(&self.writes).entry(tool.to_owned()).or_default() += 1;
    }

    /// A session is kept only where its server outlasts the case.
    pub fn give_back(
        &self,
        subject: &Subject<'_>,
        place: &Place,
        asked: Revision,
        mut opened: Opened,
    ) {
        if !opened.line.is_http() || subject.shares_server() {
            opened.line.rest();
            lock(&self.idle).push((place.clone(), asked, opened));
        }
    }

    /// Ends every idle conversation.
    pub fn clear(&self) {
        lock(&self.idle)
            .drain(..)
            .for_each(|(.., mut opened)| opened.line.tidy());
    }

    pub fn memos(&self) -> MutexGuard<'_, BTreeMap<MemoKey, Memo>> {
        lock(&self.memos)
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.clear();
    }
}

/// Tells the report which revisions the server speaks.
pub(crate) fn finish(_: &LoadedSuite, shared: &Shared, run: &mut Run) -> Result<(), Error> {
    let pool = shared.get::<Pool>();
    for (transport, survey) in lock(&pool.surveys)
        .iter()
        .filter_map(|(transport, survey)| Some((transport, survey.as_ref().ok()?)))
    {
        let versions: Vec<_> = survey
            .spoken
            .iter()
            .map(|spoken| spoken.version.as_str())
            .collect();
        run.facts.insert(
            format!("revisions over {transport}"),
            versions.join(", ").into(),
        );
        let older = survey
            .spoken
            .iter()
            .filter(|spoken| spoken.version != spoken.revision.name());
        run.warnings.extend(older.map(|spoken| {
            format!(
                "{} is older than any revision of this suite, so the server is held to the rules of 2025-03-26",
                spoken.version
            )
        }));
        run.warnings.extend((survey.is_solitary && *transport == "stdio").then(|| {
            "the server does not start while another of it runs, so only its newest revision was tested; --revision tests another".to_owned()
        }));
    }
    let writes = lock(&pool.writes).clone().into_iter();
    let writes: Vec<_> = writes
        .map(|(tool, calls)| format!("{tool} {calls}"))
        .collect();
    if !writes.is_empty() {
        run.facts.insert(
            "calls of tools that may write".to_owned(),
            writes.join(", ").into(),
        );
    }
    pool.clear();
    Ok(())
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
