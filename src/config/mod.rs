//! `sitetape.toml`: named sites, and defaults for the commands.

mod apply;
mod assert;
mod draft;
mod environment;
mod record;
mod site;
mod syntax;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use schemars::JsonSchema;
use serde::Deserialize;
use url::Url;

pub(crate) use self::apply::Apply;
pub(crate) use self::assert::AssertKeys;
pub(crate) use self::draft::Draft;
pub(crate) use self::record::RecordKeys;
pub use self::site::SiteConfig;
pub(crate) use self::site::is_folder_name;
pub(crate) use self::syntax::split;
use crate::cassette::Cassette;
use crate::checks::rules::Rules;
use crate::diff::{Diff, Noise};
use crate::error::{Error, Result};
use crate::formats::prose::list;
use crate::formats::{charset, toml};
use crate::report::Report;

/// What a `sitetape.toml` says, so that a test gates a site as the command line does.
///
/// ```no_run
/// let config = sitetape::Config::open("sitetape.toml")?;
/// let shop = config.site("shop")?;
/// let cassette = sitetape::Cassette::open(shop.cassette())?;
/// assert!(shop.expectations()?.assess(&cassette)?.holds());
/// # Ok::<(), sitetape::Error>(())
/// ```
#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(
    title = "sitetape.toml",
    description = "Sites, and what must hold for them."
)]
pub struct Config {
    /// Each site, under the name that commands call it by.
    pub(crate) sites: BTreeMap<String, SiteConfig>,
    /// Rules of your own, for every site.
    rules: Rules,
    /// When `diff` and `try` exit with 1.
    #[serde(deserialize_with = "syntax::in_any_case")]
    pub(crate) fail_on: Option<FailOn>,
    /// Regular expressions for what varies on a site and is no change.
    noise: Vec<String>,
    /// How `score` replays a cassette.
    #[serde(deserialize_with = "syntax::in_any_case")]
    pub(crate) via: Option<Via>,
    /// Lets `api` and `mcp` scan loopback and private addresses.
    pub(crate) allow_private: bool,
}

/// The moves that fail a diff.
#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum FailOn {
    Regression,
    Change,
}

/// A way to replay, other than in process.
#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Via {
    Http,
}

impl Config {
    /// The file that commands read when no other is named.
    pub(crate) const FILE_NAME: &str = "sitetape.toml";

    /// Reads the file. Paths in it start from its folder.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let bytes = std::fs::read(path).map_err(|cause| Error::io("read", path, &cause))?;
        let folder = path.parent().unwrap_or(Path::new(""));
        Self::parse(&charset::decode(&bytes, ""), folder)
            .map_err(|error| error.about(path.display()))
    }

    fn parse(text: &str, folder: &Path) -> Result<Self> {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let mut config: Self = toml::parse(&text)?;
        for (name, site) in &mut config.sites {
            site.settle(name, folder, &config.rules)?;
            site.noise.extend_from_slice(&config.noise);
        }
        config.noise()?;
        Ok(config)
    }

    /// A site that the file doesn't list. What the file says of every site holds for it too.
    pub(crate) fn unnamed_site(&self, target: &str) -> SiteConfig {
        let mut site = SiteConfig::unnamed(target).with_rules(&self.rules);
        site.noise.clone_from(&self.noise);
        site
    }

    /// What the file and all of its sites count as noise.
    pub fn noise(&self) -> Result<Noise> {
        let of_sites = self.sites().flat_map(|site| &site.noise);
        Noise::new(BTreeSet::from_iter(self.noise.iter().chain(of_sites)))
    }

    /// The rules that hold for every site. [`SiteConfig::rules`] adds a site's own.
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// The site whose cassette or baseline is at this path, or else the one site that it is a recording of.
    pub(crate) fn site_of(&self, path: &Path, cassette: &Cassette) -> Option<&SiteConfig> {
        let by_path = self
            .sites()
            .find(|site| site.cassette() == path || site.baseline() == Some(path));
        let options = &cassette.meta.options;
        let is_recorded = |site: &SiteConfig| {
            site.is_at(&options.url) || options.preview.as_ref().is_some_and(|url| site.is_at(url))
        };
        by_path.or_else(|| self.only_site(is_recorded))
    }

    fn only_site(&self, fits: impl Fn(&SiteConfig) -> bool) -> Option<&SiteConfig> {
        match Vec::from_iter(self.sites().filter(|site| fits(site)))[..] {
            [only] => Some(only),
            _ => None,
        }
    }

    /// The rules of the one site at this address, or else those for every site.
    pub(crate) fn rules_at(&self, url: &Url) -> &Rules {
        let site = self.only_site(|site| site.is_at(url));
        site.map_or(&self.rules, SiteConfig::rules)
    }

    /// The rules of the site that the cassette at this path belongs to, or else those for every site.
    pub(crate) fn rules_of(&self, path: &Path, cassette: &Cassette) -> &Rules {
        let site = self.site_of(path, cassette);
        site.map_or(&self.rules, SiteConfig::rules)
    }

    /// The rules of every site.
    pub(crate) fn all_rules(&self) -> Rules {
        let of_sites = self.sites().map(SiteConfig::rules);
        of_sites.fold(Rules::default(), Rules::and).and(&self.rules)
    }

    /// Marks the failures that the site of the cassette at this path accepts.
    pub(crate) fn accepting(&self, report: Report, path: &Path, cassette: &Cassette) -> Report {
        match self.site_of(path, cassette) {
            Some(site) => report.accepting(&site.accept),
            None => report,
        }
    }

    /// The report of the cassette at this path, with its site's rules and accepted failures.
    pub(crate) fn score(&self, path: &Path, cassette: &Cassette) -> Result<Report> {
        let report = cassette.score_with(self.rules_of(path, cassette))?;
        Ok(self.accepting(report, path, cassette))
    }

    /// The diff of two cassettes, each with its path, under the rules of both and the file's noise.
    pub(crate) fn diff(&self, old: (&Path, &Cassette), new: (&Path, &Cassette)) -> Result<Diff> {
        let rules = (self.rules_of(old.0, old.1).clone()).and(self.rules_of(new.0, new.1));
        old.1.diff_under(new.1, &rules, &self.noise()?)
    }

    /// Every site, in the order of their names.
    pub fn sites(&self) -> impl Iterator<Item = &SiteConfig> {
        self.sites.values()
    }

    /// The site of this name. The error lists the names that there are.
    pub fn site(&self, name: &str) -> Result<&SiteConfig> {
        self.sites.get(name).ok_or_else(|| {
            let next = if self.sites.is_empty() {
                format!("add [sites.{name}] to sitetape.toml")
            } else {
                format!(
                    "sitetape.toml has {}",
                    list(&Vec::from_iter(self.sites.keys()))
                )
            };
            Error::invalid(format!("there is no site {name}; {next}"))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn error(text: &str) -> String {
        Config::parse(text, Path::new(""))
            .err()
            .unwrap()
            .to_string()
    }

    #[test]
    fn a_wrong_value_is_named_by_its_line_and_never_quoted() {
        for line in [
            "sites.a.record.header = 'Authorization: hunter2'",
            "sites.a.record.header = 'x, expected hunter2'",
            "sites.a.record.redact = [20262026]",
            "sites.a.record.timeout = 'hunter2'",
            "sites.a.record.concurrency = -20262026",
            "sites.a.record.dns-server = 'hunter2'",
            "sites.a.record.proxy = hunter2",
            "sites.a.record.proxy = 'hunter2",
            "sites.a = 'https://me:hunter2@tea.example'",
            "fail-on = 'hunter2'",
        ] {
            let message = error(&format!("# Our sites\n{line}\n"));
            assert!(message.starts_with("line 2: "), "{message}");
            assert!(
                !message.contains("hunter2") && !message.contains("2026"),
                "{message}"
            );
        }
    }

    #[test]
    fn an_error_says_what_belongs_there() {
        assert!(error("fail-on = 'worse'").ends_with("expected `regression` or `change`"));
        assert!(error("[sites.a]\nurll = 'x'").starts_with("line 2: unknown field `urll`"));
    }

    #[test]
    fn paths_start_from_the_folder_of_the_file() {
        let text = "[sites.shop]\nassert.baseline = 'main.cassette'";
        let config = Config::parse(text, Path::new("web")).unwrap();
        let shop = config.site("shop").unwrap();
        assert_eq!(shop.cassette(), Path::new("web/cassettes/shop.cassette"));
        assert_eq!(shop.baseline(), Some(Path::new("web/main.cassette")));
    }
}
