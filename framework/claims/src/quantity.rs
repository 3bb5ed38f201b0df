//! Exact amounts with units.

use std::collections::BTreeMap;
use std::num::NonZeroU64;

use num_bigint::BigInt;
use serde::Deserialize;

/// Far past any real amount, and small enough that no reply can make arithmetic slow.
const MOST_DIGITS: usize = 1000;

/// Each as a whole number of the smallest in its family.
const GENERAL: [(&str, u64, &str); 10] = [
    ("%", 10_000_000, "ppb"),
    ("percent", 10_000_000, "ppb"),
    ("ppt", 1_000_000, "ppb"),
    ("parts-per-thousand", 1_000_000, "ppb"),
    ("ppm", 1000, "ppb"),
    ("s", 1000, "ms"),
    ("seconds", 1000, "ms"),
    ("minutes", 60_000, "ms"),
    ("hours", 3_600_000, "ms"),
    ("days", 86_400_000, "ms"),
];

/// Which units convert to which. Any other equals only itself.
#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "BTreeMap<String, String>")]
pub struct Units(BTreeMap<String, (BigInt, String)>);

impl Units {
    /// Those of proportion and of time.
    pub fn general() -> Self {
        let mut units = Self(BTreeMap::new());
        for (unit, factor, of) in GENERAL {
            units = units.with(unit, factor, of);
        }
        units
    }

    /// For a catalogue that declares no `units`. Version 1 of the format knew this one without
    /// being told.
    pub(crate) fn undeclared() -> Self {
        Self::general().with("FLOP", 10u64.pow(18), "base units")
    }

    /// Adds a unit that is `factor` of the unit `of`.
    #[must_use]
    pub fn with(mut self, unit: &str, factor: u64, of: &str) -> Self {
        let (times, smallest) = self.smallest(of);
        self.0.insert(unit.to_owned(), (times * factor, smallest));
        self
    }

    fn smallest(&self, unit: &str) -> (BigInt, String) {
        let known = self.0.get(unit).cloned();
        known.unwrap_or_else(|| (1.into(), unit.to_owned()))
    }

    /// Reads an optional minus, digits that `_` may group, and an optional fraction. `None` for
    /// anything else.
    pub fn quantity(&self, number: &str, unit: &str) -> Option<Quantity> {
        let unsigned = number.strip_prefix('-').unwrap_or(number);
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, "0"));
        if number.len() > MOST_DIGITS || !whole.split('_').all(is_digits) || !is_digits(fraction) {
            return None;
        }
        let digits: BigInt = (whole.replace('_', "") + fraction).parse().ok()?;
        let (factor, unit) = self.smallest(unit);
        let digits = if unsigned == number { digits } else { -digits } * factor;
        let scale = fraction.len() as u32;
        let quantity = Quantity {
            digits,
            scale,
            unit,
        };
        Some(quantity.reduced())
    }

    /// Reads a JSON number, which may have an exponent, or a JSON string that holds a plain one.
    pub(crate) fn in_json(&self, literal: &str, unit: &str) -> Option<Quantity> {
        if let Ok(text) = serde_json::from_str::<String>(literal) {
            return self.quantity(&text, unit);
        }
        let (number, exponent) = literal.split_once(['e', 'E']).unwrap_or((literal, "0"));
        let exponent: i32 = exponent.parse().ok()?;
        let shift = exponent.unsigned_abs();
        if shift as usize > MOST_DIGITS {
            return None;
        }
        let mut quantity = self.quantity(number, unit)?;
        if exponent < 0 {
            quantity.scale += shift;
        } else {
            quantity.digits *= BigInt::from(10).pow(shift);
        }
        Some(quantity.reduced())
    }
}

pub(crate) fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

impl TryFrom<BTreeMap<String, String>> for Units {
    type Error = String;

    fn try_from(written: BTreeMap<String, String>) -> Result<Self, String> {
        let mut units = Self::general();
        for (unit, amount) in &written {
            if let Some((factor, of)) = amount.split_once(' ')
                && let Ok(factor) = factor.parse::<NonZeroU64>()
                && !written.contains_key(of)
            {
                units = units.with(unit, factor.get(), of);
            } else {
                return Err(format!(
                    "`{unit}` must be a whole number of its family's smallest unit, \
                     as in `100 cents`"
                ));
            }
        }
        Ok(units)
    }
}

/// An amount in the smallest unit of its family. Equal amounts are equal, however they were
/// written.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Quantity {
    digits: BigInt,
    /// How many of the digits follow the point. The last of those is never zero.
    scale: u32,
    unit: String,
}

impl Quantity {
    /// Whether the two can be compared at all.
    pub fn has_unit_of(&self, other: &Self) -> bool {
        self.unit == other.unit
    }

    fn reduced(mut self) -> Self {
        while self.scale > 0 && &self.digits % 10 == BigInt::ZERO {
            self.digits /= 10;
            self.scale -= 1;
        }
        self
    }
}

#[cfg(test)]
mod tests {
    use super::Units;

    #[test]
    fn amounts_are_exact_across_the_units_of_a_family() {
        let of = |number, unit| Units::undeclared().quantity(number, unit).unwrap();
        assert_eq!(of("75", "%"), of("750", "parts-per-thousand"));
        assert_eq!(of("2.50", "%"), of("25_000", "ppm"));
        assert_eq!(
            of("1.000000000000000001", "FLOP"),
            of("1000000000000000001", "base units")
        );
        assert_ne!(of("96", "FLOP"), of("96000000000000000001", "base units"));
        assert_ne!(of("-1", "s"), of("1", "s"));
        assert!(of("2", "hours").has_unit_of(&of("1", "ms")));
        assert!(!of("1", "blocks").has_unit_of(&of("1", "s")));
        let in_json = |literal, unit| Units::general().in_json(literal, unit);
        assert_eq!(in_json("2.5e4", "ppm"), Some(of("2.5", "%")));
        assert_eq!(in_json("25E-1", "%"), Some(of("2.5", "%")));
        for text in [
            "",
            "1e3",
            "+1",
            "1.",
            ".5",
            "1__0",
            "_1",
            "VFY / 100",
            "false",
        ] {
            assert_eq!(Units::undeclared().quantity(text, ""), None, "{text}");
        }
        assert_eq!(in_json("1e999999999", ""), None);
    }
}
