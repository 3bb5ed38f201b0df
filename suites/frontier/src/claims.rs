//! Writes a test file for each thing that TCQ can say of a claim.

use std::ops::Range;

use crate::universe::{ClaimSource, Obligation, words};

// In the order in which TCQ sorts them.
words! {
    Diagnostic {
        UnsupportedAnchor = "unsupported-anchor-profile", AssociationMissing = "claim-association-missing",
        AssociationAmbiguous = "claim-association-ambiguous", UnsupportedGrammar = "unsupported-python-grammar",
        OffsetMismatch = "python-offset-mismatch", Unparseable = "unparseable-test-unit", EmptyBody = "empty-body",
        UnconditionalSkip = "unconditional-skip", IdentityAmbiguous = "execution-identity-ambiguous",
        RowUnavailable = "row-identity-unavailable", NotMatched = "test-not-matched", RepeatedRows = "repeated-test-rows",
        Skipped = "test-skipped", Failed = "test-failed", Errored = "test-error",
        NotAttested = "target-cleanliness-not-attested", CommandFailed = "command-failed",
    }
}

impl Diagnostic {
    /// The other two need source that OCM's uniqueness rules refuse.
    pub fn is_buildable(self) -> bool {
        !matches!(self, Self::AssociationAmbiguous | Self::IdentityAmbiguous)
    }

    pub fn abstains(self) -> bool {
        self <= Self::Unparseable
    }
}

#[derive(Debug)]
pub(crate) struct Claim {
    pub symbol: String,
    pub path: String,
    pub selector: String,
    pub anchor: Range<usize>,
    pub language: &'static Language,
    /// The name under which a test runner reports it.
    pub runtime_name: String,
    pub body: Range<usize>,
    /// What is to be said of it; `None` for a test that is reported as passed.
    pub diagnostic: Option<Diagnostic>,
}

/// TCQ's labels for the one sort of anchor that we write in a language.
#[derive(Debug)]
pub(crate) struct Language {
    pub anchor_profile: Option<&'static str>,
    pub association: &'static str,
    pub extractor: &'static str,
}

const GO: Language = Language {
    anchor_profile: Some("go-table-case/1"),
    association: "GO_TABLE_CASE",
    extractor: "go-lexical/1",
};
pub(crate) const PYTHON: Language = Language {
    anchor_profile: Some("python-docstring/1"),
    association: "PYTHON_DOCSTRING_FUNCTION",
    extractor: "python-ast/1",
};
/// An OCM may cite it, but TCQ has no profile for it.
const JAVASCRIPT: Language = Language {
    anchor_profile: None,
    association: "",
    extractor: "",
};

impl Claim {
    /// An obligation's claim, and the source of its file. One file each keeps their faults apart.
    pub fn design(obligation: &Obligation, ordinal: usize, canary: &str) -> (Self, String) {
        let usual = match obligation.claim_source {
            ClaimSource::PythonTooNew => Some(Diagnostic::UnsupportedGrammar),
            _ if obligation.tcq_relation.is_some() => None,
            _ => Some(Diagnostic::NotMatched),
        };
        let (symbol, diagnostic) = (
            &obligation.claim_ids[ordinal],
            obligation.tcq_reasons.get(ordinal).copied().or(usual),
        );
        let only_python = matches!(
            diagnostic,
            Some(
                Diagnostic::UnsupportedGrammar | Diagnostic::OffsetMismatch | Diagnostic::EmptyBody
            )
        );
        match obligation.claim_source {
            _ if diagnostic == Some(Diagnostic::UnsupportedAnchor) => {
                script(symbol, &obligation.id, ordinal)
            }
            ClaimSource::PythonCrlf => python(symbol, &obligation.id, diagnostic, "\r\n"),
            _ if only_python => python(symbol, &obligation.id, diagnostic, "\n"),
            _ => go(symbol, &obligation.id, diagnostic, canary),
        }
    }

    /// The statuses of its rows in the JUnit report.
    pub fn rows(&self) -> &'static [&'static str] {
        match self.diagnostic {
            None | Some(Diagnostic::NotAttested | Diagnostic::CommandFailed) => &["PASSED"],
            Some(Diagnostic::RepeatedRows) => &["PASSED", "PASSED"],
            Some(Diagnostic::Skipped) => &["SKIPPED"],
            Some(Diagnostic::Failed) => &["FAILED"],
            Some(Diagnostic::Errored) => &["ERROR"],
            Some(_) => &[],
        }
    }
}

fn go(
    symbol: &str,
    obligation: &str,
    diagnostic: Option<Diagnostic>,
    canary: &str,
) -> (Claim, String) {
    let when = |wanted, text| if diagnostic == Some(wanted) { text } else { "" };
    // A case with a space in it is a valid anchor, but no test unit.
    let literal = format!(
        "{obligation}{}",
        when(Diagnostic::AssociationMissing, " again")
    );
    let head = format!(
        "package gear\n\n// {canary}\nimport \"testing\"\n\nfunc TestGear(t *testing.T) {{"
    );
    let opening = format!(
        "\n{}\tt.Run(\"",
        when(Diagnostic::UnconditionalSkip, "\tt.Skip()\n")
    );
    let body = format!("{opening}{literal}\", check)\n");
    let anchor = head.len() + opening.len();
    let claim = Claim {
        symbol: symbol.to_owned(),
        path: format!("tests/{symbol}/gear_test.go"),
        selector: format!(
            "test:TestGear/case:gear-box{}",
            when(Diagnostic::AssociationMissing, "-again")
        ),
        anchor: anchor..anchor + literal.len(),
        language: &GO,
        runtime_name: format!("TestGear/{literal}"),
        body: head.len()..head.len() + body.len(),
        diagnostic,
    };
    (
        claim,
        format!(
            "{head}{body}}}\n{}",
            when(Diagnostic::Unparseable, "\nvar broken = [}\n")
        ),
    )
}

fn script(symbol: &str, obligation: &str, ordinal: usize) -> (Claim, String) {
    let (head, ending) = [("test(\"", "js"), ("it(\"", "TSX")][ordinal % 2];
    let claim = Claim {
        symbol: symbol.to_owned(),
        path: format!("tests/{symbol}/gear.test.{ending}"),
        selector: "test:gear-box".to_owned(),
        anchor: head.len()..head.len() + obligation.len(),
        language: &JAVASCRIPT,
        runtime_name: obligation.to_owned(),
        body: 0..0,
        diagnostic: Some(Diagnostic::UnsupportedAnchor),
    };
    (claim, format!("{head}{obligation}\", () => {{}});\n"))
}

fn python(
    symbol: &str,
    obligation: &str,
    diagnostic: Option<Diagnostic>,
    newline: &str,
) -> (Claim, String) {
    let (statements, rest) = match diagnostic {
        Some(Diagnostic::EmptyBody) => ("\n    pass", ""),
        Some(Diagnostic::UnsupportedGrammar) => (
            "\n    match gear():\n        case 1:\n            assert gear()",
            "",
        ),
        Some(Diagnostic::OffsetMismatch) => (
            "\n    assert gear()",
            "\n\ndef test_other():\n    \"one\" \"two\"\n    assert gear()\n",
        ),
        _ => ("\n    assert gear()", ""),
    };
    let (head, docstring) = (
        format!("def test_gear():{newline}    "),
        format!("\"\"\"{obligation}\"\"\""),
    );
    let body = format!("{docstring}{}", statements.replace('\n', newline));
    let claim = Claim {
        symbol: symbol.to_owned(),
        path: format!("tests/{symbol}/test_gear.py"),
        selector: "test:test_gear#doc".to_owned(),
        anchor: head.len()..head.len() + docstring.len(),
        language: &PYTHON,
        runtime_name: "test_gear".to_owned(),
        body: head.len()..head.len() + body.len(),
        diagnostic,
    };
    (claim, format!("{head}{body}{newline}{rest}"))
}
