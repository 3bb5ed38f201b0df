//! Times, as RFC 3339 writes them.

use std::time::{SystemTime, UNIX_EPOCH};

const DAY: u64 = 24 * 60 * 60;

/// In UTC and of fixed width, so times sort as their text does.
pub fn timestamp(time: SystemTime) -> String {
    let elapsed = time.duration_since(UNIX_EPOCH).unwrap_or_default();
    let seconds = elapsed.as_secs();
    format!(
        "{}T{:02}:{:02}:{:02}.{:03}Z",
        date(seconds / DAY),
        seconds % DAY / 3600,
        seconds % 3600 / 60,
        seconds % 60,
        elapsed.subsec_millis(),
    )
}

/// `days` counts from the start of 1970.
fn date(mut days: u64) -> String {
    let mut year = 1970;
    let mut month = 1;
    while days >= days_in(year, month) {
        days -= days_in(year, month);
        year += month / 12;
        month = month % 12 + 1;
    }
    format!("{year}-{month:02}-{:02}", days + 1)
}

fn days_in(year: u64, month: u64) -> u64 {
    let is_leap = year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400));
    match month {
        2 => 28 + u64::from(is_leap),
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::time::Duration;

    #[test]
    fn leap_days_and_new_years_are_counted() {
        let at = |millis| timestamp(UNIX_EPOCH + Duration::from_millis(millis));
        assert_eq!(at(951_868_799_007), "2000-02-29T23:59:59.007Z");
        assert_eq!(at(1_767_225_600_000), "2026-01-01T00:00:00.000Z");
    }
}
