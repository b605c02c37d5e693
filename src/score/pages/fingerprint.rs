//! What is kept of a served page to compare it with the other spellings of its URL.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::site::{Answer, CrawledPage};

/// What tells two served addresses with one stem apart.
#[derive(Clone, Copy)]
pub(super) struct Fingerprint {
    pub title: u64,
    /// Of its words in any order, which sorting a list doesn't change.
    pub words: u64,
    pub was_asked_as_agents: bool,
}

impl Fingerprint {
    pub fn of(page: &CrawledPage<'_>, answer: &Answer) -> Self {
        let html = answer.page();
        let words = html.text().split_whitespace().map(hash);
        Self {
            title: hash(html.title().map(|title| title.text())),
            words: words.fold(0, u64::wrapping_add),
            was_asked_as_agents: !page.as_agents.is_empty(),
        }
    }
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
