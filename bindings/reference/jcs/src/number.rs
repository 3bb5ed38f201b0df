//! From decimal text to a double, and back.

/// A literal that fits the RFC 8259 grammar, and the offset of its first byte.
pub(crate) struct Number {
    pub(crate) literal: String,
    pub(crate) offset: usize,
}

impl Number {
    /// The nearest double, or an infinity on overflow.
    pub(crate) fn to_double(&self) -> f64 {
        let unsigned = self.literal.trim_start_matches('-');
        let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let digits = [whole, fraction].concat();
        let significant = digits.trim_start_matches('0');

        // The standard parser caps the exponent before it counts the digits, so it misreads
        // a huge exponent that a long run of zeros cancels. Cancel them here first.
        let saturated = if exponent.starts_with('-') {
            i64::MIN
        } else {
            i64::MAX
        };
        let shift = significant.len() as i64 - fraction.len() as i64;
        let exponent = exponent.parse().unwrap_or(saturated).saturating_add(shift);
        let sign = if self.literal.starts_with('-') {
            "-"
        } else {
            ""
        };
        format!("{sign}0.{significant}e{exponent}")
            .parse()
            .unwrap_or(f64::NAN)
    }
}

/// Prints as ECMAScript does (section 3.2.2.3). The standard formatter will not do,
/// because it does not promise to break ties towards the even digit.
pub(crate) fn print(double: f64) -> String {
    ryu_js::Buffer::new().format(double).to_owned()
}
