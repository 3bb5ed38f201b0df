//! Timestamps, ordered at unlimited precision.
//!
//! Being well formed and being orderable are separate questions: a leap second is only the first,
//! and 30 February only the second.

const MINUTES_PER_DAY: i64 = 24 * 60;

/// A point in time. The derived order is the chronological one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Instant<'a> {
    seconds: i64,
    /// With no trailing zeros, digit strings sort as the fractions they spell.
    fraction: &'a str,
}

/// The fields of a timestamp, not yet checked against the calendar.
pub struct Timestamp<'a> {
    year: i64,
    month: i64,
    day: i64,
    separator: Option<char>,
    hour: i64,
    minute: i64,
    pub second: Option<i64>,
    pub fraction: &'a str,
    pub offset: Offset,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Offset {
    Absent,
    /// `+hh` with no minutes, which is orderable only after a space.
    Hours(i64),
    Minutes(i64),
}

impl<'a> Timestamp<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let mut rest = Scanner(text);
        let mut stamp = Self {
            year: rest.number(4)?,
            month: rest.number_after('-')?,
            day: rest.number_after('-')?,
            separator: rest.one_of(&['T', 't', ' ', '\t']),
            hour: 0,
            minute: 0,
            second: None,
            fraction: "",
            offset: Offset::Absent,
        };
        if stamp.separator.is_some() {
            stamp.hour = rest.number(2)?;
            stamp.minute = rest.number_after(':')?;
            if rest.one_of(&[':']).is_some() {
                stamp.second = Some(rest.number(2)?);
                stamp.fraction = rest.fraction()?;
            }
            stamp.offset = rest.offset()?;
        }
        rest.0.is_empty().then_some(stamp)
    }

    /// Whether this meets the `date-time` format.
    pub fn is_well_formed(&self) -> bool {
        let ends_utc_day = self.utc_minutes().rem_euclid(MINUTES_PER_DAY) == MINUTES_PER_DAY - 1;
        let last_second = if ends_utc_day { 60 } else { 59 };
        (1..=12).contains(&self.month)
            && (1..=days_in_month(self.year, self.month)).contains(&self.day)
            && self.hour < 24
            && self.minute < 60
            && self.second.is_some_and(|second| second <= last_second)
            && self.offset != Offset::Absent
    }

    /// The instant this names, if it can be ordered.
    pub fn instant(&self) -> Option<Instant<'a>> {
        let second = self.second.unwrap_or(0);
        let fraction = self.fraction.trim_end_matches('0');
        let is_end_of_day = (self.hour, self.minute, second, fraction) == (24, 0, 0, "");
        let has_bare_hours = matches!(
            (self.separator, self.offset),
            (Some('T' | 't'), Offset::Hours(_))
        );
        let is_orderable = (1..=12).contains(&self.month)
            && (1..=31).contains(&self.day)
            && (self.hour < 24 || is_end_of_day)
            && self.minute < 60
            && second < 60
            && !has_bare_hours;
        is_orderable.then(|| Instant {
            seconds: (self.days_since_year_zero() * MINUTES_PER_DAY + self.utc_minutes()) * 60
                + second,
            fraction,
        })
    }

    /// Minutes since the written date began in UTC, so possibly negative or over a day.
    fn utc_minutes(&self) -> i64 {
        let offset = match self.offset {
            Offset::Absent => 0,
            Offset::Hours(hours) => hours * 60,
            Offset::Minutes(minutes) => minutes,
        };
        self.hour * 60 + self.minute - offset
    }

    fn days_since_year_zero(&self) -> i64 {
        let year = self.year;
        let earlier_leap_days = (year + 3) / 4 - (year + 99) / 100 + (year + 399) / 400;
        let earlier_months: i64 = (1..self.month)
            .map(|month| days_in_month(year, month))
            .sum();
        year * 365 + earlier_leap_days + earlier_months + self.day - 1
    }
}

fn days_in_month(year: i64, month: i64) -> i64 {
    match month {
        2 if year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) => 29,
        2 => 28,
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    }
}

/// The text still to be read.
struct Scanner<'a>(&'a str);

impl<'a> Scanner<'a> {
    fn one_of(&mut self, choices: &[char]) -> Option<char> {
        let first = self.0.chars().next()?;
        self.0 = self.0.strip_prefix(choices)?;
        Some(first)
    }

    fn number(&mut self, width: usize) -> Option<i64> {
        let (digits, rest) = self.0.split_at_checked(width)?;
        self.0 = rest;
        digits.chars().try_fold(0, |number, digit| {
            Some(number * 10 + i64::from(digit.to_digit(10)?))
        })
    }

    fn number_after(&mut self, separator: char) -> Option<i64> {
        self.one_of(&[separator])?;
        self.number(2)
    }

    fn fraction(&mut self) -> Option<&'a str> {
        if self.one_of(&['.']).is_none() {
            return Some("");
        }
        let width = self.0.bytes().take_while(u8::is_ascii_digit).count();
        let (digits, rest) = self.0.split_at(width);
        self.0 = rest;
        (width > 0).then_some(digits)
    }

    fn offset(&mut self) -> Option<Offset> {
        let sign = match self.one_of(&['Z', 'z', '+', '-']) {
            None => return Some(Offset::Absent),
            Some('+') => 1,
            Some('-') => -1,
            Some(_) => return Some(Offset::Minutes(0)),
        };
        let hours = self.number(2).filter(|&hours| hours < 24)?;
        if self.0.is_empty() {
            return Some(Offset::Hours(sign * hours));
        }
        self.one_of(&[':']);
        let minutes = self.number(2).filter(|&minutes| minutes < 60)?;
        Some(Offset::Minutes(sign * (hours * 60 + minutes)))
    }
}
