//! The tutorial, followed as a reader would, with each output compared.

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use crate::support::*;

#[test]
#[ignore = "needs Python"]
fn each_step_of_the_tutorial_prints_what_the_page_shows() {
    let page = std::fs::read_to_string(repository().join("docs/tutorial.md")).unwrap();
    let (mut project, mut commands) = (Project::empty(), 0);
    project.put_plumbline_on_path();
    for pair in Parser::new(&page).collect::<Vec<_>>().windows(2) {
        let [
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))),
            Event::Text(code),
        ] = pair
        else {
            continue;
        };
        let attribute = |name: &str| info.split(' ').find_map(|word| word.strip_prefix(name));
        match (attribute("file="), attribute("before=")) {
            (Some(file), Some(place)) => project.replace(file, place, &format!("{code}{place}")),
            (Some(file), None) => project.write(file, code.as_bytes()),
            (None, _) => {
                for step in format!("\n{code}").split("\n$ ").skip(1) {
                    let (command, shown) = step.split_once('\n').unwrap();
                    let exit = command
                        .split_once("# exits with ")
                        .map_or(0, |(_, code)| code.parse().unwrap());
                    let ran = Ran::of(
                        &mut project.command("sh", &["-c", &format!("exec 2>&1; {command}")]),
                    )
                    .exits(exit);
                    assert_eq!(ran.stdout.trim_end(), shown.trim_end(), "{command}");
                    commands += 1;
                }
            }
        }
    }
    assert!(commands > 10, "only {commands} commands were found");
}
