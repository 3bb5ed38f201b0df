//! The check `pagination`.

use plumbline::Error;
use plumbline::suite::Stop;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{fail, parameters};
use crate::catalogue::Read;
use crate::inquiry::Inquiry;
use crate::select;

/// Where a page keeps its parts. A part that is null is not checked.
#[derive(Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct Paging {
    limit_arg: String,
    offset_arg: String,
    rows: String,
    total: String,
    limit: Option<String>,
    offset: Option<String>,
    has_more: Option<String>,
}

impl Default for Paging {
    fn default() -> Self {
        let part = |name: &str| format!("/pagination/{name}");
        let [limit, offset, has_more] = ["limit", "offset", "hasMore"].map(|name| Some(part(name)));
        Self {
            limit_arg: "limit".into(),
            offset_arg: "offset".into(),
            rows: "/data".into(),
            total: part("total"),
            limit,
            offset,
            has_more,
        }
    }
}

impl Paging {
    pub fn validate(&self) -> Result<(), Error> {
        [&self.limit, &self.offset, &self.has_more]
            .into_iter()
            .flatten()
            .chain([&self.rows, &self.total])
            .try_for_each(|pointer| select::check(pointer))
    }
}

/// One page of a list that is read by limit and offset.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Page {
    /// Its rows.
    pub rows: Vec<Value>,
    /// How many rows the list says it has.
    pub total: u64,
    /// How the page contradicts the request or itself.
    pub fault: Option<String>,
}

impl Page {
    /// Reads a page of the claim's own list, laid out as its `with` says.
    pub fn read(inquiry: &mut Inquiry<'_, '_>, limit: u64, offset: u64) -> Result<Self, Stop> {
        let claim = inquiry.claim();
        let (paging, mut args): (Paging, _) = (parameters(claim)?, claim.args.clone());
        args.extend([
            (paging.limit_arg, json!(limit)),
            (paging.offset_arg, json!(offset)),
        ]);
        let page = inquiry
            .read(Read {
                args: &args,
                ..claim.read()
            })?
            .value;
        let lacks = |pointer: &str| {
            Stop::unverifiable(format!("the reply is not a page: it has no `{pointer}`"))
        };
        let rows = page
            .pointer(&paging.rows)
            .and_then(Value::as_array)
            .ok_or_else(|| lacks(&paging.rows))?
            .clone();
        let total = page
            .pointer(&paging.total)
            .and_then(Value::as_u64)
            .ok_or_else(|| lacks(&paging.total))?;
        let echoes = [
            (paging.limit, json!(limit)),
            (paging.offset, json!(offset)),
            (paging.has_more, json!(offset + (rows.len() as u64) < total)),
        ];
        let wrong = echoes.into_iter().find_map(|(pointer, due)| {
            pointer
                .filter(|pointer| page.pointer(pointer) != Some(&due))
                .map(|pointer| format!("`{pointer}` is not {due}"))
        });
        let fault = wrong.or_else(|| {
            (rows.len() as u64 > limit).then(|| "it has more rows than the limit".to_owned())
        });
        Ok(Self {
            rows,
            total,
            fault: fault
                .map(|fault| format!("on the page at limit {limit} and offset {offset}, {fault}")),
        })
    }
}

pub(super) fn pagination(inquiry: &mut Inquiry<'_, '_>) -> Result<String, Stop> {
    let (first, second) = (Page::read(inquiry, 1, 0)?, Page::read(inquiry, 1, 1)?);
    let steady = |page: &Page| match (&page.fault, page.total == first.total) {
        (_, false) => Err(Stop::unverifiable("the list changed while it was read")),
        (fault, true) => fault.as_ref().map_or(Ok(()), |fault| Err(fail(fault))),
    };
    steady(&second).and_then(|()| steady(&first))?;
    if first.rows.is_empty() {
        return Err(Stop::unverifiable("the list is empty"));
    }
    let both = Page::read(inquiry, 2, 0)?;
    steady(&both)?;
    match [&first.rows[..], &second.rows].concat() == both.rows {
        true => Ok(format!(
            "two pages of one row make the page of two, in a list of {}",
            both.total
        )),
        false => Err(fail("two pages of one row do not make the page of two")),
    }
}
