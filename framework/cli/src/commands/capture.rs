//! `plumbline capture`.

use std::collections::{BTreeSet, VecDeque};
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use plumbline::Error;
use plumbline::io::{Output, redact};
use plumbline::report::{Exchange, UNSURE, paint};
use plumbline::suite::{Limits, Server};
use plumbline::text::{count, line, sha256};
use plumbline_http::{Courier, Request};
use url::Url;

use crate::arguments;
use crate::sources::{self, Captured, Format, MANIFEST, Manifest, Missed};

const LIMITS: Limits = Limits::new(Duration::from_secs(20), 4_000_000);

pub fn capture(arguments: &arguments::Capture) -> Result<ExitCode> {
    let out = &arguments.out;
    plumbline_http::Url::base(&arguments.url)?;
    let index = Url::parse(&arguments.url)
        .map_err(|fault| Error::new(format!("invalid URL: {fault}"), "correct it"))?;
    if out.read_dir().is_ok_and(|mut files| files.next().is_some()) {
        let message = "a capture needs a folder of its own";
        let help = "name a new or empty one";
        return Err(Error::new(message, help).at(out.display()).into());
    }
    let manifest_file = Output::new(&out.join(MANIFEST))?;
    let pace = Duration::from_millis(arguments.pace.into());
    let mut courier = Courier::new(arguments.max_requests, pace);
    let mut manifest = Manifest::new();
    let mut pages = VecDeque::from([index.clone()]);
    while let Some(page) = pages.pop_front() {
        match fetch(&mut courier, &page) {
            Ok(exchange) => {
                if page == index {
                    pages.extend(linked_pages(&index, &exchange));
                }
                save(page, exchange, out, &mut manifest)?;
            }
            Err(reason) => {
                let url = String::from(page);
                say!(
                    "{} {}: {}",
                    paint(UNSURE, "missed"),
                    line(&url),
                    line(&reason)
                );
                manifest.missed.push(Missed { url, reason });
            }
        }
    }
    Output::new(&out.join(".gitattributes"))?.write_verbatim(b"* -text\n")?;
    manifest_file.write_json(&manifest)?;

    let saved = count(manifest.documents.len(), "page");
    let missed = manifest.missed.len();
    let requests = count(courier.spent() as usize, "request");
    say!("saved {saved} and missed {missed}, in {requests}");
    Ok(super::exit_code_of_gathering(missed == 0))
}

fn format_of(exchange: &Exchange) -> Format {
    match exchange.response_headers.get("content-type") {
        Some(kind) if kind.contains("html") => Format::Html,
        _ => Format::Markdown,
    }
}

/// The other pages of its own site that the index links to, each once.
fn linked_pages(index: &Url, exchange: &Exchange) -> Vec<Url> {
    let mut seen = BTreeSet::from([index.clone()]);
    sources::links(&exchange.response, format_of(exchange))
        .iter()
        .filter_map(|link| index.join(link.split('#').next()?).ok())
        .filter(|link| link.origin() == index.origin() && link.username().is_empty())
        .filter(|link| seen.insert(link.clone()))
        .collect()
}

fn save(page: Url, exchange: Exchange, out: &Path, manifest: &mut Manifest) -> Result<()> {
    let stem = sources::id_of(page.path());
    let mut id = stem.clone();
    let mut ordinal = 1;
    while manifest.documents.iter().any(|other| other.id == id) {
        ordinal += 1;
        id = format!("{stem}-{ordinal}");
    }
    let format = format_of(&exchange);
    let file = match format {
        Format::Html => format!("{id}.html"),
        Format::Markdown => format!("{id}.md"),
    };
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
        sha256: sha256(bytes),
    });
    Ok(())
}

fn fetch(courier: &mut Courier, page: &Url) -> Result<Exchange, String> {
    let accepted = "text/markdown, text/html, text/plain";
    let request = Request::new("GET", page.as_str()).header("accept", accepted);
    let (mut attempts, ran_out) = courier.fetch(&Server::default(), &request, LIMITS, None);
    let exchange = match attempts.pop() {
        Some(exchange) if !ran_out => exchange,
        _ => return Err("the budget of requests is used up".to_owned()),
    };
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
