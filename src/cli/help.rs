//! The layout of `--help`: commands under headings, and each command's own formats.

use clap::{Arg, Command, CommandFactory};

use super::args::Cli;
use super::show::Format;
use super::{assert, compare, score};

/// The everyday commands come first.
const GROUPS: [(&str, &[&str]); 5] = [
    ("Gate a site", &["init", "check", "accept", "explain"]),
    (
        "Record and compare",
        &[
            "record", "score", "read", "diff", "try", "history", "assert",
        ],
    ),
    ("Serve", &["mcp", "api", "serve"]),
    (
        "Work on cassettes",
        &["inspect", "verify", "import", "export", "judge", "verdict"],
    ),
    ("Set up an editor or a shell", &["schema", "completions"]),
];

pub(super) fn command() -> Command {
    let mut command = Cli::command();

    let formats: [(&str, &[Format]); 8] = [
        ("check", &assert::FORMATS),
        ("assert", &assert::FORMATS),
        ("diff", &compare::DIFF_FORMATS),
        ("try", &compare::DIFF_FORMATS),
        ("history", &compare::HISTORY_FORMATS),
        ("record", &score::FORMATS),
        ("score", &score::FORMATS),
        ("explain", &[]),
    ];
    for (name, extra) in formats {
        let describe = |flag: Arg| flag.help(Format::names(extra)).hide_possible_values(true);
        command = command.mut_subcommand(name, |own| own.mut_arg("format", describe));
    }
    let template = format!(
        "{{about-with-newline}}\n{{usage-heading}} {{usage}}\n{}\nOptions:\n{{options}}{{after-help}}",
        listing(&command)
    );
    command.help_template(template)
}

fn listing(command: &Command) -> String {
    let mut text = String::new();
    for (heading, names) in GROUPS {
        text += &format!("\n{heading}:\n");
        for own in names
            .iter()
            .filter_map(|name| command.find_subcommand(name))
        {
            let about = own.get_about().map(ToString::to_string).unwrap_or_default();
            text += &format!("  {:<13}{about}\n", own.get_name());
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_is_listed_once() {
        let help = command().render_help().to_string();
        for own in Cli::command().get_subcommands() {
            assert_eq!(
                help.matches(&format!("\n  {} ", own.get_name())).count(),
                1,
                "{}",
                own.get_name()
            );
        }
    }

    #[test]
    fn everyday_flags_come_first_and_a_format_lists_its_own() {
        let help = |name: &str| {
            command()
                .find_subcommand_mut(name)
                .unwrap()
                .render_help()
                .to_string()
        };
        let check = help("check");
        let places = [
            "--base ",
            "--start ",
            "--format ",
            "--pages ",
            "--cart ",
            "--proxy ",
        ]
        .map(|flag| check.find(&format!("  {flag}")).unwrap());
        assert!(places.is_sorted(), "{check}");
        assert!(
            check.contains("junit") && !check.contains("jsonl"),
            "{check}"
        );
        assert_eq!(help("score").matches("jsonl").count(), 1);
        assert!(help("score").contains("sarif") && !help("score").contains("junit"));
    }
}
