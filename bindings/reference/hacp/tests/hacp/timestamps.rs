//! Which timestamps are well formed, which can be ordered, and in what order.

use crate::fixture::*;

#[test]
fn being_well_formed_and_being_orderable_are_separate() {
    let table: [(&[&str], &[&str]); 4] = [
        (
            &[],
            &[
                "2024-02-29T00:00:00.123456789012345-23:59",
                "2026-01-01t00:00:00z",
                "2026-01-01\t00:00:00+0530",
                "2026-01-01 00:00:00+05",
            ],
        ),
        (
            &[UNCOMPARABLE],
            &[
                "2016-12-31T23:59:60Z",
                "2017-01-01T00:59:60.5+01:00",
                "2026-01-01T00:00:00+05",
            ],
        ),
        (
            &[SCHEMA],
            &[
                "2026-01-01T00:00:00",
                "2026-01-01",
                "2026-01-01T00:00Z",
                "2026-02-30T00:00:00Z",
                "1900-02-29T00:00:00Z",
                "2026-01-01T24:00:00Z",
            ],
        ),
        (
            &[SCHEMA, UNCOMPARABLE],
            &[
                "2016-12-31T23:59:60+01:00",
                "2026-01-32T00:00:00Z",
                "2026-01-01T00:00:00+24:00",
                "2026-01-01T00:00:00,5Z",
                "2026-01-01T00:00:00.Z",
                "202é-01-01T00:00:00Z",
                "soon",
            ],
        ),
    ];
    let chain = stop();
    for (expected, stamps) in table {
        for &stamp in stamps {
            assert_eq!(
                chain.clone().with(DECIDED, stamp).codes(),
                expected,
                "{stamp}"
            );
        }
    }
}

/// Whether a decision at `decided` is found to follow a claim at `claimed`.
fn is_later(decided: &str, claimed: &str) -> bool {
    let chain = success()
        .only(&[T, F, D, R])
        .with(DECIDED, decided)
        .with(CLAIMED, claimed);
    chain
        .codes()
        .iter()
        .any(|code| code == "CLAIM_START_CHRONOLOGY_INVALID")
}

#[test]
fn one_instant_has_many_spellings() {
    for (left, right) in [
        ("2026-01-01T00:00:00.500Z", "2026-01-01T00:00:00.5Z"),
        ("2026-01-01T00:00:00.0Z", "2026-01-01T00:00:00-00:00"),
        ("2024-03-01T00:30:00+01:00", "2024-02-29T23:30:00Z"),
        ("2001-01-01T00:00:00Z", "2000-12-31T18:30:00-05:30"),
        ("1901-01-01T00:00:00Z", "1900-12-31T18:30:00-05:30"),
    ] {
        assert!(!is_later(left, right) && !is_later(right, left), "{left}");
    }
}

#[test]
fn fractions_compare_at_any_length() {
    let tiny = format!("00.{}1", "0".repeat(60));
    for (earlier, later) in [("00", tiny.as_str()), ("00.19", "00.2"), ("00.999", "01")] {
        let [earlier, later] = [earlier, later].map(|second| at(&format!("10:00:{second}")));
        assert!(
            is_later(&later, &earlier) && !is_later(&earlier, &later),
            "{later}"
        );
    }
}

#[test]
fn an_absent_instant_is_skipped_but_a_null_one_is_unorderable() {
    assert_eq!(success().without(EXPIRES).codes(), [SCHEMA]);
    assert_eq!(success().with(EXPIRES, ()).codes(), [SCHEMA, UNCOMPARABLE]);
}
