//! Whether two JSON values are alike, by the rules that a suite gives as data.

use std::collections::{HashMap, VecDeque};

use crate::base::escape::shorten;
use crate::base::exact::{Json, Spelling, pointer_of};
use crate::model::{Allowance, Likeness};

const VALUE_SHOWN: usize = 120;

/// A place in the expected value, with the rules.
struct Walk<'a> {
    rules: &'a Likeness,
    path: Vec<String>,
}

/// Where the two first differ, and how.
pub(super) fn first_unlike(rules: &Likeness, expected: &Json, observed: &Json) -> Option<String> {
    let path = Vec::new();
    Walk { rules, path }.unlike(Some(expected), Some(observed))
}

/// A value with each free order made one, so that a baseline's pin does not depend on it.
pub(super) fn in_order(rules: &Likeness, value: &Json) -> String {
    let path = Vec::new();
    Walk { rules, path }.in_order(value)
}

fn shown(value: Option<&Json>) -> String {
    value.map_or("nothing".to_owned(), |value| {
        shorten(&value.to_string(), VALUE_SHOWN)
    })
}

impl Walk<'_> {
    fn inside<T>(&mut self, key: &impl ToString, look: impl FnOnce(&mut Self) -> T) -> T {
        self.path.push(key.to_string());
        let seen = look(self);
        self.path.pop();
        seen
    }

    fn here(&self, fault: &str) -> Option<String> {
        Some(match pointer_of(&self.path).as_str() {
            "" => format!("at the top: {fault}"),
            pointer => format!("at `{pointer}`: {fault}"),
        })
    }

    fn unlike(&mut self, expected: Option<&Json>, observed: Option<&Json>) -> Option<String> {
        if let Some((due, found)) = expected.zip(observed) {
            if due == found {
                return None;
            }
            let allowed = self.rules.at(&self.path);
            if let Some((due, found)) = due.items().zip(found.items()) {
                if allowed.any_order == Some(true) {
                    return self.in_any_order(due, found);
                }
                let unlike =
                    |at: usize| self.inside(&at, |walk| walk.unlike(due.get(at), found.get(at)));
                return (0..due.len().max(found.len())).find_map(unlike);
            } else if due.is_object() && found.is_object() {
                return self.in_members(due, found, allowed.only_expected == Some(true));
            } else if are_alike(due, found, &allowed) {
                return None;
            }
        }
        self.here(&format!(
            "expected {}, got {}",
            shown(expected),
            shown(observed)
        ))
    }

    /// A name that is repeated must be repeated on both sides.
    fn in_members(&mut self, due: &Json, found: &Json, may_have_more: bool) -> Option<String> {
        let mut by_name: HashMap<_, [Vec<&Json>; 2]> = HashMap::new();
        for (side, object) in [due, found].into_iter().enumerate() {
            for (name, value) in object.members() {
                by_name.entry(name.string()).or_default()[side].push(value);
            }
        }
        let others = found.members().filter(|_| !may_have_more);
        due.members().chain(others).find_map(|(name, _)| {
            let [due, found] = by_name.remove(&name.string())?;
            let unlike = |at: usize| {
                self.inside(&name.plain(), |walk| {
                    walk.unlike(due.get(at).copied(), found.get(at).copied())
                })
            };
            (0..due.len().max(found.len())).find_map(unlike)
        })
    }

    /// An item may be like several, so this seeks a pairing of all, and not the first that fits.
    fn in_any_order(&mut self, due: &[Json], found: &[Json]) -> Option<String> {
        let mut twins: HashMap<_, Vec<usize>> = HashMap::new();
        for (at, item) in found.iter().enumerate() {
            twins
                .entry(self.inside(&at, |walk| walk.in_order(item)))
                .or_default()
                .push(at);
        }
        // For each item that was found, the expected one that it is paired with.
        let mut partners = vec![None; found.len()];
        let mut single = Vec::new();
        for (at, item) in due.iter().enumerate() {
            let spelled = self.inside(&at, |walk| walk.in_order(item));
            let twin = twins.get_mut(&spelled).and_then(Vec::pop);
            match twin.filter(|twin| self.fits(at, item, &found[*twin])) {
                Some(twin) => partners[twin] = Some(at),
                None => single.push(at),
            }
        }
        for at in single {
            if !self.pair(at, due, found, &mut partners) {
                let fault = format!("expected {}, which is missing", shown(due.get(at)));
                return self.inside(&at, |walk| walk.here(&fault));
            }
        }
        let spare = partners.iter().position(Option::is_none)?;
        let fault = format!("got {}, which is one too many", shown(found.get(spare)));
        self.inside(&spare, |walk| walk.here(&fault))
    }

    fn fits(&mut self, at: usize, due: &Json, found: &Json) -> bool {
        self.inside(&at, |walk| walk.unlike(Some(due), Some(found)))
            .is_none()
    }

    /// Finds a partner for one expected item, moving others to new partners if it must.
    fn pair(
        &mut self,
        single: usize,
        due: &[Json],
        found: &[Json],
        partners: &mut [Option<usize>],
    ) -> bool {
        // For each item that was reached: who wants it, and what they would give up for it.
        let mut wanted: HashMap<usize, (usize, Option<usize>)> = HashMap::new();
        let mut seekers = VecDeque::from([(single, None)]);
        while let Some((seeker, held)) = seekers.pop_front() {
            let (free, taken): (Vec<_>, Vec<_>) =
                (0..found.len()).partition(|at| partners[*at].is_none());
            for at in free.into_iter().chain(taken) {
                if wanted.contains_key(&at) || !self.fits(seeker, &due[seeker], &found[at]) {
                    continue;
                }
                wanted.insert(at, (seeker, held));
                if let Some(holder) = partners[at] {
                    seekers.push_back((holder, Some(at)));
                    continue;
                }
                let mut freed = Some(at);
                while let Some(at) = freed {
                    let (seeker, held) = wanted[&at];
                    partners[at] = Some(seeker);
                    freed = held;
                }
                return true;
            }
        }
        false
    }

    fn in_order(&mut self, value: &Json) -> String {
        let mut parts = Vec::new();
        if let Some(items) = value.items() {
            for (at, item) in items.iter().enumerate() {
                parts.push(self.inside(&at, |walk| walk.in_order(item)));
            }
            if self.rules.at(&self.path).any_order == Some(true) {
                parts.sort_unstable();
            }
            return format!("[{}]", parts.join(","));
        } else if !value.is_object() {
            return value.spelled(Spelling::Sorted);
        }
        for (name, member) in value.members() {
            parts.push(format!(
                "{name}:{}",
                self.inside(&name.plain(), |walk| walk.in_order(member))
            ));
        }
        parts.sort_unstable();
        format!("{{{}}}", parts.join(","))
    }
}

/// For values that hold no others.
fn are_alike(due: &Json, found: &Json, allowed: &Allowance) -> bool {
    let number = |json: &Json| json.as_str().parse::<f64>().ok();
    let Some((wanted, got)) = number(due).zip(number(found)) else {
        return due.is_same(found);
    };
    let is_integer = |json: &Json| !json.as_str().contains(['.', 'e', 'E']);
    if allowed.strict == Some(true) {
        if is_integer(due) != is_integer(found) {
            return false;
        } else if is_integer(due) {
            return due.is_same(found);
        } else if wanted == 0.0 && got == 0.0 && wanted.is_sign_negative() != got.is_sign_negative()
        {
            return false;
        }
    }
    let of_share = allowed.relative.map(|share| share * wanted.abs());
    let margins = allowed
        .within
        .into_iter()
        .chain(of_share)
        .filter(|margin| *margin > 0.0);
    // Two numbers that overflow are not thereby alike.
    let mut distance = Some((wanted - got).abs()).filter(|distance| distance.is_finite());
    if allowed.doubles == Some(true) && distance == Some(0.0) {
        return true;
    } else if is_integer(due) && is_integer(found) {
        // Doubles cannot tell large integers apart.
        let exact = |json: &Json| json.as_str().parse::<i128>().ok();
        let exact = exact(due)
            .zip(exact(found))
            .map(|(due, found)| due.abs_diff(found) as f64);
        distance = exact.or(distance.map(|distance| distance.max(wanted.abs() * f64::EPSILON)));
    }
    let margin = margins.reduce(f64::max);
    due.is_same(found)
        || margin
            .zip(distance)
            .is_some_and(|(margin, distance)| distance <= margin)
}
