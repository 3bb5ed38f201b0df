//! Ways to run the reference with one stage altered.

use std::path::Path;

use serde_json::{Value, json};

use crate::analysis::{Analysis, Request, analyze};
use crate::cli::Options;
use crate::document::{Document, Item, State};
use crate::failure::{Code, NONCANONICAL, Result, ensure};
use crate::id;
use crate::json::Dialect;
use crate::limits::{LIMITS, Limits};
use crate::output::{Format, Output, publish};
use crate::verify::{check_content, read_shape, unframe};
use crate::vocabulary::Reason;

/// The arguments of one `run`.
#[derive(Clone, Copy)]
pub(super) struct Call<'a> {
    pub args: &'a [String],
    pub cwd: &'a Path,
    pub stdin: &'a [u8],
}

pub(super) fn finish(request: &Request, format: Format) -> Result<Output> {
    publish(&analyze(request)?.document()?, format)
}

pub(super) fn parse_or_null(json: &[u8]) -> Value {
    Dialect::Upstream.parse(json).unwrap_or_default()
}

/// Gives an item other reasons, and the classes and action that go with them.
pub(super) fn set_reasons(item: &mut Item, reasons: Vec<Reason>) {
    if let Some(changed) = Item::new(
        item.kind,
        &item.subject_id,
        reasons,
        item.related_ids.clone(),
    ) {
        *item = changed;
    }
}

impl Call<'_> {
    pub(super) fn reference(self) -> Output {
        crate::run(self.args, self.cwd, self.stdin)
    }

    pub(super) fn is_verify(self) -> bool {
        self.args == ["verify"]
    }

    pub(super) fn options(self) -> Option<Options> {
        Options::parse(self.args).ok()
    }

    /// Replaces everything after the flags are parsed. `verify` stays right.
    pub(super) fn computing(self, compute: impl FnOnce(Options) -> Result<Output>) -> Output {
        if self.is_verify() {
            return self.reference();
        }
        Options::parse(self.args)
            .and_then(compute)
            .unwrap_or_else(Output::failure)
    }

    pub(super) fn with_options(self, edit: impl FnOnce(&mut Options)) -> Output {
        self.computing(|mut options| {
            edit(&mut options);
            finish(&options.load(self.cwd)?, options.format)
        })
    }

    pub(super) fn with_request(self, edit: impl FnOnce(&mut Request)) -> Output {
        self.computing(|options| {
            let mut request = options.load(self.cwd)?;
            edit(&mut request);
            finish(&request, options.format)
        })
    }

    /// Edits what the items are derived from. The digests in `inputs` stay right.
    pub(super) fn with_analysis(self, edit: impl FnOnce(&mut Analysis)) -> Output {
        self.computing(|options| {
            let mut analysis = analyze(&options.load(self.cwd)?)?;
            edit(&mut analysis);
            publish(&analysis.document()?, options.format)
        })
    }

    /// Edits the sealed document, and publishes it as the edit leaves it.
    pub(super) fn with_ids(self, edit: impl FnOnce(&mut Document, &Analysis, &Request)) -> Output {
        self.computing(|options| {
            let request = options.load(self.cwd)?;
            let analysis = analyze(&request)?;
            let mut document = analysis.document()?;
            edit(&mut document, &analysis, &request);
            publish(&document, options.format)
        })
    }

    /// Edits the document, and seals it again.
    pub(super) fn with_document(
        self,
        edit: impl FnOnce(&mut Document, &Analysis, &Request),
    ) -> Output {
        self.with_ids(|document, analysis, request| {
            edit(document, analysis, request);
            document.seal();
        })
    }

    pub(super) fn with_items(self, edit: impl FnOnce(&mut Vec<Item>)) -> Output {
        self.with_document(|document, _, _| edit(&mut document.items))
    }

    pub(super) fn with_each_item(self, edit: impl FnMut(&mut Item)) -> Output {
        self.with_items(|items| items.iter_mut().for_each(edit))
    }

    /// Reports `to` wherever one of `from` is due.
    pub(super) fn confusing(self, from: &[Reason], to: Reason) -> Output {
        self.with_each_item(|item| {
            let swap = |&reason| if from.contains(&reason) { to } else { reason };
            set_reasons(item, item.reasons.iter().map(swap).collect());
        })
    }

    /// Edits a JSON result beyond what its types allow, and refreshes its `id`.
    pub(super) fn with_json(self, edit: impl FnOnce(&mut Value)) -> Output {
        let mut output = self.reference();
        if let Ok(mut value) = unframe(&output.stdout)
            && !self.is_verify()
        {
            edit(&mut value);
            value["id"] = json!(id::FRONTIER.of_record(value.clone()));
            output.stdout = Dialect::Frontier.document(&value);
        }
        output
    }

    pub(super) fn with_output(self, edit: impl FnOnce(&mut Output)) -> Output {
        let mut output = self.reference();
        edit(&mut output);
        output
    }

    pub(super) fn translating(self, from: &[Code], to: Code) -> Output {
        let output = self.reference();
        if from.iter().any(|code| output == Output::failure(code)) {
            Output::failure(to)
        } else {
            output
        }
    }

    /// Replaces the verifier's checks of content. Computing stays right.
    pub(super) fn verifying(
        self,
        limits: &Limits,
        check: impl FnOnce(Value) -> Result<State>,
    ) -> Output {
        if !self.is_verify() {
            return self.reference();
        }
        let verify = || {
            limits.check_size(self.stdin)?;
            let value = unframe(self.stdin)?;
            limits.check_counts(&value)?;
            Ok(Output::result(check(value)?, self.stdin.to_vec()))
        };
        verify().unwrap_or_else(Output::failure)
    }

    /// Verifies the `id` as given, and all the rest only after `repair` has hidden a fault.
    pub(super) fn overlooking_in_json(self, repair: impl FnOnce(&mut Value)) -> Output {
        self.verifying(&LIMITS, |mut value| {
            ensure(id::FRONTIER.seals(&value), NONCANONICAL)?;
            repair(&mut value);
            value["id"] = json!(id::FRONTIER.of_record(value.clone()));
            Ok(check_content(&value)?.frontier_state)
        })
    }

    /// Verifies the shape, state and ids as given, and the rest only after `repair`.
    pub(super) fn overlooking(self, repair: impl FnOnce(&mut Document)) -> Output {
        self.verifying(&LIMITS, |value| {
            let mut document = read_shape(&value)?;
            document.seal();
            ensure(json!(document) == value, NONCANONICAL)?;
            repair(&mut document);
            document.seal();
            Ok(check_content(&json!(document))?.frontier_state)
        })
    }
}
