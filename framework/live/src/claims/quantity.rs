//! Exact amounts with units.

use num_bigint::BigInt;

/// Far past any real amount, and small enough that no reply can make arithmetic slow.
const MOST_DIGITS: usize = 1000;

/// A family of units, and what each is in the family's smallest. Any other unit equals only itself.
const FAMILIES: [(&str, &[(&str, u64)]); 3] = [
    (
        "ppb",
        &[
            ("%", 10_000_000),
            ("percent", 10_000_000),
            ("ppt", 1_000_000),
            ("parts-per-thousand", 1_000_000),
            ("ppm", 1000),
            ("ppb", 1),
        ],
    ),
    (
        "ms",
        &[("ms", 1), ("s", 1000), ("seconds", 1000), ("minutes", 60_000), ("hours", 3_600_000), ("days", 86_400_000)],
    ),
    ("base units", &[("FLOP", 1_000_000_000_000_000_000), ("base units", 1)]),
];

/// An amount in the smallest unit of its family. Equal amounts are equal, however they were written.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Quantity {
    digits: BigInt,
    /// How many of the digits follow the point. The last of those is never zero.
    scale: u32,
    unit: String,
}

impl Quantity {
    /// Reads an optional minus, digits that `_` may group, and an optional fraction. `None` for anything else.
    pub fn new(number: &str, unit: &str) -> Option<Self> {
        let unsigned = number.strip_prefix('-').unwrap_or(number);
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, "0"));
        let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
        if number.len() > MOST_DIGITS || !whole.split('_').all(is_digits) || !is_digits(fraction) {
            return None;
        }
        let digits: BigInt = format!("{}{fraction}", whole.replace('_', "")).parse().ok()?;
        let known = FAMILIES
            .iter()
            .find_map(|(smallest, units)| Some((*smallest, units.iter().find(|(name, _)| *name == unit)?.1)));
        let (unit, factor) = known.unwrap_or((unit, 1));
        let digits = if unsigned == number { digits } else { -digits } * factor;
        Some(Self { digits, scale: fraction.len() as u32, unit: unit.to_owned() }.reduced())
    }

    /// Reads a JSON number, which may have an exponent, or a JSON string that holds a plain one.
    pub(super) fn from_json(literal: &str, unit: &str) -> Option<Self> {
        if let Ok(text) = serde_json::from_str::<String>(literal) {
            return Self::new(&text, unit);
        }
        let (number, exponent) = literal.split_once(['e', 'E']).unwrap_or((literal, "0"));
        let exponent =
            exponent.parse::<i32>().ok().filter(|exponent| exponent.unsigned_abs() as usize <= MOST_DIGITS)?;
        let Self { digits, scale, unit } = Self::new(number, unit)?;
        let digits = digits * BigInt::from(10).pow(exponent.max(0).unsigned_abs());
        Some(Self { digits, scale: scale + exponent.min(0).unsigned_abs(), unit }.reduced())
    }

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
    use super::Quantity;

    #[test]
    fn amounts_are_exact_across_the_units_of_a_family() {
        let of = |number, unit| Quantity::new(number, unit).unwrap();
        assert_eq!(of("75", "%"), of("750", "parts-per-thousand"));
        assert_eq!(of("2.50", "%"), of("25_000", "ppm"));
        assert_eq!(of("1.000000000000000001", "FLOP"), of("1000000000000000001", "base units"));
        assert_ne!(of("96", "FLOP"), of("96000000000000000001", "base units"));
        assert_ne!(of("-1", "s"), of("1", "s"));
        assert!(of("2", "hours").has_unit_of(&of("1", "ms")) && !of("1", "blocks").has_unit_of(&of("1", "s")));
        assert_eq!(
            [Quantity::from_json("2.5e4", "ppm"), Quantity::from_json("25E-1", "%")],
            [Some(of("2.5", "%")), Some(of("2.5", "%"))]
        );
        for text in ["", "1e3", "+1", "1.", ".5", "1__0", "_1", "VFY / 100", "false"] {
            assert_eq!(Quantity::new(text, ""), None, "{text}");
        }
        assert_eq!(Quantity::from_json("1e999999999", ""), None);
    }
}
