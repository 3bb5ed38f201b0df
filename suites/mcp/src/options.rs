//! What the user tells the suite.

use plumbline::Error;
use plumbline::suite::{
    Dialogue, LoadedSuite, Options, StdioProgram, Stop, Subject, SuiteOption, Target,
};
use plumbline_mcp_protocol::{Place, Revision};
use serde_json::Value;

use crate::header::{Headers, header};

pub(crate) const OPTIONS: [SuiteOption; 8] = [
    SuiteOption::new(
        "stdio",
        "CMD",
        "A server to start, with a minimal environment, and speak to over stdio",
    ),
    SuiteOption::new(
        "config",
        "FILE",
        "Take the server from this configuration file of an MCP host",
    ),
    SuiteOption::new(
        "server",
        "NAME",
        "Which of that file's servers, if it has several",
    ),
    SuiteOption::new(
        "revision",
        "REV",
        "Test only this revision [default: each that the server speaks]",
    ),
    SuiteOption::new(
        "header",
        "'NAME: VALUE'",
        "Send this header with each request; it is redacted (repeatable)",
    )
    .lines()
    .secret(),
    SuiteOption::new(
        "allow-tool",
        "NAME[=JSON]",
        "Let this tool be called with these arguments; it must then work (repeatable)",
    )
    .list(),
    SuiteOption::new(
        "failing-tool",
        "NAME[=JSON]",
        "The same, for a call that is meant to fail (repeatable)",
    )
    .list(),
    SuiteOption::switch(
        "oauth",
        "Hold the server to the spec's authorization, even if it shows no sign of it",
    ),
];

pub(crate) const ALLOW: &str = "allow-tool";
pub(crate) const FAILING: &str = "failing-tool";
pub(crate) const TOOL_OPTIONS: [&str; 2] = [ALLOW, FAILING];

/// A tool that may be called, and any arguments that the user gave for it.
pub(crate) type Allowed = (String, Option<Value>);

pub(crate) fn prepare(suite: &mut LoadedSuite, options: &Options) -> Result<Option<Target>, Error> {
    let given = |name: &str| options.get(name).map(String::as_str);
    let headers = given("header").map(headers_in).transpose()?;
    given("revision").map(revision_named).transpose()?;
    for option in TOOL_OPTIONS {
        given(option)
            .map(|tools| allowed_in(tools).map_err(|fault| fault.at(format!("--{option}"))))
            .transpose()?;
    }
    match (given("stdio"), given("config"), given("server")) {
        (Some(_), Some(_), _) => Err(Error::new(
            "--stdio and --config each name a server",
            "keep one of the two",
        )),
        (_, None, Some(_)) => Err(Error::new(
            "--server names an entry of a file",
            "name the file with --config",
        )),
        (Some(_), ..) if headers.is_some() => Err(Error::new(
            "stdio has no headers",
            "leave out --header; to set a variable, begin the command with `env`",
        )),
        (Some(line), ..) => {
            let program = StdioProgram::new(line);
            let name = Dialogue::check(&program).map_err(|fault| fault.at("--stdio"))?;
            let target = Target::stdio(name, program, vec!["stdio".to_owned()]);
            Ok(Some(target.chosen_by("stdio")))
        }
        (_, Some(file), name) => {
            let (target, headers) = crate::config::server(file, name)?;
            suite.attach(headers);
            Ok(Some(target.chosen_by("config")))
        }
        _ => Ok(None),
    }
}

fn revision_named(name: &str) -> Result<Revision, Error> {
    Revision::named(name).ok_or_else(|| {
        Error::unknown("revision", name, Revision::ALL.map(Revision::name)).at("--revision")
    })
}

fn headers_in(lines: &str) -> Result<Headers, Error> {
    let lines = lines.lines().filter(|line| !line.trim().is_empty());
    let pairs = lines.map(|line| line.split_once(':').unwrap_or(("", line)));
    pairs
        .map(|(name, value)| header(name, value).map_err(|fault| fault.at("--header")))
        .collect()
}

/// Commas part the tools, but not those inside their JSON.
fn allowed_in(mut rest: &str) -> Result<Vec<Allowed>, Error> {
    let mut allowed = Vec::new();
    while !rest.is_empty() {
        let (name, after) = rest.split_at(rest.find([',', '=']).unwrap_or(rest.len()));
        let (mut arguments, name) = (None, name.trim());
        rest = after;
        if let Some(json) = after.strip_prefix('=') {
            let mut values = serde_json::Deserializer::from_str(json).into_iter::<Value>();
            arguments = values.next().and_then(Result::ok).filter(Value::is_object);
            rest = json[values.byte_offset()..].trim_start();
            if arguments.is_none() || !(rest.is_empty() || rest.starts_with(',')) {
                let help = format!("quote them, as in --allow-tool '{name}={{\"a\":1}}'");
                return Err(Error::new(
                    format!("the arguments of `{name}` are not one JSON object"),
                    help,
                ));
            }
        }
        rest = rest.strip_prefix(',').unwrap_or(rest);
        allowed.extend((!name.is_empty()).then(|| (name.to_owned(), arguments)));
    }
    Ok(allowed)
}

pub(crate) fn pinned(subject: &Subject<'_>) -> Result<Option<Revision>, Stop> {
    Ok(subject.option("revision").map(revision_named).transpose()?)
}

/// The tools that one of [`TOOL_OPTIONS`] names.
pub(crate) fn allowed(subject: &Subject<'_>, option: &str) -> Result<Vec<Allowed>, Stop> {
    Ok(allowed_in(subject.option(option).unwrap_or_default())?)
}

pub(crate) fn names_a_tool(subject: &Subject<'_>) -> bool {
    TOOL_OPTIONS
        .iter()
        .any(|option| subject.option(option).is_some())
}

/// The user's headers that prove who the client is.
pub(crate) fn credentials(place: &Place) -> Headers {
    let mut headers = place.headers().clone();
    headers.retain(|name, _| {
        ["auth", "key", "token", "secret"]
            .iter()
            .any(|word| name.contains(word))
    });
    headers
}

/// The server for this case, with the user's headers.
pub(crate) fn place(subject: &mut Subject<'_>) -> Result<Place, Stop> {
    let mut place = Place::of(subject, subject.case().declared().clone())?;
    place.add_headers(
        subject
            .suite()
            .attachment::<Headers>()
            .cloned()
            .unwrap_or_default(),
    );
    place.add_headers(headers_in(subject.option("header").unwrap_or_default())?);
    Ok(place)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn a_comma_inside_arguments_parts_no_tools() {
        let allowed = super::allowed_in(r#"a, b={"x":"1,c=","y":[1,2]} ,d,"#).unwrap();
        assert_eq!(
            allowed,
            [
                ("a".into(), None),
                ("b".into(), Some(json!({"x": "1,c=", "y": [1, 2]}))),
                ("d".into(), None)
            ]
        );
        for text in ["a=", "a=[]", "a={x:1}", "a={}b"] {
            assert!(super::allowed_in(text).is_err(), "{text}");
        }
    }
}
