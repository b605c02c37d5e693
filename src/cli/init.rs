//! `init`: a first sitetape.toml and a first baseline.

use std::path::Path;

use clap::Args;

use super::start::{Start, StartFlags};
use super::{io, public_url, target};
use crate::TextStyle;
use crate::config::{Config, Draft, Target};
use crate::error::{Error, Result};
use crate::gate::Unhealthy;
use crate::record::options::RecordOptions;
use crate::score::Judged;

#[derive(Args)]
pub(super) struct InitArgs {
    /// The site's URL, or the folder that its build writes
    target: String,
    /// What sitetape.toml calls the site
    #[arg(long, default_value = "site", value_parser = parse_name)]
    name: String,
    #[command(flatten)]
    start: StartFlags,
    #[command(flatten, next_help_heading = "How to record")]
    record: RecordOptions,
}

/// The name is a bare key in TOML, and a part of a file's name.
fn parse_name(name: &str) -> Result<String, &'static str> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_');
    if !name.is_empty() && name.chars().all(is_plain) {
        Ok(name.to_owned())
    } else {
        Err("use letters, digits, - and _")
    }
}

pub(super) fn run(file: Option<&Path>, args: InitArgs) -> Result<()> {
    let file = file.unwrap_or(Path::new(Config::FILE_NAME));
    let folder = file.parent().unwrap_or(Path::new(""));
    let mut flags = args.record;
    let mut draft = Draft::new(&args.name, folder);
    let baseline = folder.join(draft.baseline());
    if let Some(taken) = [file, &baseline].into_iter().find(|path| path.exists()) {
        return Err(Error::invalid(
            "this already exists; run `sitetape check --update` for a new baseline, or remove it to start again",
        )
        .about(taken.display()));
    }

    let is_built = args.start.start.is_some();
    let site = Config::default().unnamed_site(Target::parse(&args.target, is_built));
    let started = target::start(&site, &flags, Start::choose(&args.start, &site))?;
    let mut cassette = target::record_for_gate(&site, &flags)?;
    // Without its public name, a build's sitemap and canonical links would all count as another site's.
    // The origin may show only once the path is right, so that can take two more recordings.
    let guesses = if flags.public_url.is_none() { 2 } else { 0 };
    for _ in 0..guesses {
        let claimed = public_url::claimed_by(&cassette);
        let Some(claimed) = claimed.filter(|url| Some(url) != flags.public_url.as_ref()) else {
            break;
        };
        io::tell(format!(
            "The pages name {claimed} as their own, so they are recorded again with --as {claimed}"
        ));
        flags.public_url = Some(claimed);
        cassette = target::record_for_gate(&site, &flags)?;
    }
    started.stop()?;
    let judged = Judged::replay(&cassette);
    if let Some(unhealthy) = Unhealthy::find(&cassette, &judged.site) {
        return Err(Error::invalid(format!(
            "this baseline would guard nothing, since {unhealthy}"
        )));
    }
    let report = judged.report()?;
    draft.target(&args.target);
    draft.start(args.start.start.as_deref(), args.start.start_timeout);
    draft.record(flags);
    cassette.save(&baseline)?;
    // A baseline alone would make the next `init` refuse.
    io::write(file, &draft.text()).inspect_err(|_| drop(std::fs::remove_file(&baseline)))?;

    let variables: String = draft
        .variables()
        .iter()
        .map(|name| format!("Set {name} in the environment: its value may be a secret, so the file only names it.\n"))
        .collect();
    io::print(&format!(
        "{}\nWrote {} and {}. Commit both.\n{variables}Next, run `sitetape check`. It fails when the site has got worse for agents than it is now.\nIt records into {}, which belongs in .gitignore.\n",
        report.to_text(TextStyle::default().colour(true)),
        file.display(),
        baseline.display(),
        folder.join(format!("cassettes/{}.cassette", args.name)).display(),
    ))
    .map(drop)
}
