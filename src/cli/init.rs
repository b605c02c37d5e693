//! `init`: a first sitetape.toml and a first baseline.

use std::path::Path;

use clap::Args;

use super::flags::RecordFlags;
use super::start::{Start, StartFlags};
use super::{io, target};
use crate::TextStyle;
use crate::config::{Config, Draft, RecordKeys};
use crate::error::{Error, Result};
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
    record: RecordFlags,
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
    let mut flags = RecordKeys::from(args.record);
    let mut draft = Draft::new(&args.name, folder);
    let baseline = folder.join(draft.baseline());
    if let Some(taken) = [file, &baseline].into_iter().find(|path| path.exists()) {
        return Err(Error::invalid(
            "this already exists; run `sitetape check --update` for a new baseline, or remove it to start again",
        )
        .about(taken.display()));
    }

    let site = Config::default().unnamed_site(&args.target);
    let server = target::start(&site, &flags, Start::choose(&args.start, &site))?;
    let mut cassette = target::record_for_gate(&site, &flags)?;
    // Without its public name, a build's sitemap and canonical links would all count as another site's.
    if flags.public_url.is_none()
        && let Some(origin) = Judged::replay(&cassette).site.claimed_origin()
    {
        io::tell(format!(
            "The pages name {origin} as their own, so they are recorded again with --as {origin}"
        ));
        flags.public_url = Some(origin);
        cassette = target::record_for_gate(&site, &flags)?;
    }
    drop(server);
    let report = cassette.score()?;
    draft.target(&args.target);
    draft.start(args.start.start.as_deref(), args.start.start_timeout);
    draft.record(flags);
    cassette.save(&baseline)?;
    io::write(file, &draft.text())?;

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
