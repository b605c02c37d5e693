//! The pages that a rule is about.

use schemars::JsonSchema;
use serde::Deserialize;
use url::Url;

use crate::formats::glob::PathGlob;

/// A path or a glob, or a list of them.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(try_from = "OneOrMany")]
pub(super) struct PageSet(#[schemars(with = "Vec<String>")] Vec<PathGlob>);

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "this must be a path or a list of paths")]
enum OneOrMany {
    One(String),
    Many(Vec<String>),
}

impl TryFrom<OneOrMany> for PageSet {
    type Error = &'static str;

    fn try_from(given: OneOrMany) -> Result<Self, Self::Error> {
        let patterns = match given {
            OneOrMany::One(pattern) => vec![pattern],
            OneOrMany::Many(patterns) => patterns,
        };
        let globs: Result<Vec<_>, _> = patterns.iter().map(|pattern| pattern.parse()).collect();
        globs.map(Self).map_err(|_| "this is not a path or a glob; write it like /pricing/ or /docs/**, without the host")
    }
}

impl PageSet {
    pub fn patterns(&self) -> &[PathGlob] {
        &self.0
    }

    pub fn matches(&self, url: &Url) -> bool {
        self.0.iter().any(|pattern| pattern.matches(url))
    }

    pub fn globs(&self) -> impl Iterator<Item = &PathGlob> {
        self.0.iter().filter(|pattern| pattern.has_wildcard())
    }

    pub fn paths(&self) -> impl Iterator<Item = &PathGlob> {
        self.0.iter().filter(|pattern| !pattern.has_wildcard())
    }
}
