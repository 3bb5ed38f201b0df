//! Values at the edges where implementations part ways.
//! They come from how hosts treat numbers and text, and from no spec.

use std::sync::LazyLock;

use fastrand::Rng;

/// One or two of each class: controls, what markup and JSON escape, spaces, marks, the ends of each
/// length of UTF-8,
/// what sorts apart in UTF-16, noncharacters, and letters that change when folded or normalised.
const CHARACTERS: &str = "\0\x01\x07\x08\t\n\x0b\x0c\r\x1b\x1f \"'\\/<>&=~`aAbBzZ019_-.\x7f\
    \u{80}\u{85}\u{9f}\u{a0}\u{ad}éÿßİıſ\u{301}\u{660}\u{7ff}\u{800}\
    \u{2003}\u{200b}\u{2028}\u{2029}€\u{212b}\u{3000}\u{d7ff}\u{e000}\u{fb01}\
    \u{fb33}\u{fdd0}\u{feff}\u{ff21}\u{fffd}\u{fffe}\u{ffff}\u{10000}😀\u{1fffe}\u{10ffff}";
/// Names that some host treats as more than a name.
const NAMES: [&str; 24] = [
    "",
    "__proto__",
    "constructor",
    "toString",
    "toJSON",
    "length",
    "hasOwnProperty",
    "__class__",
    "0",
    "1",
    "2",
    "10",
    "01",
    "-1",
    "1e3",
    "4294967295",
    "a",
    "A",
    "aa",
    "b",
    "null",
    "true",
    "NaN",
    "e\u{301}",
];
const NOT_JSON: [&str; 18] = [
    "01",
    "+1",
    ".5",
    "1.",
    "1e",
    "-",
    "0x10",
    "1_0",
    "NaN",
    "Infinity",
    "-Infinity",
    "nul",
    "True",
    "undefined",
    "'a'",
    "[1,]",
    "{\"a\":1,}",
    "/**/1",
];
const LONE_SURROGATES: [&str; 4] = ["\\ud800", "\\udfff", "\\udc00\\ud800", "\\ud83d"];
const NOT_UTF8: [&[u8]; 5] = [
    b"\xff",
    b"\x80",
    b"\xc0\xaf",
    b"\xed\xa0\x80",
    b"\xf4\x90\x80\x80",
];
const PLAIN_NUMBERS: [&str; 11] = [
    "0", "0.0", "0e0", "1", "1.0", "1.50", "1E2", "1e+2", "0.1", "0.5", "100",
];
/// With `EDGE_EXPONENTS`, these make numbers near the ends of the ranges of floats.
const EDGE_MANTISSAS: [&str; 6] = [
    "1",
    "5",
    "2.2250738585072014",
    "1.7976931348623157",
    "2.4",
    "3.4",
];
const EDGE_EXPONENTS: [i32; 9] = [-400, -324, -323, -308, -45, 38, 39, 308, 309];
const WIDTHS: [u32; 12] = [7, 8, 15, 16, 24, 31, 32, 52, 53, 54, 63, 64];

pub(super) fn pick<'a, T>(rng: &mut Rng, items: &'a [T]) -> &'a T {
    &items[rng.usize(..items.len())]
}

/// Mostly small, and now and then past the usual limits of depth and length.
pub(super) fn size(rng: &mut Rng) -> usize {
    if rng.u8(..8) == 0 {
        *pick(rng, &[11, 17, 33, 65, 101, 129, 257])
    } else {
        rng.usize(1..5)
    }
}

pub(super) fn character(rng: &mut Rng) -> char {
    static ALL: LazyLock<Vec<char>> = LazyLock::new(|| CHARACTERS.chars().collect());
    match rng.u8(..10) {
        0 => rng.char('\0'..'\u{80}'),
        _ => *pick(rng, &ALL),
    }
}

pub(super) fn text(rng: &mut Rng) -> String {
    match rng.u8(..8) {
        0 | 1 => (*pick(rng, &NAMES)).to_owned(),
        2 => character(rng).to_string().repeat(size(rng)),
        _ => (0..rng.usize(1..4)).map(|_| character(rng)).collect(),
    }
}

/// A JSON string, with some characters spelled as escapes that need not be.
pub(super) fn quoted(rng: &mut Rng, text: &str) -> String {
    let mut spelled = String::from('"');
    let escapes = rng.u8(..4) == 0;
    for character in text.chars() {
        match character {
            '"' | '\\' => spelled.extend(['\\', character]),
            '/' if escapes => spelled += "\\/",
            _ if character < ' ' || escapes && rng.bool() => {
                for unit in character.encode_utf16(&mut [0; 2]) {
                    spelled += &if rng.bool() {
                        format!("\\u{unit:04x}")
                    } else {
                        format!("\\u{unit:04X}")
                    };
                }
            }
            _ => spelled.push(character),
        }
    }
    if rng.u8(..50) == 0 {
        spelled += *pick(rng, &LONE_SURROGATES);
    }
    spelled + "\""
}

pub(super) fn string(rng: &mut Rng) -> String {
    let text = text(rng);
    quoted(rng, &text)
}

pub(super) fn number(rng: &mut Rng) -> String {
    let digits = |rng: &mut Rng, most: usize| -> String {
        (0..rng.usize(1..=most)).map(|_| rng.digit(10)).collect()
    };
    let magnitude = match rng.u8(..10) {
        0 => pick(rng, &PLAIN_NUMBERS).to_string(),
        1 => ((1i128 << pick(rng, &WIDTHS)) + rng.i128(-2..=2)).to_string(),
        // Where printing changes its notation.
        2 | 3 => {
            let mantissa = pick(rng, &["1", "1.5", "9.999999999999999", "1.2345"]);
            format!("{mantissa}e{}", rng.i32(-9..=23))
        }
        4 => format!("1{}", "0".repeat(rng.usize(..25))),
        5 => {
            let mantissa = pick(rng, &EDGE_MANTISSAS);
            format!("{mantissa}e{}", pick(rng, &EDGE_EXPONENTS))
        }
        6 => format!("{:e}", f64::from_bits(rng.u64(..f64::INFINITY.to_bits()))),
        7 => format!("{}.{}", rng.u32(..1000), digits(rng, 25)),
        8 => {
            let whole = format!("{}{}", rng.u8(1..10), digits(rng, 17));
            format!("{whole}.{}", pick(rng, &["0", "5", "25", "125"]))
        }
        _ => rng.u8(..12).to_string(),
    };
    if rng.u8(..5) == 0 {
        format!("-{magnitude}")
    } else {
        magnitude
    }
}

/// Any JSON value with nothing inside it.
pub(super) fn scalar(rng: &mut Rng) -> String {
    match rng.u8(..9) {
        0 => (*pick(rng, &["null", "true", "false", "[]", "{}", "\"\""])).to_owned(),
        1..=4 => number(rng),
        _ => string(rng),
    }
}

pub(super) fn near_json(rng: &mut Rng) -> &'static str {
    NOT_JSON[rng.usize(..NOT_JSON.len())]
}

pub(super) fn not_utf8(rng: &mut Rng) -> &'static [u8] {
    NOT_UTF8[rng.usize(..NOT_UTF8.len())]
}
