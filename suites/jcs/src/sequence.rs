//! The RFC authors' sequence of doubles, streamed through a codec and held to their published SHA-256.

use plumbline::report::Kind;
use plumbline::suite::{Stop, Subject};
use sha2::{Digest, Sha256};

use crate::unless_refused;

const FIXED_VALUES: &str = "es6-fixed-values.txt";
const SMALLEST_NORMAL: u64 = 0x0010_0000_0000_0000;
const CONSECUTIVE: u64 = 2000;
const NUMBERS_A_REQUEST: usize = 2000;

/// The checksum decides. Our own printer only finds the line to blame.
pub(crate) fn check(subject: &mut Subject<'_>) -> Result<(), Stop> {
    let mut hash = Sha256::new();
    stream(subject, |value, text| {
        hash.update(line(value, text));
        Ok(())
    })?;
    let digest = hex::encode(hash.finalize());
    let published = subject.case().expect().sha256().unwrap_or_default();
    if digest == published {
        return Ok(());
    }
    stream(subject, |value, text| {
        Stop::unless_equal(
            format_args!("the double {:016x}", value.to_bits()),
            print(value),
            text,
        )
    })?;
    Err(Stop::mismatch(
        "the SHA-256 of the sequence",
        published,
        digest,
    ))
}

fn line(value: f64, text: &[u8]) -> Vec<u8> {
    [format!("{:x},", value.to_bits()).as_bytes(), text, b"\n"].concat()
}

/// Sends the doubles in arrays, and hands `take` each one with the text that came back for it.
fn stream(
    subject: &mut Subject<'_>,
    mut take: impl FnMut(f64, &[u8]) -> Result<(), Stop>,
) -> Result<(), Stop> {
    let lines = subject.case().declared()["lines"]
        .as_u64()
        .ok_or_else(|| Stop::unverifiable("the case declares no `lines`"))?;
    let fixed = String::from_utf8_lossy(subject.suite().file(FIXED_VALUES).unwrap_or_default());
    let fixed = fixed
        .lines()
        .map(|bits| u64::from_str_radix(bits, 16))
        .collect::<Result<_, _>>()?;
    let mut values = sequence(fixed).take(usize::try_from(lines)?);
    loop {
        let batch: Vec<f64> = values.by_ref().take(NUMBERS_A_REQUEST).collect();
        if batch.is_empty() {
            return Ok(());
        }
        let output = canonicalize(subject, &batch)?;
        let items = output
            .strip_prefix(b"[")
            .and_then(|rest| rest.strip_suffix(b"]"));
        let items: Vec<&[u8]> = items
            .map(|items| items.split(|byte| *byte == b',').collect())
            .unwrap_or_default();
        if items.len() != batch.len() {
            return Err(Stop::fail(
                Kind::Mismatch,
                format!(
                    "an array of {} numbers did not come back as one",
                    batch.len()
                ),
            ));
        }
        batch
            .into_iter()
            .zip(items)
            .try_for_each(|(value, text)| take(value, text))?;
    }
}

/// Seventeen digits leave the codec to find the shortest. A parser may refuse those, or minus zero,
/// and is then given only what it must accept.
fn canonicalize(subject: &mut Subject<'_>, batch: &[f64]) -> Result<Vec<u8>, Stop> {
    let array = |spell: fn(f64) -> String| {
        format!(
            "[{}]",
            batch
                .iter()
                .copied()
                .map(spell)
                .collect::<Vec<_>>()
                .join(",")
        )
    };
    match unless_refused(subject, array(|value| format!("{value:.16e}")).as_bytes())? {
        Some(output) => Ok(output),
        None => subject.canonicalize(array(|value| format!("{:e}", value + 0.0)).as_bytes()),
    }
}

fn sequence(fixed: Vec<u64>) -> impl Iterator<Item = f64> {
    let blocks = std::iter::successors(Some(Sha256::digest([0; 32])), |block| {
        Some(Sha256::digest(block))
    });
    let hashed = blocks.flat_map(|block| {
        [0, 8, 16, 24].map(|at| f64::from_le_bytes(std::array::from_fn(|byte| block[at + byte])))
    });
    let listed = fixed
        .into_iter()
        .chain(SMALLEST_NORMAL..SMALLEST_NORMAL + CONSECUTIVE)
        .map(f64::from_bits);
    listed.chain(hashed.filter(|value| value.is_finite() && *value != 0.0))
}

/// Section 3.2.2.3.
fn print(value: f64) -> String {
    if value == 0.0 {
        return "0".to_owned();
    }
    // Rust finds how few digits are enough, but only a fixed precision rounds a tie to even.
    let shortest = format!("{:e}", value.abs());
    let precision = shortest.find('e').unwrap_or(0).saturating_sub(2);
    let closest = Some(format!("{:.precision$e}", value.abs()))
        .filter(|text| text.parse() == Ok(value.abs()))
        .unwrap_or(shortest);
    let (mantissa, exponent) = closest.split_once('e').unwrap_or_default();
    let (digits, exponent) = (
        mantissa.replace('.', ""),
        exponent.parse::<i32>().unwrap_or(0),
    );
    let width = exponent.unsigned_abs() as usize;
    let text = match exponent {
        0..=20 if digits.len() <= width + 1 => format!("{digits:0<0$}", width + 1),
        0..=20 => format!("{}.{}", &digits[..=width], &digits[width + 1..]),
        -6..0 => format!("0.{}{digits}", "0".repeat(width - 1)),
        _ => format!("{mantissa}e{exponent:+}"),
    };
    format!("{}{text}", if value < 0.0 { "-" } else { "" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn our_sequence_and_printer_give_the_published_checksum_of_100_000_lines() {
        let suite = crate::SUITE.load(&Default::default()).unwrap();
        let fixed = std::str::from_utf8(suite.file(FIXED_VALUES).unwrap()).unwrap();
        let fixed = fixed
            .lines()
            .map(|bits| u64::from_str_radix(bits, 16).unwrap())
            .collect();
        let text: Vec<u8> = sequence(fixed)
            .take(100_000)
            .flat_map(|value| line(value, print(value).as_bytes()))
            .collect();
        assert_eq!(text.len(), 4_031_728);
        assert_eq!(
            hex::encode(Sha256::digest(text)),
            "22776e6d4b49fa294a0d0f349268e5c28808fe7e0cb2bcbe28f63894e494d4c7"
        );
    }
}
