//! What a team's rules need from a recording, beyond the crawl's own choice of pages.

use url::Url;

use crate::cassette::Agent;
use crate::formats::glob::PathGlob;

/// A path or a glob, and what to ask about its pages.
pub(crate) struct Demand {
    pub pattern: PathGlob,
    pub except: Vec<PathGlob>,
    pub what: Demanded,
}

#[derive(Debug)]
pub(crate) enum Demanded {
    AnswerTo(Agent),
    /// All that the site checks read: the page, its twin, and its copies for agents.
    WholeVisit,
}

impl Demand {
    pub(super) fn covers(&self, url: &Url) -> bool {
        self.pattern.matches(url) && !self.except.iter().any(|glob| glob.matches(url))
    }
}
