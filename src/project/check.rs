//! `check` for one site: choose its baseline, build it, record it and hold it to the gate.

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::SystemTime;

use super::base::Base;
use super::git::Repository;
use super::last_check::LastCheck;
use super::start::{Start, StartFlags, Started};
use super::watch::Watch;
use super::{Monitor, leftovers, local, sources};
use crate::Cassette;
use crate::cassette::{CassetteFile, Environment};
use crate::config::{Config, Recording, SiteConfig, Target};
use crate::diff::{Diff, MoveKind};
use crate::error::{Error, ErrorKind, Result};
use crate::formats::prose::{count, list};
use crate::gate::{AssertOptions, Assessment, Baseline, Expectations, Gate, Policy};
use crate::record::options::RecordOptions;
use crate::record::public_url;
use crate::site::path_of;

#[derive(Default)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
pub(crate) struct CheckOptions {
    /// Compare with the merge base of this branch, which is built in a temporary checkout
    #[cfg_attr(feature = "cli", arg(long, value_name = "REF", conflicts_with_all = ["baseline", "history", "update"]))]
    pub base: Option<String>,
    /// Add the recording to this folder, and compare it with the last green one there
    #[cfg_attr(
        feature = "cli",
        arg(long, value_name = "FOLDER", conflicts_with = "baseline")
    )]
    pub history: Option<PathBuf>,
    /// Make the new recording the baseline, or the history's green one
    #[cfg_attr(feature = "cli", arg(long))]
    pub update: bool,
    #[cfg_attr(feature = "cli", command(flatten))]
    pub start: StartFlags,
    /// Leave out the site's start command, since it already runs
    #[cfg_attr(feature = "cli", arg(long, conflicts_with = "start"))]
    pub no_start: bool,
    /// Save the new recording here [default: a named site's cassette]
    #[cfg_attr(feature = "cli", arg(short, long, value_name = "FILE"))]
    pub output: Option<PathBuf>,
    #[cfg_attr(
        feature = "cli",
        command(flatten, next_help_heading = "What must hold")
    )]
    pub assert: AssertOptions,
    #[cfg_attr(feature = "cli", command(flatten))]
    pub record: RecordOptions,
}

pub(crate) struct Check<'a> {
    pub config: &'a Config,
    pub options: &'a CheckOptions,
    pub monitor: &'a dyn Monitor,
}

/// Where the baseline comes from.
enum Origin {
    /// A file, if there is any baseline.
    File,
    MergeBase(Repository, String),
    History(Watch),
}

/// A site, with all that it is held to.
struct Plan {
    site: SiteConfig,
    gate: Gate,
    origin: Origin,
}

impl Check<'_> {
    /// The sites that a command's argument names. With none, all that are configured.
    pub fn sites(&self, target: Option<&str>) -> Result<Vec<SiteConfig>> {
        let options = self.options;
        let sites = match target {
            Some(text) => match self.config.sites_named(text) {
                named if named.is_empty() => {
                    let target = Target::parse(text, options.start.start.is_some());
                    vec![self.config.unnamed_site(target)]
                }
                named => named,
            },
            None => self.config.sites().cloned().collect(),
        };
        match sites.len() {
            0 => Err(Error::invalid(
                "there is nothing to check; name a URL or a folder, or run `sitetape init URL`",
            )),
            2.. if options.output.is_some() || options.assert.baseline.is_some() => {
                Err(Error::invalid(
                    "--output and --baseline are for one site, and sitetape.toml has several; name one",
                ))
            }
            _ => Ok(sites),
        }
    }

    pub fn run(&self, mut site: SiteConfig) -> Result<Assessment> {
        let options = self.options;
        let given = Baseline::open(options.assert.baseline.as_deref(), options.update)?;
        // A target that sitetape.toml doesn't list may be a preview, or another build, of a site that it does.
        if site.own_cassette().is_none() {
            let recording = Recording::published_at(options.record.public_url.as_deref());
            site = (self.config.site_or_unnamed(recording, given.as_ref())).at(site.target()?);
        }
        // Mistakes that show without a recording come first, since a recording takes time.
        let mut plan = self.plan(site, given)?;
        let start =
            Start::choose(&options.start, &plan.site, self.monitor).filter(|_| !options.no_start);
        let began = start.is_some().then(SystemTime::now);
        let started = start.map_or(Ok(Started::default()), |start| {
            start.run(&plan.site, &options.record)
        })?;
        let mut cassette = match (self.record(&plan), plan.origin) {
            (Err(error), Origin::History(watch)) if error.kind() == ErrorKind::Unreachable => {
                let url = plan
                    .gate
                    .baseline
                    .as_ref()
                    .and_then(|green| green.cassette.as_ref());
                return watch.of_outage(
                    url.map_or(plan.site.name(), Cassette::url),
                    error.to_string(),
                    None,
                );
            }
            (recorded, origin) => {
                plan.origin = origin;
                recorded?
            }
        };
        if let Some(own) = self.claimed_site(&plan, &cassette)? {
            plan = self.plan(own, None)?;
            cassette = self.record(&plan)?;
        }
        started.stop()?;
        self.save(&plan.site, &cassette)?;
        let leftovers = match (&plan.origin, began) {
            (Origin::MergeBase(repository, _), Some(began))
                if !plan.gate.expectations.policy.allows_coverage_loss =>
            {
                leftovers::find(&cassette, began, repository)
            }
            _ => None,
        };
        let assessment = self.assess(plan, &cassette)?;
        Ok(match leftovers.filter(|_| assessment.holds()) {
            Some(unmet) => assessment.with(unmet),
            None => assessment,
        })
    }

    fn plan(&self, mut site: SiteConfig, given: Option<Baseline>) -> Result<Plan> {
        let options = self.options;
        LastCheck::forget(&site);
        let more = Expectations::of(Policy::default(), options.assert.clone());
        let is_for_file = given.is_some() || (options.update && site.baseline().is_some());
        let branch = options
            .base
            .as_ref()
            .or(site.base.as_ref())
            .filter(|_| !is_for_file);
        let (baseline, origin) = if let Some(folder) = &options.history {
            let watch = Watch::open(folder, &site, options.update)?;
            (Some(watch.baseline()?), Origin::History(watch))
        } else if let Some(branch) = branch {
            if options.update {
                return Err(Error::invalid(
                    "the baseline is the merge base, which --update can't change; use `sitetape accept --reason TEXT`",
                ));
            }
            // A preview can't be built, but the site that it is of can.
            let own = self
                .config
                .sites
                .get(site.name())
                .filter(|_| site.is_elsewhere && options.start.start.is_none());
            let base = Base::find(
                branch,
                own.unwrap_or(&site),
                &options.start,
                &options.record,
                self.monitor,
            )?;
            // A mistyped expectation must show before the base is built.
            Expectations::of(site.policy.clone(), site.assert.clone())
                .and(&more)
                .map(drop)?;
            (
                Some(base.baseline()?),
                Origin::MergeBase(base.repository, base.commit),
            )
        } else {
            (given, Origin::File)
        };
        let gate = site.gate(&more, baseline, options.update)?;
        // The recorder is given the baseline that is open already.
        site.assert.baseline = None;
        Ok(Plan { site, gate, origin })
    }

    fn record(&self, plan: &Plan) -> Result<Cassette> {
        let mut recorder = plan.site.recorder_with(&self.options.record)?.for_gate();
        if let Some(baseline) = plan.baseline().filter(|_| recorder.options.like.is_none()) {
            recorder = recorder.like(baseline);
        }
        self.monitor.record(recorder)
    }

    /// The configured site that a target with no name and no baseline turns out to be.
    fn claimed_site(&self, plan: &Plan, cassette: &Cassette) -> Result<Option<SiteConfig>> {
        if plan.site.own_cassette().is_none()
            && plan.gate.baseline.is_none()
            && let Some(claimed) = public_url::claimed_by(cassette)
            && let Some(own) = self
                .config
                .site_of(&[Recording::published_at(Some(&claimed))])
        {
            self.monitor.tell(&format!(
                "The pages name {claimed} as their own, so they are recorded again as the site {}",
                own.name()
            ));
            return Ok(Some(own.clone().at(plan.site.target()?)));
        }
        Ok(None)
    }

    fn save(&self, site: &SiteConfig, cassette: &Cassette) -> Result<()> {
        let given = self.options.assert.baseline.as_deref();
        let own = site
            .own_cassette()
            .filter(|path| !self.config.is_baseline(given, path));
        let Some(path) = self.options.output.as_deref().or(own) else {
            return Ok(());
        };
        local::keep_out_of_git(path)?;
        CassetteFile::lock(path)?.write_quickly(cassette)?;
        self.monitor.tell(&format!("Recorded {}", path.display()));
        Ok(())
    }

    fn assess(&self, plan: Plan, cassette: &Cassette) -> Result<Assessment> {
        let advice = plan.advice();
        let mut assessment;
        if let Origin::History(watch) = plan.origin {
            assessment = watch.assess(plan.gate, cassette)?;
        } else {
            assessment = plan
                .gate
                .assess(cassette, |message| self.monitor.tell(&message))?;
            let is_built = self.options.start.start.is_some() || plan.site.start.is_some();
            plan.add_sources(&mut assessment, cassette, is_built);
            if matches!(plan.origin, Origin::File) && !self.options.update && assessment.holds() {
                let compared = assessment.diff.as_ref().zip(plan.baseline());
                if let Some(note) = compared.and_then(|(diff, old)| unguarded(diff, old, cassette))
                {
                    self.monitor.tell(&note);
                }
            }
        }
        let mut unmet = assessment.results.iter_mut().filter(|result| !result.met);
        if let Some(comparison) = unmet.find(|result| result.is_comparison) {
            comparison.details = vec![advice];
        }
        if plan.site.own_cassette().is_some() {
            self.remember(&plan.site, &assessment);
        }
        Ok(assessment)
    }

    /// A read-only project can still be checked, so a failure here only warns.
    fn remember(&self, site: &SiteConfig, assessment: &Assessment) {
        let last = LastCheck::of(site, assessment);
        if !last.stale.is_empty() {
            self.monitor.tell(&format!(
                "Nothing matches the acceptance of {} any more. `sitetape accept` drops it.",
                list(&last.stale)
            ));
        }
        if let Err(error) = last.write(site) {
            self.monitor.tell(&format!(
                "warning: `sitetape accept` won't see this result: {error}"
            ));
        }
    }
}

impl Plan {
    fn baseline(&self) -> Option<&Cassette> {
        self.gate.baseline.as_ref()?.cassette.as_ref()
    }

    /// What to do about a regression that is meant.
    fn advice(&self) -> String {
        let accept = "run `sitetape accept --reason TEXT`, and commit sitetape.toml";
        let update = match self.origin {
            Origin::File => Some("update the baseline with --update"),
            Origin::History(_) => Some("make this recording the green one with --update"),
            Origin::MergeBase(..) => None,
        };
        match (self.site.own_cassette(), update) {
            (Some(_), Some(update)) => format!("If the change is meant, {accept}. Or {update}."),
            (Some(_), None) => format!("If the change is meant, {accept}."),
            (None, Some(update)) => format!("If the change is meant, {update}."),
            (None, None) => format!(
                "If the change is meant, set the site up with `sitetape init`. Then {accept}."
            ),
        }
    }

    /// The commit that the baseline was built from. A deployed site may be of any, so it has none.
    fn baseline_commit(&self, new: &Cassette) -> Option<(Repository, String)> {
        match &self.origin {
            Origin::MergeBase(repository, commit) => Some((repository.clone(), commit.clone())),
            Origin::File if new.meta.options.environment != Environment::Deployed => {
                let repository = Repository::holding(&self.site.folder).ok()?;
                let path = &self.gate.baseline.as_ref()?.path;
                let commit =
                    repository.commit_of_baseline(path, &self.baseline()?.recorded_at())?;
                Some((repository, commit))
            }
            Origin::File | Origin::History(_) => None,
        }
    }

    /// If a command builds the site's folder, that holds no sources, even if it is committed.
    fn add_sources(&self, assessment: &mut Assessment, new: &Cassette, is_built: bool) {
        let Some(diff) = assessment
            .diff
            .as_mut()
            .filter(|diff| diff.regressions().next().is_some())
        else {
            return;
        };
        let (Some(old), Some((repository, commit))) = (self.baseline(), self.baseline_commit(new))
        else {
            return;
        };
        let built = match self.site.target() {
            Ok(Target::Folder(folder)) => repository
                .relative(&folder)
                .filter(|folder| is_built || !repository.tracks(folder)),
            _ => None,
        };
        sources::add(diff, [old, new], &repository, &commit, built.as_deref());
    }
}

/// What a baseline's file can't guard until it is updated.
fn unguarded(diff: &Diff, old: &Cassette, new: &Cassette) -> Option<String> {
    let paths = |cassette: &Cassette| {
        let pages = cassette.meta.crawl.iter().flat_map(|crawl| &crawl.pages);
        HashSet::<String>::from_iter(pages.map(|url| path_of(url).to_owned()))
    };
    let new_pages = paths(new).difference(&paths(old)).count();
    let mut mended: Vec<&str> = (diff.moves.iter())
        .filter(|moved| moved.kind == MoveKind::Improvement)
        .map(|moved| &*moved.id)
        .collect();
    mended.dedup();
    let parts = [(new_pages, "new page"), (mended.len(), "improved check")];
    let parts = Vec::from_iter(
        parts
            .iter()
            .filter(|(number, _)| *number > 0)
            .map(|(number, noun)| count(*number, noun)),
    );
    (!parts.is_empty()).then(|| {
        format!(
            "The baseline doesn't guard {} yet. Run again with --update.",
            parts.join(" and ")
        )
    })
}
