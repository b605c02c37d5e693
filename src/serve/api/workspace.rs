//! What a coding agent may do in the project that its server was started in. A server over HTTP has no project.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::briefs;
use super::folder::lock;
use super::problem::Problem;
use super::progress::Caller;
use crate::config::{Config, SiteConfig, resolved};
use crate::project::{Check, CheckOptions};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct CheckSite {
    /// A site in sitetape.toml. Leave it out if there is one.
    site: Option<String>,
    /// A built folder of the project, in place of a site.
    folder: Option<String>,
    /// The URL that the folder is published at.
    #[serde(rename = "as")]
    public_url: Option<String>,
    /// The branch or commit to compare with, in place of the configured one.
    base: Option<String>,
    /// A cassette to compare with, relative to the server's folder.
    pub baseline: Option<String>,
}

/// Neither `..` nor a link may lead out of the project.
pub(super) fn folder_in(config: &Config, folder: &str) -> Result<PathBuf, Problem> {
    let project = config
        .file
        .as_deref()
        .and_then(Path::parent)
        .unwrap_or(Path::new(""));
    let path = resolved(&project.join(folder));
    if path.starts_with(resolved(project)) {
        Ok(path)
    } else {
        Err(Problem::new(
            403,
            format!("{folder} is outside the project; name a folder inside it"),
        ))
    }
}

/// The file as it is now, so that a new rule or acceptance counts. Whoever can edit it still can't choose a command.
fn reread(started_with: &Config) -> Result<Config, Problem> {
    let Some(file) = &started_with.file else {
        return Ok(started_with.clone());
    };
    let config = Config::open(file)?;
    let reach = |site: &SiteConfig| {
        json!([
            site.start,
            site.setup,
            site.url,
            site.record,
            site.cassette()
        ])
    };
    let is_known = |site: &SiteConfig| {
        started_with
            .site(site.name())
            .is_ok_and(|old| reach(old) == reach(site))
    };
    if config.sites().all(is_known) {
        return Ok(config);
    }
    Err(Problem::new(
        409,
        "sitetape.toml has another command, address or way to record than when this server started; ask the user to restart it",
    ))
}

/// `recordings` is the server's folder, which keeps the recording of a folder that is no configured site.
pub(super) fn check(
    config: &Config,
    recordings: &Path,
    input: CheckSite,
    baseline: Option<PathBuf>,
    caller: &Caller,
) -> Result<Value, Problem> {
    let config = reread(config)?;
    let target = match (&input.site, &input.folder) {
        (Some(_), Some(_)) => {
            return Err(Problem::new(400, "give a site or a folder, and not both"));
        }
        (Some(name), None) => Some(config.site(name)?.name().to_owned()),
        (None, Some(folder)) => Some(folder_in(&config, folder)?.to_string_lossy().into_owned()),
        (None, None) => None,
    };
    let mut options = CheckOptions {
        base: input.base,
        ..CheckOptions::default()
    };
    options.assert.baseline = baseline;
    // A server's credentials are for the name that the user gave it.
    options.record.public_url = input.public_url.filter(|_| input.folder.is_some());
    let mut sites = Check {
        config: &config,
        options: &options,
        monitor: caller,
    }
    .sites(target.as_deref())?;
    let site = sites.pop().filter(|_| sites.is_empty());
    let site = site
        .ok_or_else(|| Problem::new(400, "sitetape.toml has several sites; name one as `site`"))?;
    let cassette = match site.own_cassette() {
        Some(_) => site.name().to_owned(),
        None => {
            options.output = Some(recordings.join("check.cassette"));
            "check.cassette".to_owned()
        }
    };
    let assessment = Check {
        config: &config,
        options: &options,
        monitor: caller,
    }
    .run(site)?;
    let mut brief = briefs::of_assessment(assessment);
    brief["cassette"] = json!(cassette);
    brief["notes"] = json!(*lock(&caller.notes));
    Ok(brief)
}
