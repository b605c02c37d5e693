//! `assert`.

use std::path::{Path, PathBuf};

use clap::Args;

use super::flags::{AssertFlags, Format, Show};
use super::{Exit, io, junit};
use crate::config::{Apply, AssertKeys, Config, SiteConfig};
use crate::error::{Error, Result};
use crate::gate::{Baseline, Update};
use crate::render::plain;
use crate::{Assessment, Cassette, Expectations, TextStyle};

pub(super) const FORMATS: [Format; 3] = [Format::Html, Format::Junit, Format::Github];

#[derive(Args)]
pub(super) struct AssertArgs {
    /// A cassette, or a site in sitetape.toml [default: every site there]
    cassette: Option<PathBuf>,
    #[command(flatten)]
    flags: AssertFlags,
    /// Make this cassette the baseline, unless only noise changed
    #[arg(long)]
    update: bool,
    #[command(flatten)]
    show: Show,
}

pub(super) fn run(config: &Config, args: AssertArgs) -> Result<Exit> {
    let AssertArgs {
        cassette,
        flags,
        update,
        show,
    } = args;
    let (flags, update) = (&AssertKeys::from(flags), update_of(update));
    show.allow(&FORMATS)?;
    let names: Vec<PathBuf> = cassette.map_or_else(
        || config.sites.keys().map(PathBuf::from).collect(),
        |name| vec![name],
    );
    if names.is_empty() {
        return Err(Error::invalid(
            "there is nothing to assert on; name a cassette, or list sites in sitetape.toml",
        ));
    }
    let assessments = names
        .iter()
        .map(|name| assess_file(config, name, flags, update))
        .collect::<Result<Vec<_>>>()?;
    io::print(&render(
        &assessments,
        show.format,
        show.style(),
        DiffShown::WhenFailing,
    )?)?;
    Ok(exit(&assessments))
}

pub(super) fn exit(assessments: &[Assessment]) -> Exit {
    if assessments.iter().all(Assessment::holds) {
        Exit::Done
    } else if assessments
        .iter()
        .all(|one| one.holds() || one.is_undecided())
    {
        Exit::Failed
    } else {
        Exit::Unmet
    }
}

/// When text and Markdown include the comparison with the baseline.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum DiffShown {
    WhenFailing,
    Always,
}

pub(super) fn render(
    assessments: &[Assessment],
    format: Format,
    style: TextStyle,
    shown: DiffShown,
) -> Result<String> {
    let is_alone = assessments.len() == 1;
    let for_people = |one: &Assessment| {
        let heading = (!is_alone).then(|| format!("\nSite {}\n", plain(&one.url)));
        let passing_diff = one
            .diff
            .as_ref()
            .filter(|_| shown == DiffShown::Always && one.failing_diff().is_none());
        let (results, diff) = match format {
            Format::Markdown => (
                one.to_markdown(),
                passing_diff.map(|diff| format!("\n{}", diff.to_markdown())),
            ),
            Format::Github => (one.to_github(), None),
            _ => (
                one.to_text(style),
                passing_diff.map(|diff| format!("\n{}", diff.to_text(style))),
            ),
        };
        heading.unwrap_or_default() + &results + &diff.unwrap_or_default()
    };
    Ok(match format {
        Format::Json => assessments
            .iter()
            .map(|one| {
                if is_alone {
                    io::json(one)
                } else {
                    io::json_line(one)
                }
            })
            .collect(),
        Format::Html => Assessment::to_html(assessments),
        Format::Junit => junit::of_assessments(assessments)?,
        _ => assessments.iter().map(for_people).collect(),
    })
}

fn assess_file(
    config: &Config,
    name: &Path,
    flags: &AssertKeys,
    update: Update,
) -> Result<Assessment> {
    let cassette = io::open(config, name)?;
    let site: SiteConfig = io::site(config, name)
        .or_else(|| config.sites().find(|site| site.cassette() == name))
        .cloned()
        .unwrap_or_else(|| {
            // Another recording of a site gets that site's rules, and so also its exceptions to them.
            let mut site = (config.unnamed_site("")).with_rules(io::rules(config, name, &cassette));
            site.accept.extend(
                config
                    .site_of(name, &cassette)
                    .into_iter()
                    .flat_map(|own| own.accept.clone()),
            );
            site
        });
    if site.own_cassette().is_some() && site.url.is_some() {
        // With a URL in the file, it is easy to take this for a look at the live site.
        io::tell(format!(
            "Judging {}, recorded at {}",
            site.cassette().display(),
            cassette.recorded_at()
        ));
    }
    assess(&site, &cassette, flags, update)
}

/// The gate, for `assert` and `check` alike.
pub(super) fn assess(
    site: &SiteConfig,
    cassette: &Cassette,
    flags: &AssertKeys,
    update: Update,
) -> Result<Assessment> {
    let mut expectations = flags.apply_to(site.expectations()?)?;
    match flags.baseline.as_ref().or(site.assert.baseline.as_ref()) {
        Some(path) => {
            let mut baseline = Baseline::open(path, update)?;
            if let Some(note) = baseline.update(cassette, &expectations)? {
                io::tell(note);
            }
            expectations = expectations.apply(baseline.cassette, Expectations::no_regression_from);
        }
        None if update == Update::Requested => return Err(no_baseline_to_update()),
        None => {}
    }
    let assessment = expectations.assess(cassette)?;
    // A diff that fails is shown, with its warnings.
    if assessment.failing_diff().is_none() {
        for warning in assessment.diff.iter().flat_map(|diff| &diff.warnings) {
            io::tell(format!("warning: {warning}"));
        }
    }
    Ok(assessment)
}

/// What the flag `--update` stands for.
pub(super) fn update_of(has_flag: bool) -> Update {
    if has_flag {
        Update::Requested
    } else {
        Update::IfEnvironmentAsks
    }
}

pub(super) fn no_baseline_to_update() -> Error {
    Error::invalid("--update has no baseline to write; name one with --baseline")
}
