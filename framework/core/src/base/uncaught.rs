//! Tells from stderr that a program ended with an exception which it did not catch.

use std::sync::LazyLock;

use regex_lite::Regex;

/// For each runtime, the code that it then exits with, and how it names the exception.
const RUNTIMES: [(i32, &str); 7] = [
    // Python. Of a chain of exceptions, the last ended the program.
    (
        1,
        r#"(?ms)\A.*^ *File ".*?\n(?<line>(?<type>[A-Za-z_][\w.<>]*)(: .*)?)$"#,
    ),
    (
        1,
        r"(?m)^\S*python\S*: (?<line>(?<type>No module named) .*)",
    ),
    // Node
    (
        1,
        r"(?ms)\^\n+(?<line>(?<type>[\w.]*)[^\n]*).*^Node\.js v\d",
    ),
    // The JVM
    (
        1,
        r#"(?m)^Exception in thread ".*" (?<line>(?<type>[\w.$]+).*)"#,
    ),
    // Ruby
    (
        1,
        r"(?m)^\S+:\d+:in .*?': (?<line>.* \((?<type>[A-Z][\w:]*)\))$",
    ),
    // Go
    (2, r"(?ms)^(?<line>(?<type>panic): [^\n]*).*^goroutine \d"),
    // PHP
    (255, r"Fatal error: +Uncaught (?<line>(?<type>[\w\\]+).*)"),
];

/// What follows an exception in the reason of a crash. It is advice, so no baseline pins it.
pub(crate) const ADVICE: &str = "; if that is how it refuses input";

/// With these begin the reports that a long list of frames follows.
pub(crate) const HEADINGS: [&str; 4] = [
    " panicked at ",
    "Exception in thread ",
    "\npanic: ",
    "Sanitizer: ",
];

/// What a program that ended with this exit code, or by a signal, said of its death.
pub(crate) fn last_words(exit: Option<i32>, stderr: &str) -> Option<String> {
    static FATAL: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"has overflowed its stack|Assertion .* failed|\w+Sanitizer: [\w-]+";
        Regex::new(pattern).expect("it is valid")
    });
    if let Some(exception) = exit.and_then(|exit| Uncaught::find(exit, stderr)) {
        return Some(exception.line.trim().to_owned());
    }
    if let Some((_, report)) = stderr.rsplit_once(HEADINGS[0]) {
        let (place, rest) = report.split_once('\n').unwrap_or((report, ""));
        let message = rest.split("\nnote: ").next().unwrap_or_default();
        let message = message
            .split("\nstack backtrace:")
            .next()
            .unwrap_or_default();
        let place = place.trim_end().trim_end_matches(':');
        return Some(format!("{} (at {place})", panicked(message)));
    }
    Some(FATAL.find(stderr)?.as_str().to_owned())
}

/// A Rust panic's message, on one line.
pub(crate) fn panicked(message: &str) -> String {
    let words: Vec<_> = message.split_whitespace().collect();
    format!("panicked: {}", words.join(" "))
}

/// An exception that ended a program.
pub(crate) struct Uncaught<'a> {
    pub kind: &'a str,
    /// The line that has its message.
    pub line: &'a str,
}

impl<'a> Uncaught<'a> {
    pub fn find(exit: i32, stderr: &'a str) -> Option<Self> {
        static PATTERNS: LazyLock<[(i32, Regex); 7]> = LazyLock::new(|| {
            RUNTIMES.map(|(exit, pattern)| (exit, Regex::new(pattern).expect("it is valid")))
        });
        let mut patterns = PATTERNS.iter().filter(|(code, _)| *code == exit);
        let found = patterns.find_map(|(_, pattern)| pattern.captures(stderr))?;
        Some(Self {
            kind: found.name("type")?.as_str(),
            line: found.name("line")?.as_str().lines().next()?,
        })
    }

    /// Whether its type has this name, with or without its module.
    pub fn is_a(&self, name: &str) -> bool {
        self.kind == name || self.kind.rsplit(['.', ':', '\\']).next() == Some(name)
    }
}

#[cfg(test)]
mod tests {
    use super::Uncaught;

    #[test]
    fn each_runtime_names_its_exception() {
        let python = "Traceback (most recent call last):\n  File \"a.py\", line 1\n    f()\n\
                      KeyError: 1\n\nDuring handling:\n\n  File \"a.py\", line 3\n    g()\n\
                      json.decoder.JSONDecodeError: bad\nsecond: line";
        let node = "/a.js:1\nthrow e\n^\n\nTypeError [ERR_X]: no\n    at f\n\nNode.js v20.1.0";
        for (exit, stderr, kind) in [
            (1, python, "JSONDecodeError"),
            (
                1,
                "  File \"a.py\", line 1\n    x =\n       ^\nSyntaxError: invalid",
                "SyntaxError",
            ),
            (1, node, "TypeError"),
            (
                1,
                "Exception in thread \"main\" java.io.IOException: no",
                "IOException",
            ),
            (
                1,
                "a.rb:1:in 'f': no (JSON::ParserError)\n\tfrom a.rb:2",
                "ParserError",
            ),
            (2, "panic: no\n\ngoroutine 1 [running]:", "panic"),
            (
                255,
                "PHP Fatal error:  Uncaught JsonException: no in a.php:1",
                "JsonException",
            ),
        ] {
            assert!(Uncaught::find(exit, stderr).unwrap().is_a(kind), "{stderr}");
            assert!(Uncaught::find(3, stderr).is_none(), "{stderr}");
        }
        for refusal in [
            "",
            "ValueError: bad input",
            "a = ?\n    ^\nerror: a value is due",
        ] {
            assert!(Uncaught::find(1, refusal).is_none(), "{refusal}");
        }
    }
}
