//! An implementation, bound to a suite.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::script::Suite;
use super::{Caller, Codecer, Identifier, Runner, Service};
use crate::model::report::Unavailable;
use crate::model::{CASES_OPTION, CORPUS_OPTION, Options};

/// Builds a seam. It is called only inside a worker, where even a constructor may crash.
type Factory<T> = Option<Arc<dyn Fn() -> Box<T> + Send + Sync>>;

/// An implementation, bound to a suite.
/// [`bind!`](crate::bind) builds one; each of its keys is a method here.
#[derive(Clone)]
pub struct Binding {
    pub(crate) suite: &'static Suite,
    pub(crate) name: String,
    pub(crate) version: Option<String>,
    pub(crate) runtime: Option<String>,
    pub(crate) call: Option<String>,
    pub(crate) profile: Option<String>,
    pub(crate) timeout: Option<Duration>,
    pub(crate) breaks: Option<String>,
    pub(crate) adapter: Option<Vec<String>>,
    pub(crate) unavailable: Option<String>,
    pub(crate) codec: Factory<dyn Codecer>,
    pub(crate) identifier: Factory<dyn Identifier>,
    pub(crate) runner: Factory<dyn Runner>,
    pub(crate) service: Factory<dyn Service>,
    pub(crate) caller: Factory<dyn Caller>,
    pub(crate) options: Options,
    pub(crate) is_variant: bool,
    corpus: Option<PathBuf>,
    cases: Option<PathBuf>,
    baseline: Option<PathBuf>,
    pub(crate) package: PathBuf,
}

impl fmt::Debug for Binding {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Binding({}::{})", self.suite.name(), self.name)
    }
}

impl Binding {
    /// A binding with no seam yet.
    pub fn new(suite: &'static Suite, name: impl Into<String>) -> Self {
        Self {
            suite,
            name: name.into(),
            version: None,
            runtime: None,
            call: None,
            profile: None,
            timeout: None,
            breaks: None,
            adapter: None,
            unavailable: None,
            codec: None,
            identifier: None,
            runner: None,
            service: None,
            caller: None,
            options: Options::new(),
            is_variant: false,
            corpus: None,
            cases: None,
            baseline: None,
            package: PathBuf::new(),
        }
    }

    /// Serves the codec seam with what `build` returns.
    #[must_use]
    pub fn codec<C: Codecer + 'static>(
        mut self,
        build: impl Fn() -> C + Send + Sync + 'static,
    ) -> Self {
        self.codec = Some(Arc::new(move || Box::new(build())));
        self
    }

    /// Serves the identifier seam with what `build` returns.
    #[must_use]
    pub fn identifier<I: Identifier + 'static>(
        mut self,
        build: impl Fn() -> I + Send + Sync + 'static,
    ) -> Self {
        self.identifier = Some(Arc::new(move || Box::new(build())));
        self
    }

    /// Serves the runner seam with what `build` returns.
    #[must_use]
    pub fn runner<R: Runner + 'static>(
        mut self,
        build: impl Fn() -> R + Send + Sync + 'static,
    ) -> Self {
        self.runner = Some(Arc::new(move || Box::new(build())));
        self
    }

    /// Serves the service seam with what `build` returns.
    #[must_use]
    pub fn service<S: Service + 'static>(
        mut self,
        build: impl Fn() -> S + Send + Sync + 'static,
    ) -> Self {
        self.service = Some(Arc::new(move || Box::new(build())));
        self
    }

    /// Serves the call seam with what `build` returns, which it does once for each case.
    #[must_use]
    pub fn caller<C: Caller + 'static>(
        mut self,
        build: impl Fn() -> C + Send + Sync + 'static,
    ) -> Self {
        self.caller = Some(Arc::new(move || Box::new(build())));
        self
    }

    /// The corpus that the suite imports, as a path from the package's root.
    /// By default, the one that was fetched.
    #[must_use]
    pub fn corpus(mut self, path: impl Into<PathBuf>) -> Self {
        self.corpus = Some(path.into());
        self
    }

    /// A file or a folder of the project's own cases, as a path from the package's root.
    #[must_use]
    pub fn cases(mut self, path: impl Into<PathBuf>) -> Self {
        self.cases = Some(path.into());
        self
    }

    /// Says that this implementation is right, in another way than the reference.
    /// An audit fails unless it passes.
    #[must_use]
    pub fn variant(mut self, is_variant: bool) -> Self {
        self.is_variant = is_variant;
        self
    }

    /// The options with which its suite is loaded.
    pub(crate) fn load_options(&self) -> Options {
        let mut options = Options::new();
        for (name, path) in [(CORPUS_OPTION, &self.corpus), (CASES_OPTION, &self.cases)] {
            if let Some(path) = path {
                options.insert(
                    name.to_owned(),
                    self.package.join(path).display().to_string(),
                );
            }
        }
        options
    }

    /// Gives one of the suite's options a value, for its checks to read when the user gives none.
    #[must_use]
    pub fn option(mut self, (name, value): (impl Into<String>, impl Into<String>)) -> Self {
        let name = name.into();
        if name == CORPUS_OPTION {
            return self.corpus(value.into());
        }
        self.options.insert(name, value.into());
        self
    }

    /// Serves every seam through a program that speaks the adapter protocol, given word by word.
    #[must_use]
    pub fn adapter<S: Into<String>>(mut self, words: impl IntoIterator<Item = S>) -> Self {
        self.adapter = Some(words.into_iter().map(Into::into).collect());
        self
    }

    /// Says that the implementation is not installed, and how to install it.
    /// The binding is then listed, not run.
    #[must_use]
    pub fn unavailable(mut self, reason: Option<String>) -> Self {
        self.unavailable = reason;
        self
    }

    /// The implementation's version. By default, that of the package which holds the binding.
    #[must_use]
    pub fn version(mut self, version: impl Into<String>) -> Self {
        self.version = Some(version.into());
        self
    }

    /// What the implementation runs on, for the report.
    #[must_use]
    pub fn runtime(mut self, runtime: impl Into<String>) -> Self {
        self.runtime = Some(runtime.into());
        self
    }

    /// The exact call that the binding makes, for the report.
    #[must_use]
    pub fn call(mut self, call: impl Into<String>) -> Self {
        self.call = Some(call.into());
        self
    }

    /// The profile to run when none is asked for.
    #[must_use]
    pub fn profile(mut self, profile: impl Into<String>) -> Self {
        self.profile = Some(profile.into());
        self
    }

    /// How many seconds one request may take, when no timeout is asked for.
    #[must_use]
    pub fn timeout(mut self, seconds: u32) -> Self {
        self.timeout = Some(Duration::from_secs(seconds.max(1).into()));
        self
    }

    /// The baseline's path from the package's root. By default, `baselines/SUITE/NAME.json`.
    #[must_use]
    pub fn baseline(mut self, path: impl Into<PathBuf>) -> Self {
        self.baseline = Some(path.into());
        self
    }

    /// Makes this a mutant that breaks the given clause. Only an audit runs it.
    #[must_use]
    pub fn breaks(mut self, clause: impl Into<String>) -> Self {
        self.breaks = Some(clause.into());
        self
    }

    /// The binding's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The suite that it is bound to.
    pub fn suite(&self) -> &'static Suite {
        self.suite
    }

    /// Why it cannot run here, if it cannot.
    pub fn unavailable_because(&self) -> Option<&str> {
        self.unavailable.as_deref()
    }

    /// The clause that it breaks, if it is a mutant.
    pub fn broken_clause(&self) -> Option<&str> {
        self.breaks.as_deref()
    }

    /// Whether it is right in another way, for the audit.
    pub fn is_variant(&self) -> bool {
        self.is_variant
    }

    /// Where its baseline is, or would be written.
    pub fn baseline_path(&self) -> PathBuf {
        if let Some(path) = &self.baseline {
            return self.package.join(path);
        }
        let folder = self.package.join("baselines").join(self.suite.name());
        folder.join(format!("{}.json", self.name))
    }
}

impl Unavailable {
    /// Describes a binding, if it is unavailable.
    pub fn of(binding: &Binding) -> Option<Self> {
        Some(Self {
            suite: binding.suite.name().to_owned(),
            binding: binding.name.clone(),
            reason: binding.unavailable.clone()?,
        })
    }
}
