//! The closed vocabularies of an item, and the table that ties them (CF-V0-009 to CF-V0-016).

use serde::{Deserialize, Serialize};

/// In the order that items take (CF-V0-020).
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub(crate) enum Kind {
    HunkBasis,
    IntentChange,
    IntentTest,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub(crate) enum Authority {
    None,
    ProducerDeclared,
    CallerReported,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub(crate) enum Resolution {
    Actionable,
    AuthorityRequired,
    ProfileRequired,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub(crate) enum Action {
    SupplyHunkBasis,
    NarrowOrReplaceBasis,
    LinkObligation,
    EstablishChangeWitness,
    LinkMaterialHunk,
    EstablishHarnessAuthority,
    RerunTestCommand,
    FixOrRerunTest,
    DisambiguateTestIdentity,
    SupplyTestObservation,
    RepairTestClaim,
    DefineSupportedProfile,
}

/// In the order that an item lists them (CF-V0-016).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub(crate) enum Reason {
    HunkNoEvidence,
    HunkInsufficientEvidence,
    HunkConflictingEvidence,
    DeletionRelationRequired,
    SubjectTermBoundExceeded,
    EvidenceSpanTooBroad,
    SelfReferentialBasis,
    InsufficientLexicalSupport,
    ObligationUnassessed,
    ObligationNoTestClaim,
    ObligationInsufficientEvidence,
    ObligationConflictingEvidence,
    LexicalCandidateNonclosing,
    NoMaterialChangeWitness,
    CallerReportedNonclosing,
    TargetCleanlinessNotAttested,
    CommandFailed,
    TestError,
    TestFailed,
    TestSkipped,
    TestIdentityAmbiguous,
    TestRowIdentityUnavailable,
    TestNotMatched,
    TestClaimEmpty,
    TestClaimUnconditionalSkip,
    TestClaimUnassociated,
    TestClaimUnsupported,
}

impl Reason {
    /// The authority of an item of this kind with this reason, or `None` if the two do not fit.
    pub(crate) fn authority(self, kind: Kind) -> Option<Authority> {
        use Reason::*;
        let (own_kind, authority) = match self {
            HunkNoEvidence | HunkInsufficientEvidence | HunkConflictingEvidence => {
                (Kind::HunkBasis, Authority::None)
            }
            SubjectTermBoundExceeded if kind == Kind::IntentChange => {
                (Kind::IntentChange, Authority::ProducerDeclared)
            }
            DeletionRelationRequired
            | SubjectTermBoundExceeded
            | EvidenceSpanTooBroad
            | SelfReferentialBasis
            | InsufficientLexicalSupport => (Kind::HunkBasis, Authority::ProducerDeclared),
            ObligationUnassessed
            | ObligationNoTestClaim
            | ObligationInsufficientEvidence
            | ObligationConflictingEvidence => (Kind::IntentChange, Authority::None),
            LexicalCandidateNonclosing | NoMaterialChangeWitness => {
                (Kind::IntentChange, Authority::ProducerDeclared)
            }
            CallerReportedNonclosing
            | TargetCleanlinessNotAttested
            | CommandFailed
            | TestError
            | TestFailed
            | TestSkipped
            | TestIdentityAmbiguous
            | TestRowIdentityUnavailable
            | TestNotMatched
            | TestClaimEmpty
            | TestClaimUnconditionalSkip
            | TestClaimUnassociated
            | TestClaimUnsupported => (Kind::IntentTest, Authority::CallerReported),
        };
        (own_kind == kind).then_some(authority)
    }

    /// The next action of an item that lists this reason first.
    pub(crate) fn action(self) -> Action {
        use Reason::*;
        match self {
            HunkNoEvidence | HunkInsufficientEvidence | HunkConflictingEvidence => {
                Action::SupplyHunkBasis
            }
            DeletionRelationRequired | SubjectTermBoundExceeded | TestClaimUnsupported => {
                Action::DefineSupportedProfile
            }
            EvidenceSpanTooBroad | SelfReferentialBasis | InsufficientLexicalSupport => {
                Action::NarrowOrReplaceBasis
            }
            ObligationUnassessed
            | ObligationNoTestClaim
            | ObligationInsufficientEvidence
            | ObligationConflictingEvidence => Action::LinkObligation,
            LexicalCandidateNonclosing => Action::EstablishChangeWitness,
            NoMaterialChangeWitness => Action::LinkMaterialHunk,
            CallerReportedNonclosing => Action::EstablishHarnessAuthority,
            TargetCleanlinessNotAttested | CommandFailed => Action::RerunTestCommand,
            TestError | TestFailed | TestSkipped => Action::FixOrRerunTest,
            TestIdentityAmbiguous => Action::DisambiguateTestIdentity,
            TestRowIdentityUnavailable | TestNotMatched => Action::SupplyTestObservation,
            TestClaimEmpty | TestClaimUnconditionalSkip | TestClaimUnassociated => {
                Action::RepairTestClaim
            }
        }
    }
}

impl Action {
    pub(crate) fn resolution(self) -> Resolution {
        match self {
            Self::DefineSupportedProfile => Resolution::ProfileRequired,
            Self::EstablishChangeWitness | Self::EstablishHarnessAuthority => {
                Resolution::AuthorityRequired
            }
            _ => Resolution::Actionable,
        }
    }
}
