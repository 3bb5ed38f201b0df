//! Numbers misread, misprinted, or accepted when they are not finite.

use super::recipe::{CORRECT, Recipe};
use super::repair::{patch, tolerating};
use super::{Mutant, Outcome, canonicalizer};
use crate::error::Fault;
use crate::ijson::{Rule, finite_number, no_noncharacters, unique_names};
use crate::number::{Number, print};
use crate::value::Value;

const READING: &str = "JCS-3.1-numbers";
const PRINTING: &str = "JCS-3.2.2.3";
const FINITE: &str = "JCS-3.2.2.3-finite";

pub(super) const MUTANTS: &[Mutant] = &[
    canonicalizer("keeps-64-bit-integers-exact", READING, |input| {
        respelling(input, |number| {
            let integer = number.literal.parse::<i128>().ok()?;
            (i128::from(i64::MIN)..=i128::from(u64::MAX))
                .contains(&integer)
                .then(|| integer.to_string())
        })
    }),
    canonicalizer("reads-single-precision", READING, |input| {
        respelling(input, |number| {
            let single = number
                .literal
                .parse::<f32>()
                .ok()
                .filter(|single| single.is_finite())?;
            Some(print(single.to_string().parse().ok()?))
        })
    }),
    canonicalizer("rounds-mantissa-and-exponent-apart", READING, |input| {
        respelling(input, |number| {
            let (mantissa, exponent) = number.literal.split_once(['e', 'E'])?;
            let scale: f64 = format!("1e{exponent}").parse().ok()?;
            let product = mantissa.parse::<f64>().ok()? * scale;
            product.is_normal().then(|| print(product))
        })
    }),
    canonicalizer("flushes-subnormals-to-zero", READING, |input| {
        respelling(input, |number| {
            number.to_double().is_subnormal().then(|| "0".into())
        })
    }),
    canonicalizer("prints-minus-zero", PRINTING, |input| {
        respelling(input, |number| {
            (number.to_double().to_bits() == (-0.0_f64).to_bits()).then(|| "-0".into())
        })
    }),
    canonicalizer("prints-point-zero-after-floats", PRINTING, |input| {
        respelling(input, |number| {
            let text = print(number.to_double());
            (number.literal.contains(['.', 'e', 'E']) && !text.contains(['.', 'e']))
                .then(|| text + ".0")
        })
    }),
    canonicalizer("omits-exponent-plus", PRINTING, |input| {
        respelling(input, |number| {
            Some(print(number.to_double()).replace('+', ""))
        })
    }),
    canonicalizer("pads-exponent", PRINTING, |input| {
        respelling(input, |number| {
            let text = print(number.to_double());
            let (mantissa, exponent) = text.split_once("e-")?;
            Some(format!("{mantissa}e-{exponent:0>2}"))
        })
    }),
    canonicalizer("prints-1e21-in-full", PRINTING, |input| {
        respelling(input, |number| {
            let double = number.to_double();
            (double.abs() == 1e21).then(|| double.to_string())
        })
    }),
    canonicalizer("uses-exponent-below-1e-5", PRINTING, |input| {
        respelling(input, |number| {
            let double = number.to_double();
            (1e-6..1e-5)
                .contains(&double.abs())
                .then(|| format!("{double:e}"))
        })
    }),
    canonicalizer("prints-large-integers-exactly", PRINTING, |input| {
        respelling(input, |number| {
            let double = number.to_double();
            (1e16..1e21)
                .contains(&double.abs())
                .then(|| format!("{double:.0}"))
        })
    }),
    canonicalizer("rounds-to-15-digits", PRINTING, |input| {
        respelling(input, |number| {
            let rounded: f64 = format!("{:.14e}", number.to_double()).parse().ok()?;
            rounded.is_finite().then(|| print(rounded))
        })
    }),
    canonicalizer("breaks-ties-away-from-zero", PRINTING, |input| {
        respelling(input, round_tie_away)
    }),
    canonicalizer("prints-overflow-as-null", FINITE, |input| {
        let respell_number =
            |number: &Number| number.to_double().is_infinite().then(|| "null".into());
        Recipe {
            respell_number,
            ..bounding(|_| Ok(()))
        }
        .run(input)
    }),
    canonicalizer("prints-overflow-as-infinity", FINITE, |input| {
        bounding(|_| Ok(())).run(input)
    }),
    canonicalizer("accepts-negative-overflow", FINITE, |input| {
        let rule: Rule = |value| match value {
            Value::Number(number) if number.literal.starts_with('-') => Ok(()),
            _ => finite_number(value),
        };
        bounding(rule).run(input)
    }),
    canonicalizer("prints-nan-as-null", FINITE, |input| {
        tolerating(input, |fault, rest| match fault {
            Fault::Expected(_) if rest.starts_with(b"NaN") => patch("NaN".len(), "null"),
            _ => None,
        })
    }),
];

/// Prints correctly, except where `respell_number` offers a spelling.
fn respelling(input: &[u8], respell_number: fn(&Number) -> Option<String>) -> Outcome {
    Recipe {
        respell_number,
        ..CORRECT
    }
    .run(input)
}

fn bounding(rule: Rule) -> Recipe {
    Recipe {
        rules: [unique_names, no_noncharacters, rule],
        ..CORRECT
    }
}

/// Finds a tie that went down to the even digit: the exact value is then the printed one
/// followed by a five.
fn round_tie_away(number: &Number) -> Option<String> {
    let double = number.to_double();
    let mut text = print(double);
    // No double has more than 1074 decimals, so this is exact.
    let exact = format!("{double:.1074}");
    if exact.trim_end_matches('0').strip_prefix(&text)? != "5" {
        return None;
    }
    let last = text.pop()?.to_digit(10)?;
    text.push(char::from_digit(last + 1, 10)?);
    (text.parse() == Ok(double)).then_some(text)
}
