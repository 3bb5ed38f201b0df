//! Names compared wrongly, and sorting applied in the wrong places.

use super::recipe::{CORRECT, Place, Recipe, editing, sort};
use super::{Mutant, Outcome, canonicalizer};
use crate::value::{Member, Value};
use crate::writer::{self, quote};

const COMPARING: &str = "JCS-3.2.3";
const DEPTH: &str = "JCS-3.2.3-depth";

pub(super) const MUTANTS: &[Mutant] = &[
    canonicalizer("sorts-by-code-point", COMPARING, |input| {
        sorting(input, |members, _| sort_by(members, str::to_owned))
    }),
    canonicalizer("sorts-ignoring-case", COMPARING, |input| {
        sorting(input, |members, _| {
            sort_by(members, |name| units(&name.to_ascii_lowercase()))
        })
    }),
    canonicalizer("sorts-escaped-names", COMPARING, |input| {
        sorting(input, |members, _| {
            sort_by(members, |name| {
                let mut escaped = quote(name);
                escaped.pop();
                units(&escaped)
            })
        })
    }),
    canonicalizer("sorts-with-closing-quote", COMPARING, |input| {
        sorting(input, |members, _| {
            sort_by(members, |name| units(&format!("{name}\"")))
        })
    }),
    canonicalizer("sorts-signed-units", COMPARING, |input| {
        sorting(input, |members, _| {
            sort_by(members, |name| {
                name.encode_utf16()
                    .map(u16::cast_signed)
                    .collect::<Vec<_>>()
            })
        })
    }),
    canonicalizer("sorts-little-endian-bytes", COMPARING, |input| {
        sorting(input, |members, _| {
            sort_by(members, |name| {
                name.encode_utf16()
                    .map(u16::to_le_bytes)
                    .collect::<Vec<_>>()
            })
        })
    }),
    canonicalizer("sorts-shorter-names-first", COMPARING, |input| {
        sorting(input, |members, _| sort_by(members, str::len))
    }),
    canonicalizer("sorts-prefixes-last", COMPARING, |input| {
        sorting(input, |members, _| {
            sort_by(members, |name| [units(name), vec![u16::MAX]].concat())
        })
    }),
    canonicalizer("sorts-array-indices-first", COMPARING, |input| {
        // The order in which a JavaScript object lists its keys.
        sorting(input, |members, _| {
            sort_by(members, |name| {
                let index = name
                    .parse::<u32>()
                    .ok()
                    .filter(|index| index.to_string() == name);
                index.unwrap_or(u32::MAX)
            })
        })
    }),
    canonicalizer("compares-names-up-to-nul", COMPARING, |input| {
        sorting(input, |members, _| {
            members.sort_by_cached_key(|member| member.name.content.split('\0').next().map(units));
        })
    }),
    canonicalizer("compares-first-32-units-only", COMPARING, |input| {
        sorting(input, |members, _| {
            members.sort_by_cached_key(|member| {
                member
                    .name
                    .content
                    .encode_utf16()
                    .take(32)
                    .collect::<Vec<_>>()
            });
        })
    }),
    canonicalizer("sorts-in-runs-of-256", COMPARING, |input| {
        sorting(input, |members, _| members.chunks_mut(256).for_each(sort))
    }),
    canonicalizer("sorts-top-level-only", DEPTH, |input| {
        sorting(input, |members, place| sort_if(place.depth == 0, members))
    }),
    canonicalizer("sorts-16-levels-only", DEPTH, |input| {
        sorting(input, |members, place| sort_if(place.depth < 16, members))
    }),
    canonicalizer("skips-objects-in-arrays", DEPTH, |input| {
        sorting(input, |members, place| sort_if(place.arrays == 0, members))
    }),
    canonicalizer("skips-objects-in-nested-arrays", DEPTH, |input| {
        sorting(input, |members, place| sort_if(place.arrays < 2, members))
    }),
    canonicalizer("sorts-arrays-of-strings", DEPTH, |input| {
        editing(input, |value| {
            if let Value::Array(items) = value
                && items.iter().all(|item| matches!(item, Value::String(_)))
            {
                items.sort_by_cached_key(writer::write);
            }
        })
    }),
];

fn sorting(input: &[u8], sort: fn(&mut [Member], Place)) -> Outcome {
    Recipe { sort, ..CORRECT }.run(input)
}

/// Ties keep the correct order, so that the key is the only mistake.
fn sort_by<K: Ord>(members: &mut [Member], key: fn(&str) -> K) {
    sort(members);
    members.sort_by_cached_key(|member| key(&member.name.content));
}

fn sort_if(is_reached: bool, members: &mut [Member]) {
    if is_reached {
        sort(members);
    }
}

fn units(name: &str) -> Vec<u16> {
    name.encode_utf16().collect()
}
