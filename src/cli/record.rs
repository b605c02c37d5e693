//! `record`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::apply::Apply;
use super::args::{RecordFlags, Show};
use super::config::{Config, expand};
use super::{Exit, io, score};
use crate::error::{Error, Result};
use crate::{Cassette, Recorder};

pub(super) fn run(
    config: &Config,
    mut target: String,
    output: Option<PathBuf>,
    flags: RecordFlags,
    show: Show,
) -> Result<Exit> {
    show.allow(&score::FORMATS)?;
    let mut site = config.site(Path::new(&target)).cloned().unwrap_or_default();
    let own = &mut site.record;
    for text in site
        .url
        .iter_mut()
        .chain(&mut own.header)
        .chain(&mut own.redact)
        .chain(&mut own.proxy)
        .chain(&mut own.label)
        .chain(&mut own.feed)
        .chain(&mut own.public_url)
    {
        expand(text)?;
    }
    if site.cassette.is_some() {
        target = site.url.ok_or_else(|| {
            Error::invalid(format!(
                "the site {target} has no url; add one to sitetape.toml"
            ))
        })?;
    }
    let is_folder = Path::new(&target).is_dir();
    if !is_folder && (target.starts_with(['.', '/']) || Path::new(&target).is_file()) {
        return Err(Error::invalid(
            "this is not a folder; name a URL, or the folder that your build writes",
        )
        .about(target));
    }
    let recorder = if is_folder {
        Recorder::folder(&target)
    } else {
        Recorder::new(&target)
    };
    // It draws only on a terminal.
    let bar = indicatif::ProgressBar::new(0);
    let progress = bar.clone();
    let recorder =
        configure(configure(recorder, site.record)?, flags)?.on_progress(move |answered, made| {
            progress.set_length(made as u64);
            progress.set_position(answered as u64);
        });
    let recorded = recorder.record();
    bar.finish_and_clear();
    let cassette = recorded?;
    let report = cassette.score()?;
    let path = output.or(site.cassette).unwrap_or_else(|| {
        format!(
            "cassettes/{}.cassette",
            cassette.meta.options.url.authority().replace(':', "_")
        )
        .into()
    });
    cassette.save(&path)?;
    io::tell(format!(
        "Recorded {} exchanges in {}",
        cassette.exchanges.len(),
        path.display()
    ));
    io::print(&score::render(&report, &path, show))?;
    Ok(Exit::Done)
}

/// Later flags add to earlier ones, or take their place.
fn configure(mut recorder: Recorder, flags: RecordFlags) -> Result<Recorder> {
    for header in &flags.header {
        let (name, value) = io::split(header, ':', "-H 'Name: value'")?;
        recorder = recorder.header(name, value);
    }
    let timeout = flags
        .timeout
        .map(Duration::try_from_secs_f64)
        .transpose()
        .map_err(|_| Error::invalid("--timeout must be a number of seconds above 0"))?;
    let like = flags.like.map(Cassette::open).transpose()?;
    Ok(recorder
        .apply(flags.journey.then_some(true), Recorder::journey)
        .apply(flags.public_url, Recorder::public_url)
        .apply(flags.product, Recorder::product)
        .apply(flags.feed, Recorder::feed)
        .apply(flags.redact.iter().map(String::as_str), Recorder::redact)
        .apply(
            flags.allow_host.iter().map(String::as_str),
            Recorder::allow_host,
        )
        .apply(timeout, Recorder::timeout)
        .apply(flags.concurrency, Recorder::concurrency)
        .apply(flags.rate, Recorder::rate)
        .apply(flags.ca_cert, Recorder::ca_cert)
        .apply(flags.connect_to, Recorder::connect_to)
        .apply(flags.proxy, Recorder::proxy)
        .apply(flags.dns_server, Recorder::dns_server)
        .apply(flags.label, Recorder::label)
        .apply(&like, Recorder::like))
}
