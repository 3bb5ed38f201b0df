//! The check `pagination`.

use plumbline::Error;
use plumbline::suite::Stop;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{fail, parameters};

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
        Self {
            limit_arg: "limit".into(),
            offset_arg: "offset".into(),
            rows: "/data".into(),
            total: "/pagination/total".into(),
            limit: Some("/pagination/limit".into()),
            offset: Some("/pagination/offset".into()),
            has_more: Some("/pagination/hasMore".into()),
        }
    }
}

impl Paging {
    pub fn validate(&self) -> Result<(), Error> {
        let optional = [&self.limit, &self.offset, &self.has_more];
        let mut pointers = optional
            .into_iter()
            .flatten()
            .chain([&self.rows, &self.total]);
        pointers.try_for_each(|pointer| select::check(pointer))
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
        let paging: Paging = parameters(claim)?;
        let mut args = claim.args.clone();
        args.insert(paging.limit_arg, json!(limit));
        args.insert(paging.offset_arg, json!(offset));
        let mut read = claim.read();
        read.args = &args;
        let page = inquiry.read(read)?.value;
        let lacks = |pointer: &str| {
            Stop::unverifiable(format!("the reply is not a page: it has no `{pointer}`"))
        };
        let rows = page.pointer(&paging.rows).and_then(Value::as_array);
        let rows = rows.ok_or_else(|| lacks(&paging.rows))?.clone();
        let total = page.pointer(&paging.total).and_then(Value::as_u64);
        let total = total.ok_or_else(|| lacks(&paging.total))?;
        let count = rows.len() as u64;
        let echoes = [
            (paging.limit, json!(limit)),
            (paging.offset, json!(offset)),
            (paging.has_more, json!(offset + count < total)),
        ];
        let wrong_echo = echoes.into_iter().find_map(|(pointer, due)| {
            let pointer = pointer?;
            (page.pointer(&pointer) != Some(&due)).then(|| format!("`{pointer}` is not {due}"))
        });
        let too_long = (count > limit).then(|| "it has more rows than the limit".to_owned());
        let located = |fault| format!("on the page at limit {limit} and offset {offset}, {fault}");
        let fault = wrong_echo.or(too_long).map(located);
        Ok(Self { rows, total, fault })
    }
}

pub(super) fn pagination(inquiry: &mut Inquiry<'_, '_>) -> Result<String, Stop> {
    let first = Page::read(inquiry, 1, 0)?;
    let second = Page::read(inquiry, 1, 1)?;
    let total = first.total;
    let check = |page: &Page| {
        if page.total != total {
            return Err(Stop::unverifiable("the list changed while it was read"));
        }
        match &page.fault {
            Some(fault) => Err(fail(fault)),
            None => Ok(()),
        }
    };
    check(&second)?;
    check(&first)?;
    if first.rows.is_empty() {
        return Err(Stop::unverifiable("the list is empty"));
    }
    let both = Page::read(inquiry, 2, 0)?;
    check(&both)?;
    if [first.rows, second.rows].concat() != both.rows {
        return Err(fail("two pages of one row do not make the page of two"));
    }
    Ok(format!(
        "two pages of one row make the page of two, in a list of {total}"
    ))
}
