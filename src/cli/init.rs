//! `init`: a first sitetape.toml and outside a repository a first baseline.

use std::path::{Path, PathBuf};

use clap::Args;

use super::io;
use super::terminal::Terminal;
use crate::config::{Config, Draft, Target, resolved};
use crate::error::{Error, Result};
use crate::gate::Unhealthy;
use crate::project::{LOCAL_FOLDER, Monitor, Repository, Start, StartFlags, Started};
use crate::record::options::RecordOptions;
use crate::record::public_url;
use crate::score::Judged;
use crate::{Cassette, TextStyle};

#[derive(Args)]
pub(super) struct InitArgs {
    /// The site's URL, or the folder that its build writes
    target: String,
    /// What sitetape.toml calls the site
    #[arg(long, default_value = "site", value_parser = parse_name)]
    name: String,
    #[command(flatten)]
    start: StartFlags,
    /// The branch that changes are compared with [default: with --start, the repository's main branch]
    #[arg(long, value_name = "REF", conflicts_with = "baseline")]
    base: Option<String>,
    /// Compare with this recording instead, which you commit [default: cassettes/NAME.baseline.cassette]
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    #[command(flatten)]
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

/// A lock file, and the command that installs what it names.
const INSTALLERS: [(&str, &str); 4] = [
    ("package-lock.json", "npm ci"),
    ("pnpm-lock.yaml", "pnpm install --frozen-lockfile"),
    ("yarn.lock", "yarn install --frozen-lockfile"),
    ("bun.lock", "bun install --frozen-lockfile"),
];

pub(super) fn run(file: Option<&Path>, mut args: InitArgs) -> Result<()> {
    let file = file.unwrap_or(Path::new(Config::FILE_NAME));
    let folder = file.parent().unwrap_or(Path::new(""));
    let can_build_base = args.start.start.is_some() && args.baseline.is_none();
    let repository = Repository::holding(folder).ok().filter(|_| can_build_base);
    let branch = args
        .base
        .clone()
        .or_else(|| repository.as_ref()?.default_branch());
    let usual = folder.join(format!("cassettes/{}.baseline.cassette", args.name));
    let baseline = args.baseline.clone().unwrap_or(usual);
    let mut written = [file]
        .into_iter()
        .chain(branch.is_none().then_some(&*baseline));
    if let Some(taken) = written.find(|path| path.exists()) {
        return Err(Error::invalid(
            "this already exists; run `sitetape check`, with --update for a new baseline, or remove it to start again",
        )
        .about(taken.display()));
    }

    let cassette = record(&mut args)?;
    let judged = Judged::replay(&cassette);
    if let Some(unhealthy) = Unhealthy::find(&cassette, &judged.site) {
        return Err(Error::invalid(format!(
            "this baseline would guard nothing, since {unhealthy}"
        )));
    }
    let report = judged.report()?;
    let mut draft = Draft::new(&args.name, folder);
    draft.target(&args.target);
    draft.start(args.start.start.as_deref(), args.start.start_timeout);
    draft.record(args.record);
    let done = if let Some(branch) = branch {
        let own = format!("{LOCAL_FOLDER}/{}.cassette", args.name);
        let setup = args
            .start
            .setup
            .as_deref()
            .or_else(|| installer(folder, repository.as_ref()?));
        draft.base(&branch, setup, &own);
        io::save(&cassette, &folder.join(own))?;
        io::write(file, &draft.text())?;
        format!(
            "Wrote {}. Commit it.\nNext, run `sitetape check`. It fails when agents lose something that {branch} gives them.\n",
            file.display()
        )
    } else {
        cassette.save(&baseline)?;
        draft.baseline(&baseline);
        // A baseline alone would make the next `init` refuse.
        io::write(file, &draft.text()).inspect_err(|_| drop(std::fs::remove_file(&baseline)))?;
        format!(
            "Wrote {} and {}. Commit both.\nNext, run `sitetape check`. It fails when the site has got worse for agents than it is now.\nIt records into {}, which belongs in .gitignore.\n",
            file.display(),
            baseline.display(),
            folder
                .join(format!("cassettes/{}.cassette", args.name))
                .display(),
        )
    };
    let variables: String = draft
        .variables()
        .iter()
        .map(|name| format!("Set {name} in the environment: its value may be a secret, so the file only names it.\n"))
        .collect();
    let scores = report.to_text(TextStyle::default().colour(true));
    io::print(&format!("{scores}\n{done}{variables}")).map(drop)
}

/// Also sets the public URL that the pages claim.
fn record(args: &mut InitArgs) -> Result<Cassette> {
    let flags = &mut args.record;
    let is_built = args.start.start.is_some();
    let site = Config::default().unnamed_site(Target::parse(&args.target, is_built));
    let start = Start::choose(&args.start, &site, &Terminal);
    let started = start.map_or(Ok(Started::default()), |start| start.run(&site, flags))?;
    let record = |flags: &RecordOptions| Terminal.record(site.recorder_with(flags)?.for_gate());
    let mut cassette = record(flags)?;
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
        cassette = record(flags)?;
    }
    started.stop()?;
    Ok(cassette)
}

/// A fresh checkout has no `node_modules`. In a workspace, the lock file is above the site.
fn installer(folder: &Path, repository: &Repository) -> Option<&'static str> {
    let folder = resolved(folder);
    if !folder.join("package.json").exists() {
        return None;
    }
    let mut folders = folder
        .ancestors()
        .take_while(|above| above.starts_with(&repository.root));
    let locked = folders.find_map(|above| {
        INSTALLERS
            .iter()
            .find(|(lock, _)| above.join(lock).exists())
    });
    Some(locked.map_or("npm install", |(_, command)| command))
}
