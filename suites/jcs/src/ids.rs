//! Re-derives each expected id from the text that its case says is hashed.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use plumbline::suite::{Case, LoadedSuite};
use sha2::{Digest, Sha256};

pub(crate) fn rederive(suite: &LoadedSuite) -> Vec<String> {
    let fault = |case: &Case| {
        let expected = case.expect().value()?;
        // With nothing declared, the input is canonical already.
        let hashed = case.declared()["hashed"]
            .as_str()
            .map(Vec::from)
            .or_else(|| suite.bytes(case.input()?));
        let digest = Sha256::digest(hashed.unwrap_or_default());
        let derived = if case.kind() == Some("thumbprint") {
            URL_SAFE_NO_PAD.encode(digest)
        } else {
            hex::encode(digest)
        };
        (derived != expected).then(|| {
            format!(
                "case `{}` expects {expected}, but its `declared.hashed` gives {derived}",
                case.id()
            )
        })
    };
    suite
        .cases()
        .iter()
        .filter_map(|case| fault(&case))
        .collect()
}

#[cfg(test)]
mod tests {
    use plumbline::suite::Options;

    #[test]
    fn an_id_that_does_not_match_its_text_is_found() {
        let mut suite = crate::SUITE.load(&Options::new()).unwrap();
        assert_eq!(super::rederive(&suite), Vec::<String>::new());
        let mut cases = suite.cases().to_vec();
        cases
            .iter_mut()
            .find(|case| case.id() == "thumbprint/oct")
            .unwrap()
            .declared_mut()["hashed"] = "{}".into();
        suite.set_cases(cases).unwrap();
        assert!(super::rederive(&suite)[0].contains("thumbprint/oct"));
    }
}
