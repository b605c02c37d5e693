//! The commands. Only this module prints.

mod apply;
mod args;
mod assert;
mod compare;
mod config;
mod explain;
mod files;
mod inspect;
mod io;
mod record;
mod score;
mod serve;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use self::args::{Cli, Command, Show};
use self::config::Config;
use crate::diff::Diff;
use crate::error::{Error, Result};
use crate::{Cassette, Report};

#[derive(Clone, Copy)]
enum Exit {
    Done = 0,
    Unmet = 1,
    Failed = 2,
}

impl Exit {
    fn report(error: &Error) -> Self {
        io::tell(format!("error: {error}"));
        Self::Failed
    }
}

/// Runs the command line. It is public only for the binary.
pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let needs_config = !matches!(
        cli.command,
        Command::Explain { .. } | Command::Schema { .. } | Command::Completions { .. }
    );
    let config = if needs_config {
        Config::load(cli.config.as_deref())
    } else {
        Ok(Config::default())
    };
    let exit = config.and_then(|config| run(&config, cli.command));
    ExitCode::from(exit.unwrap_or_else(|error| Exit::report(&error)) as u8)
}

fn run(config: &Config, command: Command) -> Result<Exit> {
    let open = |name: &std::path::Path| io::open(config, name);
    let print = |text: String| io::print(&text).map(drop);
    let done = match command {
        Command::Record {
            target,
            output,
            flags,
            show,
        } => return record::run(config, target, output, *flags, show),
        Command::Score {
            cassettes,
            via,
            show,
        } => {
            return score::run(config, &cassettes, via.or(config.via).is_some(), show);
        }
        Command::Diff { old, new, .. } if old == new && old.as_os_str() == "-" => Err(
            Error::invalid("standard input can be only one side; name a file for the other"),
        ),
        Command::Diff { old, new, verdict } => {
            return compare::diff(config, &open(&old)?, &open(&new)?, &verdict);
        }
        Command::Try {
            cassette,
            put,
            drop,
            header,
            output,
            verdict,
        } => {
            let original = open(&cassette)?;
            let edited = original.edited(compare::edits(&put, &drop, &header)?)?;
            output.iter().try_for_each(|path| edited.save(path))?;
            return compare::diff(config, &original, &edited, &verdict);
        }
        Command::History { cassettes, show } => return compare::history(config, &cassettes, show),
        Command::Assert {
            cassette,
            flags,
            update,
            show,
        } => {
            return assert::run(config, cassette, &flags, update, show);
        }
        Command::Verify { cassettes } => return files::verify(config, &cassettes),
        Command::Serve { cassette, port } => serve::replay(&open(&cassette)?, port),
        Command::Inspect {
            cassette,
            url: None,
        } => print(inspect::as_text(&inspect::list(&open(&cassette)?))),
        Command::Inspect {
            cassette,
            url: Some(url),
        } => print(inspect::as_text(&inspect::show(&open(&cassette)?, &url)?)),
        Command::Explain { check, format } => Show {
            format,
            verbose: false,
        }
        .allow(&[])
        .and_then(|()| print(explain::render(check.as_deref(), format)?)),
        Command::Verdict {
            cassette,
            verdict,
            persona,
            reason,
            model,
        } => {
            let path = config.cassette_path(&cassette);
            let mut judged = Cassette::open(&path)?;
            judged.set_verdict(persona, verdict, reason.as_deref(), model.as_deref())?;
            judged.save(&path).map(|()| {
                io::tell(format!(
                    "Stored the verdict {verdict} for the {persona} in {}",
                    path.display()
                ))
            })
        }
        Command::Import {
            file,
            output,
            url,
            redact,
        } => files::import(&file, &output, url, &redact),
        Command::Export { cassette, output } => files::export(&open(&cassette)?, &output),
        Command::Mcp(flags) => serve::mcp(config, flags),
        Command::Api {
            port,
            listen,
            token,
            flags,
        } => serve::api(config, (listen, port).into(), token, flags),
        Command::Schema { of } => {
            let generator = schemars::generate::SchemaSettings::draft2020_12()
                .for_serialize()
                .into_generator();
            print(io::json(
                &if of == "diff" {
                    generator.into_root_schema_for::<Diff>()
                } else {
                    generator.into_root_schema_for::<Report>()
                },
                true,
            ))
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "sitetape", &mut script);
            print(String::from_utf8_lossy(&script).into_owned())
        }
    };
    done.map(|()| Exit::Done)
}
