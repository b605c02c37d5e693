//! Finding a link in a source file. Generators rewrite its folders and its ending, and keep its name.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::changes::is_source;
use super::pages::{has_name_of, name_of, page_of};
use crate::project::git::Repository;
use crate::report::SourceLine;

static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?:\b(?:href|src)=["']?|\]\()([^\s"'<>)]+)"#).expect("the pattern is valid")
});

/// A pattern for the link that this piece of a page holds: its fragment, or else the last name in its path.
pub(super) fn target(quoted: &str) -> Option<Regex> {
    let reference = REFERENCE.captures(quoted)?.get(1)?.as_str();
    let name = match reference.split_once('#') {
        Some((_, fragment)) if !fragment.is_empty() => format!("#{}", regex::escape(fragment)),
        _ => {
            let path = reference.split(['?', '#']).next()?.trim_end_matches('/');
            let name = regex::escape(name_of(path).last()?);
            format!(r#"(?:[/("'<=:]|\.\s|\]:\s)[\w-]*?\b{name}"#)
        }
    };
    Regex::new(&format!(r#"(?i){name}(?:\.\w|[/)#?"'>]|$)"#)).ok()
}

/// The line with the link in the one file that has the page's name. It need not have changed: its target may have.
pub(super) fn in_own_file(
    repository: &Repository,
    built: Option<&Path>,
    url: &str,
    target: &Regex,
) -> Option<SourceLine> {
    let page = page_of(url);
    let name = page.rsplit('/').next().filter(|name| !name.is_empty())?;
    let paths = repository
        .entries(&["ls-files", "-z", "--", &format!(":(icase)*{name}*")])
        .ok()?;
    let mut found: Vec<SourceLine> = (paths.into_iter())
        .filter(|path| has_name_of(path, &page) && is_source(path, built))
        .filter_map(|file| {
            let text = std::fs::read_to_string(repository.root.join(&file)).ok()?;
            let line = text.lines().position(|line| target.is_match(line))? + 1;
            Some(SourceLine { file, line })
        })
        .collect();
    found.pop().filter(|_| found.is_empty())
}
