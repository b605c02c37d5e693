//! `record`.

use std::path::{Path, PathBuf};

use clap::Args;

use super::show::Show;
use super::terminal::Terminal;
use super::{Exit, io, outputs, score};
use crate::Cassette;
use crate::config::{Config, Recording, SiteConfig, Target, is_same_path};
use crate::error::{Error, Result};
use crate::gate::Unhealthy;
use crate::project::Monitor;
use crate::record::options::RecordOptions;
use crate::score::Judged;

#[derive(Args)]
pub(super) struct RecordArgs {
    /// A URL, a bare host, a built folder, or a site in sitetape.toml
    target: String,
    /// The cassette to write, or - for standard output [default: cassettes/HOST.cassette, or FOLDER for HOST]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    flags: Box<RecordOptions>,
    #[command(flatten)]
    show: Show,
}

pub(super) fn run(config: &Config, args: RecordArgs) -> Result<Exit> {
    args.show.format.allow(&score::FORMATS)?;
    if args.output.as_deref().is_some_and(io::is_standard_stream) {
        io::refuse_terminal()?;
    }
    let site = site(config, &args.target)?;
    let named = args.output.or(site.own_cassette().map(Path::to_owned));
    if let Some(path) = &named {
        outputs::refuse_baseline(config, None, path)?;
    }
    let cassette = Terminal.record(site.recorder_with(&args.flags)?.for_scoring())?;
    let path = named.unwrap_or_else(|| default_path(config, &cassette));
    let policy = match site.own_cassette() {
        Some(_) => &site.policy,
        None => config.policy_at(&path, &cassette),
    };
    let judged = policy.judge(&cassette);
    keep_healthy_cassette(&path, &judged)?;
    let report = policy.report(&judged)?;
    io::save(&cassette, &path)?;
    io::tell(format!(
        "Recorded {} exchanges in {}",
        cassette.exchanges.len(),
        path.display()
    ));
    io::print_beside(Some(&path), &score::render(&report, &path, args.show))?;
    Ok(Exit::Done)
}

fn site(config: &Config, text: &str) -> Result<SiteConfig> {
    let mut named = config.sites_named(text);
    if named.len() > 1 {
        let names = Vec::from_iter(named.iter().map(SiteConfig::name)).join(", ");
        return Err(Error::invalid(format!(
            "sitetape.toml has several sites there; name one of {names}"
        )));
    }
    let target = Target::parse(text, false);
    Ok(match named.pop() {
        // What was meant for a preview, such as its journey, is not done to the public site unasked.
        Some(site) if site.is_elsewhere => {
            let mut public = config.unnamed_site(target);
            public.policy.rules = site.policy.rules;
            public
        }
        Some(site) => site,
        None => config.unnamed_site(target),
    })
}

/// It is named after the host, or a folder that has none. A name that another site has taken gets a number.
fn default_path(config: &Config, cassette: &Cassette) -> PathBuf {
    let options = &cassette.meta.options;
    let folder_name = (options.folder.as_ref())
        .filter(|_| options.url.host_str() == Some("localhost"))
        .and_then(|folder| {
            Some(
                Path::new(folder)
                    .canonicalize()
                    .ok()?
                    .file_name()?
                    .to_owned(),
            )
        });
    let stem = match folder_name {
        Some(name) => name.to_string_lossy().into_owned(),
        None => options.url.authority().replace(':', "_"),
    };
    let mut path = PathBuf::from(format!("cassettes/{stem}.cassette"));
    for number in 2.. {
        let is_configured = config.site_of(&[Recording::in_file(&path)]).is_some();
        let is_taken = Cassette::open(&path).is_ok_and(|old| !has_same_source(&old, cassette));
        if !is_configured && !is_taken {
            break;
        }
        path = format!("cassettes/{stem}-{number}.cassette").into();
    }
    path
}

fn has_same_source(old: &Cassette, new: &Cassette) -> bool {
    let [old, new] = [old, new].map(|cassette| &cassette.meta.options);
    let is_same_folder = match (&old.folder, &new.folder) {
        (Some(old), Some(new)) => is_same_path(Path::new(old), Path::new(new)),
        _ => true,
    };
    is_same_folder && old.url.path().trim_end_matches('/') == new.url.path().trim_end_matches('/')
}

/// Fails if `new` would replace a cassette that shows the site with one that doesn't, and saves it beside that.
fn keep_healthy_cassette(path: &Path, new: &Judged) -> Result<()> {
    let Some(unhealthy) = Unhealthy::find(&new.cassette, &new.site).filter(|_| path.is_file())
    else {
        return Ok(());
    };
    if !Cassette::open(path).is_ok_and(|old| Unhealthy::of(&old).is_none()) {
        return Ok(());
    }
    let beside = path.with_extension("outage.cassette");
    new.cassette.save(&beside)?;
    let message = format!(
        "it is kept, and the new recording is in {}, since {unhealthy}",
        beside.display()
    );
    Err(Error::invalid(message).about(path.display()))
}
