//! `sitetape.toml`: named sites, and defaults for the commands.

mod draft;
mod environment;
mod lookup;
mod shell;
mod site;
mod target;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::de::IntoDeserializer;
use serde::{Deserialize, Deserializer};

pub(crate) use self::draft::Draft;
pub(crate) use self::lookup::Recording;
pub use self::site::SiteConfig;
pub(crate) use self::target::{Target, is_same_path, resolved};
use crate::checks::rules::Rules;
use crate::diff::Noise;
use crate::error::{Error, Result};
use crate::formats::prose::list;
use crate::formats::{charset, toml};
use crate::gate::{FailOn, Policy};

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
    /// The moves that fail a site. With it, `diff` and `try` exit with 1 too.
    #[serde(deserialize_with = "in_any_case")]
    fail_on: Option<FailOn>,
    /// Regular expressions for what varies on a site and is no change.
    noise: Vec<String>,
    /// The branch that `check` compares every site with, unless the site names another or a baseline.
    base: Option<String>,
    /// How `score` replays a cassette.
    #[serde(deserialize_with = "in_any_case")]
    pub(crate) via: Option<Via>,
    /// Lets `api` and `mcp` scan loopback and private addresses.
    pub(crate) allow_private: bool,
    /// What holds for a site that the file doesn't list.
    #[serde(skip)]
    common: Policy,
    /// The file, unless there is none.
    #[serde(skip)]
    pub(crate) file: Option<PathBuf>,
}

/// A way to replay, other than in process.
#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Via {
    Http,
}

/// One of an enum's names, in any letter case.
fn in_any_case<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
) -> Result<Option<T>, D::Error> {
    let name = String::deserialize(deserializer)?.trim().to_lowercase();
    T::deserialize(name.into_deserializer()).map(Some)
}

impl Config {
    /// The file that commands read when no other is named.
    pub(crate) const FILE_NAME: &str = "sitetape.toml";

    /// Reads the file. Paths in it start from its folder.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let bytes = std::fs::read(path).map_err(|cause| Error::io("read", path, &cause))?;
        let folder = path.parent().unwrap_or(Path::new(""));
        let config = Self::parse(&charset::decode(&bytes, ""), folder)
            .map_err(|error| error.about(path.display()))?;
        Ok(Self {
            file: Some(path.to_owned()),
            ..config
        })
    }

    fn parse(text: &str, folder: &Path) -> Result<Self> {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let mut config: Self = toml::parse(&text)?;
        config.common.fail_on = config.fail_on;
        config.common.rules = config.rules.clone();
        config.common.noise = Noise::new(&config.noise)?;
        for (name, site) in &mut config.sites {
            site.assert.fail_on = site.assert.fail_on.or(config.fail_on);
            if site.base.is_none() && site.baseline().is_none() {
                site.base.clone_from(&config.base);
            }
            site.settle(name, folder, &config.rules, &config.noise)?;
        }
        Ok(config)
    }

    /// Reads the `sitetape.toml` of the working directory, or the nearest above it in the same repository.
    /// With none, there are no sites.
    pub(crate) fn discover() -> Result<Self> {
        let here = std::env::current_dir().unwrap_or_default();
        let mut relative = PathBuf::new();
        for folder in here.ancestors() {
            if folder != here && is_shared(folder) {
                break;
            }
            if folder.join(Self::FILE_NAME).exists() {
                return Self::open(relative.join(Self::FILE_NAME));
            }
            if folder.join(".git").exists() {
                break;
            }
            relative.push("..");
        }
        Ok(Self::default())
    }

    /// The rules that hold for every site. [`SiteConfig::rules`] adds a site's own.
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// The rules of every site.
    pub(crate) fn all_rules(&self) -> Rules {
        let of_sites = self.sites().map(SiteConfig::rules);
        of_sites.fold(Rules::default(), Rules::and).and(&self.rules)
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
                format!("sitetape.toml has {}", list(self.sites.keys()))
            };
            Error::invalid(format!("there is no site {name}; {next}"))
        })
    }
}

/// Anyone can leave a file in a folder such as `/tmp`, and its start command would run.
#[cfg(unix)]
fn is_shared(folder: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;

    const STICKY: u32 = 0o1000;
    (folder.metadata()).is_ok_and(|metadata| metadata.permissions().mode() & STICKY != 0)
}

#[cfg(not(unix))]
fn is_shared(_folder: &Path) -> bool {
    false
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
            "sites.a.record.pages = 'hunter2'",
            "sites.a.assert.min-level = 'hunter2'",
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
        assert!(
            error("fail-on = 'worse'")
                .ends_with("expected one of `regression`, `warning`, `change`")
        );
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
