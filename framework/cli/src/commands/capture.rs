//! `plumbline capture`.

use std::collections::BTreeSet;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use plumbline::Error;
use plumbline::io::{Output, redact};
use plumbline::report::{Exchange, UNSURE, Verdict, paint};
use plumbline::suite::{Limits, Server};
use plumbline::text::{count, line};
use plumbline_http::{Courier, Request};
use url::Url;

use crate::arguments;
use crate::sources::{self, Captured, Format, MANIFEST, Manifest, Missed};

const LIMITS: Limits = Limits::new(Duration::from_secs(20), 4_000_000);

pub fn capture(arguments: &arguments::Capture) -> Result<ExitCode> {
    let arguments::Capture {
        url,
        out,
        max_requests,
        pace,
    } = arguments;
    plumbline_http::Url::base(url)?;
    let index = Url::parse(url)
        .map_err(|fault| Error::new(format!("invalid URL: {fault}"), "correct it"))?;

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
    let manifest_file = Output::new(&out.join(MANIFEST))?;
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
        let file = format!("{id}.{ending}");
        // The manifest pins what is saved, so secrets are taken out before it is hashed.
        let text = redact(&exchange.response);
        let bytes = text.as_bytes();
        Output::new(&out.join(&file))?.write_verbatim(bytes)?;
        manifest.documents.push(Captured {
            id,
            url: page.into(),
            measured_at: exchange.time,
            format,
            file,
            bytes: bytes.len(),
            sha256: plumbline::text::sha256(bytes),
        });
    }
    Output::new(&out.join(".gitattributes"))?.write_verbatim(b"* -text\n")?;
    manifest_file.write_json(&manifest)?;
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
        &Server::default(),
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
