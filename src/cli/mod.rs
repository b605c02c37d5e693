//! The commands. Only this module prints.

mod accept;
mod args;
mod assert;
mod check;
mod compare;
mod describe;
mod explain;
mod files;
mod help;
mod init;
mod inspect;
mod io;
mod judge;
mod junit;
mod mock;
mod outputs;

mod read;
mod record;
mod score;
mod serve;
mod show;
mod terminal;
mod verdict;

use std::process::ExitCode;

use clap::FromArgMatches;

use self::args::{Cli, Command};
use crate::config::Config;
use crate::error::{Error, Result};
use crate::report::Decision;

#[derive(Clone, Copy)]
enum Exit {
    Done = 0,
    Unmet = 1,
    Failed = 2,
}

impl From<Decision> for Exit {
    fn from(decision: Decision) -> Self {
        match decision {
            Decision::Passed => Self::Done,
            Decision::Failed => Self::Unmet,
            Decision::Undecided => Self::Failed,
        }
    }
}

impl Exit {
    fn report(error: &Error) -> Self {
        io::tell(format!("error: {error}"));
        Self::Failed
    }
}

/// Runs the command line. It is public only for the binary.
pub fn main() -> ExitCode {
    let cli =
        Cli::from_arg_matches(&help::command().get_matches()).unwrap_or_else(|error| error.exit());
    let needs_config = match &cli.command {
        Command::Init(_) | Command::Schema(_) | Command::Completions(_) => false,
        Command::Explain(args) => args.needs_config(),
        _ => true,
    };
    let config = if needs_config {
        (cli.config.as_ref()).map_or_else(Config::discover, Config::open)
    } else {
        Ok(Config::default())
    };
    let cleared = match &cli.command {
        Command::Check(args) => args.clear_reports(config.as_ref().unwrap_or(&Config::default())),
        _ => Ok(()),
    };
    let exit = cleared.and(config).and_then(|config| run(&config, cli));
    ExitCode::from(exit.unwrap_or_else(|error| Exit::report(&error)) as u8)
}

fn run(config: &Config, cli: Cli) -> Result<Exit> {
    for path in cli.command.outputs(config) {
        outputs::refuse_baseline(config, None, &path)?;
    }
    let done = match cli.command {
        Command::Init(args) => init::run(cli.config.as_deref(), *args),
        Command::Check(args) => return check::run(config, &args),
        Command::Accept(args) => accept::run(config, &args),
        Command::Record(args) => return record::run(config, args),
        Command::Score(args) => return score::run(config, args),
        Command::Diff(args) => return compare::diff(config, &args),
        Command::Try(args) => return compare::try_edits(config, &args),
        Command::History(args) => return compare::history(config, &args),
        Command::Assert(args) => return assert::run(config, args),
        Command::Verify(args) => return files::verify(config, &args.cassettes),
        Command::Serve(args) => mock::run(config, args),
        Command::Read(args) => read::run(config, &args),
        Command::Inspect(args) => inspect::run(config, &args),
        Command::Explain(args) => explain::run(config, &args),
        Command::Judge(args) => judge::run(config, &args),
        Command::Verdict(args) => verdict::run(config, &args),
        Command::Import(args) => files::import(args),
        Command::Export(args) => files::export(&io::open(config, &args.cassette)?, &args.output),
        Command::Mcp(flags) => serve::mcp(config, flags),
        Command::Api(args) => serve::api(config, args),
        Command::Schema(args) => describe::schema(&args),
        Command::Completions(args) => describe::completions(&args, help::command()),
    };
    done.map(|()| Exit::Done)
}
