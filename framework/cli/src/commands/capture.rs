//! `plumbline capture`.

use std::collections::BTreeSet;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use plumbline::Error;
use plumbline::report::{Exchange, Verdict};
use plumbline::tooling::escape::line;
use plumbline::tooling::{self, UNSURE, check_base, count, paint};
use plumbline_http::Request;
use plumbline_http::tooling::{Courier, Limits};
use url::Url;

use crate::arguments;
use crate::sources::{self, Captured, Format, MANIFEST, Manifest, Missed};

const LIMITS: Limits = Limits {
    timeout: Duration::from_secs(20),
    bytes: 4_000_000,
};

pub fn capture(arguments: &arguments::Capture) -> Result<ExitCode> {
    let arguments::Capture {
        url,
        out,
        max_requests,
        pace,
    } = arguments;
    check_base(url)?;
    let index = Url::parse(url)
        .map_err(|fault| Error::new(format!("invalid URL: {fault}"), "correct it"))?;
    tooling::check_writable(&out.join(MANIFEST))?;
    if out
        .read_dir()
        .is_ok_and(|mut entries| entries.next().is_some())
    {
        return Err(Error::new(
            "a capture needs a folder of its own",
            "name a new or empty one",
        )
        .at(out.display())
        .into());
    }
    let (mut courier, mut manifest) = (
        Courier::new(*max_requests, Duration::from_millis((*pace).into())),
        Manifest::new(),
    );
    let (mut pages, mut next, mut seen) = (vec![index.clone()], 0, BTreeSet::from([index.clone()]));
    while let Some(page) = pages.get(next).cloned() {
        next += 1;
        let exchange = match fetch(&mut courier, &page) {
            Ok(exchange) => exchange,
            Err(reason) => {
                say!(
                    "{} {}: {}",
                    paint(UNSURE, "missed"),
                    line(page.as_str()),
                    line(&reason)
                );
                manifest.missed.push(Missed {
                    url: page.into(),
                    reason,
                });
                continue;
            }
        };
        let is_html = exchange
            .response_headers
            .get("content-type")
            .is_some_and(|kind| kind.contains("html"));
        let (format, ending) = if is_html {
            (Format::Html, "html")
        } else {
            (Format::Markdown, "md")
        };
        if page == index {
            let links = sources::links(&exchange.response, format)
                .into_iter()
                .filter_map(|link| index.join(link.split('#').next()?).ok());
            pages.extend(links.filter(|link| {
                link.origin() == index.origin()
                    && link.username().is_empty()
                    && seen.insert(link.clone())
            }));
        }
        let stem = sources::id_of(page.path());
        let mut ids = (1..).map(|ordinal| {
            if ordinal == 1 {
                stem.clone()
            } else {
                format!("{stem}-{ordinal}")
            }
        });
        let id = ids
            .find(|id| !manifest.documents.iter().any(|document| document.id == *id))
            .unwrap_or_default();
        let (file, bytes) = (format!("{id}.{ending}"), exchange.response.as_bytes());
        tooling::write(&out.join(&file), bytes)?;
        manifest.documents.push(Captured {
            id,
            url: page.into(),
            measured_at: exchange.time,
            format,
            file,
            bytes: bytes.len(),
            sha256: tooling::sha256(bytes),
        });
    }
    tooling::write(&out.join(".gitattributes"), b"* -text\n")?;
    tooling::write(&out.join(MANIFEST), tooling::pretty(&manifest).as_bytes())?;
    say!(
        "saved {} and missed {}, in {}",
        count(manifest.documents.len(), "page"),
        manifest.missed.len(),
        count(courier.spent() as usize, "request")
    );
    Ok(ExitCode::from(
        if manifest.missed.is_empty() {
            Verdict::Pass
        } else {
            Verdict::Incomplete
        }
        .exit_code(),
    ))
}

fn fetch(courier: &mut Courier, page: &Url) -> Result<Exchange, String> {
    let (mut attempts, ran_out) = courier.fetch(
        &Request::new("GET", page.as_str())
            .header("accept", "text/markdown, text/html, text/plain"),
        LIMITS,
        None,
    );
    let exchange = attempts
        .pop()
        .filter(|_| !ran_out)
        .ok_or("the budget of requests is used up")?;
    match (&exchange.error, exchange.status.unwrap_or_default()) {
        (Some(error), _) => Err(error.clone()),
        (None, 200) if exchange.not_utf8 => {
            Err("the page is not UTF-8, nor in a charset that it declares".to_owned())
        }
        (None, 200) => Ok(exchange),
        (None, status @ 300..400) => Err(format!(
            "the status is {status}, a redirect, which is never followed"
        )),
        (None, status) => Err(format!("the status is {status}")),
    }
}
