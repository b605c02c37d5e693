//! Finding a link in a source file. Generators rewrite its folders and its ending, and keep its name.

use std::collections::HashMap;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::changes::is_source;
use super::pages::{has_name_of, name_of, page_of};
use super::words;
use crate::formats::only;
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

/// The repository's source files, by the last word of their names.
pub(super) struct Files<'a> {
    root: &'a Path,
    by_last_word: HashMap<String, Vec<String>>,
}

impl<'a> Files<'a> {
    pub fn of(repository: &'a Repository, built: Option<&Path>) -> Self {
        let mut by_last_word: HashMap<String, Vec<String>> = HashMap::new();
        for path in repository.entries(&["ls-files", "-z"]).unwrap_or_default() {
            if let Some(word) = name_of(&path).pop().filter(|_| is_source(&path, built)) {
                by_last_word.entry(word).or_default().push(path);
            }
        }
        Self {
            root: &repository.root,
            by_last_word,
        }
    }

    /// The line with the link in the one file that has the page's name. It need not have changed: its target may have.
    pub fn line_with_link(&self, url: &str, target: &Regex) -> Option<SourceLine> {
        let page = page_of(url);
        let paths = self.by_last_word.get(&words::in_order(&page).last()?)?;
        let found = paths
            .iter()
            .filter(|path| has_name_of(path, &page))
            .filter_map(|file| {
                let text = std::fs::read_to_string(self.root.join(file)).ok()?;
                let line = text.lines().position(|line| target.is_match(line))? + 1;
                Some(SourceLine {
                    file: file.clone(),
                    line,
                })
            });
        only(found)
    }
}
