//! `assert`.

use std::path::{Path, PathBuf};

use clap::Args;

use super::show::{Format, Show};
use super::{Exit, io, junit};
use crate::config::{Config, Recording, is_same_path};
use crate::error::{Error, Result};
use crate::gate::{AssertOptions, Baseline, Policy};
use crate::render::plain;
use crate::{Assessment, Expectations, TextStyle};

pub(super) const FORMATS: [Format; 4] =
    [Format::Html, Format::Junit, Format::Github, Format::Sarif];

#[derive(Args)]
pub(super) struct AssertArgs {
    /// A cassette, or a site in sitetape.toml [default: every site there]
    cassette: Option<PathBuf>,
    #[command(flatten)]
    flags: AssertOptions,
    /// Make this cassette the baseline, unless only noise changed
    #[arg(long)]
    update: bool,
    #[command(flatten)]
    show: Show,
}

pub(super) fn run(config: &Config, args: AssertArgs) -> Result<Exit> {
    args.show.format.allow(&FORMATS)?;
    let flags = &args.flags;
    let names: Vec<PathBuf> = args.cassette.map_or_else(
        || config.sites.keys().map(PathBuf::from).collect(),
        |name| vec![name],
    );
    if names.is_empty() {
        return Err(Error::invalid(
            "there is nothing to assert on; name a cassette, or list sites in sitetape.toml",
        ));
    }
    if names.len() > 1 && flags.baseline.is_some() {
        return Err(Error::invalid(
            "--baseline is for one site, and sitetape.toml has several; name one",
        ));
    }
    let outcomes = names.iter().map(|name| {
        let assessed = assess_file(config, name, flags, args.update);
        (name.to_string_lossy().into_owned(), assessed)
    });
    let assessments = gather(outcomes.collect())?;
    let style = args.show.style();
    let shown = render(
        &assessments,
        args.show.format,
        style,
        DiffShown::WhenFailing,
    )?;
    io::print(&shown)?;
    Ok(exit(&assessments))
}

/// Takes each site's name and how its assessment went. Among several, an error is told, and leaves its own site
/// undecided, so that it hides no other's failure.
pub(super) fn gather(mut outcomes: Vec<(String, Result<Assessment>)>) -> Result<Vec<Assessment>> {
    if outcomes.len() == 1 {
        return Ok(vec![outcomes.remove(0).1?]);
    }
    let assessed = |(name, outcome): (String, Result<Assessment>)| {
        outcome.unwrap_or_else(|error| {
            Exit::report(&error.about(format!("site {name}")));
            Assessment::of_error(&name)
        })
    };
    Ok(outcomes.into_iter().map(assessed).collect())
}

pub(super) fn exit(assessments: &[Assessment]) -> Exit {
    let worst = assessments.iter().map(|one| one.result).max();
    worst.map_or(Exit::Failed, Exit::from)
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
        let diff = match shown {
            DiffShown::Always => one.diff.as_ref(),
            DiffShown::WhenFailing => one.failing_diff(),
        };
        let told = match format {
            Format::Markdown => one.markdown_with(diff),
            Format::Github => one.to_github(),
            _ => one.text_with(diff, style),
        };
        heading.unwrap_or_default() + &told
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
        Format::Sarif => Assessment::to_sarif(assessments, "sitetape.toml"),
        Format::Junit => junit::of_assessments(assessments)?,
        _ => assessments.iter().map(for_people).collect(),
    })
}

fn assess_file(
    config: &Config,
    name: &Path,
    flags: &AssertOptions,
    update: bool,
) -> Result<Assessment> {
    let cassette = io::open(config, name)?;
    let path = io::cassette_path(config, name);
    let given = Baseline::open(flags.baseline.as_deref(), update)?;
    let site = match io::site(config, name) {
        Some(site) if site.baseline().is_some_and(|own| is_same_path(own, &path)) => {
            return Err(Error::invalid(
                "the site's cassette is its baseline, so there is no new recording; run `sitetape check`",
            ));
        }
        Some(site) => site.clone(),
        None => config.site_or_unnamed(Recording::new(Some(&path), &cassette), given.as_ref()),
    };
    if site.url.is_some() && is_same_path(site.cassette(), &path) {
        // With a URL in the file, it is easy to take this for a look at the live site.
        io::tell(format!(
            "Judging {}, recorded at {}",
            path.display(),
            cassette.recorded_at()
        ));
    }
    let more = Expectations::of(Policy::default(), flags.clone());
    let gate = site.gate(&more, given, update)?;
    gate.assess(&cassette, io::tell).inspect(tell_warnings)
}

pub(super) fn tell_warnings(assessment: &Assessment) {
    // A diff that fails is shown, with its warnings.
    if assessment.failing_diff().is_none() {
        for warning in assessment.diff.iter().flat_map(|diff| &diff.warnings) {
            io::tell(format!("warning: {warning}"));
        }
    }
}
