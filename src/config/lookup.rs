//! Which site of `sitetape.toml` a target or a recording is, however it is spelled.

use std::path::Path;

use super::target::{Address, Target, is_same_path};
use super::{Config, SiteConfig};
use crate::cassette::Cassette;
use crate::diff::History;
use crate::error::Result;
use crate::gate::{Baseline, Policy};
#[cfg(feature = "record")]
use crate::record::recorder::Recorder;

/// What is known of a recording that tells its site.
#[derive(Default)]
pub(crate) struct Recording<'a> {
    file: Option<&'a Path>,
    /// The folder that it is of, as the recording's own working directory saw it.
    folder: Option<&'a Path>,
    /// The server that answered.
    server: Option<&'a str>,
    public_url: Option<&'a str>,
}

impl<'a> Recording<'a> {
    pub fn new(file: Option<&'a Path>, cassette: &'a Cassette) -> Self {
        let options = &cassette.meta.options;
        let server = options.preview.as_ref().unwrap_or(&options.url);
        Self {
            file,
            folder: options.folder.as_deref().map(Path::new),
            server: options.folder.is_none().then_some(server.as_str()),
            public_url: Some(cassette.url()),
        }
    }

    pub fn in_file(path: &'a Path) -> Self {
        Self {
            file: Some(path),
            ..Self::default()
        }
    }

    pub fn published_at(public_url: Option<&'a str>) -> Self {
        Self {
            public_url,
            ..Self::default()
        }
    }

    /// The one that a recorder is about to make.
    #[cfg(feature = "record")]
    pub fn planned(recorder: &'a Recorder) -> Self {
        let server = (recorder.folder.is_none()).then_some(recorder.target.as_str());
        Self {
            file: None,
            folder: recorder.folder.as_deref(),
            server,
            public_url: recorder.options.public_url.as_deref().or(server),
        }
    }
}

/// What shows that a recording is of a site, the weakest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sign {
    PublicUrl,
    Source,
    File,
}

fn is_same_site(a: Option<&str>, b: Option<&str>) -> bool {
    match (a.and_then(Address::parse), b.and_then(Address::parse)) {
        (Some(a), Some(b)) => a.is_same_site(&b),
        _ => false,
    }
}

impl SiteConfig {
    fn sign_of(&self, recording: &Recording<'_>) -> Option<Sign> {
        let mut files = self.baseline().into_iter().chain([self.cassette()]);
        if (recording.file).is_some_and(|file| files.any(|own| is_same_path(own, file))) {
            return Some(Sign::File);
        }
        let mut public_url = self.public_url();
        let is_source = match self.target() {
            // It was recorded from here, or from the folder of `sitetape.toml`.
            Ok(Target::Folder(own)) => recording.folder.is_some_and(|folder| {
                is_same_path(&own, folder) || is_same_path(&own, &self.folder.join(folder))
            }),
            Ok(Target::Url(own)) => {
                let is_source = is_same_site(Some(&own), recording.server);
                public_url = public_url.or(Some(own));
                is_source
            }
            // It has no URL, or that needs a variable which is not set.
            Err(_) => false,
        };
        if is_source {
            return Some(Sign::Source);
        }
        is_same_site(public_url.as_deref(), recording.public_url).then_some(Sign::PublicUrl)
    }

    /// The site, for a command that names it by this URL.
    fn at_url(self, given: &str) -> Self {
        let own = match self.target() {
            Ok(Target::Url(own)) => Address::parse(&own),
            _ => None,
        };
        let target = Target::Url(given.to_owned());
        let is_own = own.zip(Address::parse(given));
        if !is_own.is_some_and(|(own, given)| own.is_same_server(&given)) {
            self.at(target)
        } else if given.contains(['@', '?']) {
            // It brings credentials of its own.
            self.spelled(target)
        } else {
            self
        }
    }
}

impl Config {
    /// The sites for which these recordings have the strongest sign. Of two equal signs, the earlier recording's wins.
    fn sites_of(&self, recordings: &[Recording<'_>]) -> Vec<&SiteConfig> {
        let strength = |site: &SiteConfig| {
            let signs = recordings.iter().rev().map(|one| site.sign_of(one));
            (signs.enumerate())
                .filter_map(|(rank, sign)| Some((sign?, rank)))
                .max()
        };
        let ranked: Vec<_> = self.sites().map(|site| (strength(site), site)).collect();
        let best = ranked.iter().filter_map(|(strength, _)| *strength).max();
        (ranked.into_iter())
            .filter(|(strength, _)| best.is_some() && *strength == best)
            .map(|(_, site)| site)
            .collect()
    }

    /// The one site that these recordings are of.
    pub(crate) fn site_of(&self, recordings: &[Recording<'_>]) -> Option<&SiteConfig> {
        match self.sites_of(recordings)[..] {
            [only] => Some(only),
            _ => None,
        }
    }

    /// The site of a recording or of its baseline, or else one that has only what the file says of all.
    pub(crate) fn site_or_unnamed(
        &self,
        new: Recording<'_>,
        baseline: Option<&Baseline>,
    ) -> SiteConfig {
        let old = baseline.map_or_else(Recording::default, |baseline| match &baseline.cassette {
            Some(cassette) => Recording::new(Some(&baseline.path), cassette),
            None => Recording::in_file(&baseline.path),
        });
        let site = self.site_of(&[new, old]).cloned();
        site.unwrap_or_else(|| SiteConfig::unnamed(&self.common))
    }

    pub(crate) fn policy_of(&self, recordings: &[Recording<'_>]) -> &Policy {
        let site = self.site_of(recordings);
        site.map_or(&self.common, |site| &site.policy)
    }

    /// The policy for the cassette in this file.
    pub(crate) fn policy_at(&self, file: &Path, cassette: &Cassette) -> &Policy {
        self.policy_of(&[Recording::new(Some(file), cassette)])
    }

    /// Whether a file is a site's baseline, or the one that a flag has `given`.
    pub(crate) fn is_baseline(&self, given: Option<&Path>, file: &Path) -> bool {
        let mut baselines = self.sites().filter_map(SiteConfig::baseline).chain(given);
        baselines.any(|baseline| is_same_path(baseline, file))
    }

    /// The history of these files, each under its own site's policy.
    pub(crate) fn history<'a>(&self, files: impl Iterator<Item = &'a Path>) -> Result<History> {
        History::with_policies(files.map(|file| {
            let cassette = Cassette::open(file)?;
            let policy = self.policy_at(file, &cassette);
            Ok((cassette, policy))
        }))
    }

    /// The sites that a command's argument names: by name, cassette, folder or URL.
    pub(crate) fn sites_named(&self, text: &str) -> Vec<SiteConfig> {
        let path = Path::new(text);
        if let Some(site) = self.sites.get(text).filter(|_| !path.is_file()) {
            return vec![site.clone()];
        }
        let is_at_path = |site: &&SiteConfig| {
            site.sign_of(&Recording::in_file(path)).is_some()
                || matches!(site.target(), Ok(Target::Folder(own)) if is_same_path(&own, path))
        };
        let at_path: Vec<_> = self.sites().filter(is_at_path).cloned().collect();
        if !at_path.is_empty() || path.exists() {
            return at_path;
        }
        let at_url = self.sites_of(&[Recording {
            server: Some(text),
            ..Recording::published_at(Some(text))
        }]);
        (at_url.into_iter())
            .map(|site| site.clone().at_url(text))
            .collect()
    }

    /// A site that the file doesn't list.
    pub(crate) fn unnamed_site(&self, target: Target) -> SiteConfig {
        SiteConfig::unnamed(&self.common).spelled(target)
    }
}
