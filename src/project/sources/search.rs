//! Which of the changed files caused a fault, and on which line.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use super::changes::{ChangedFile, ChangedLine};
use super::pages::{self, Role, page_of};
use super::words::{self, Words, weight};
use crate::Cassette;
use crate::formats::only;
use crate::report::SourceLine;

/// A line quotes a fault if they share this much of the one's or the other's changed words, in percent.
const MIN_OVERLAP: usize = 60;
const MIN_SHARED_WEIGHT: usize = 4;
/// A fault with more words than this is prose, in which a short line's words turn up by chance.
const FEW_WORDS: usize = 12;
const MIN_WEIGHT_IN_PROSE: usize = 16;
/// The same change on more pages than this is no one page's doing.
const FEW_PAGES: usize = 2;
/// The scope of a check, a file's type and a value's spelling say nothing about a fault's subject.
const NO_TOPIC: [&str; 10] = [
    "page", "site", "rule", "text", "html", "txt", "xml", "http", "https", "content",
];

/// The names of tags and attributes, which a generator adds to what an author wrote.
static MARKUP_NAMES: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"</?[\w-]+|\b(?:class|id)="[^"]*"|[\w-]+="#).expect("the pattern is valid")
});
/// What makes a line more than prose: a setting, a tag, a template's or a component's syntax, a link, a heading or a fence.
static SYNTAX: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^\s*(?:[\w.-]+\s*[:=]|[#`~:|+-])|[<{}]|\]\(").expect("the pattern is valid")
});

/// One change in one response, with all the checks and pages that it moved.
pub(super) struct Fault<'a> {
    pub url: &'a str,
    pub removed: &'a str,
    pub added: &'a str,
    pub checks: Vec<&'a str>,
    /// The pages that changed in this way.
    pub pages: HashSet<String>,
    /// The pages that moved because this response did, as those that link to it.
    pub dependents: HashSet<String>,
    /// It is on a new page, and older pages newly fail the same check.
    pub is_in_siblings_too: bool,
}

pub(super) struct Search {
    files: Vec<(ChangedFile, Role)>,
    /// The pages whose own file changed.
    touched: HashSet<String>,
}

/// A file that may have caused the fault.
#[derive(Clone, Copy)]
struct Suspect<'a> {
    file: &'a ChangedFile,
    /// It makes the page, and the fault is the page's own.
    is_own: bool,
}

/// The words that one side of a fault has, and the other lacks.
struct Quote {
    all: Words,
    /// Without the names of tags and attributes.
    written: Words,
}

impl Search {
    pub fn new(files: Vec<ChangedFile>, cassettes: [&Cassette; 2]) -> Self {
        let roles = pages::roles(&files, cassettes);
        let mut touched = HashSet::new();
        for role in &roles {
            if let Role::Page { own: pages, .. } = role {
                touched.extend(pages.iter().cloned());
            }
        }
        Self {
            touched,
            files: files.into_iter().zip(roles).collect(),
        }
    }

    /// The evidence is tried from the strongest down, and each kind must single one file out.
    pub fn source_of(&self, fault: &Fault<'_>) -> Option<SourceLine> {
        let suspects = self.suspects(fault);
        let own: Vec<Suspect<'_>> = suspects
            .iter()
            .copied()
            .filter(|suspect| suspect.is_own)
            .collect();
        if let Some(gone) = only(own.iter().filter(|suspect| suspect.file.is_gone_or_moved())) {
            return Some(at(gone.file, 1));
        }
        let quotes = [
            Quote::of(fault.removed, fault.added),
            Quote::of(fault.added, fault.removed),
        ];
        if let Some(quoted) = best_quoted(&suspects, &quotes) {
            return Some(quoted);
        }

        if fault.is_in_siblings_too {
            return None;
        }

        let topic = topic_of(fault, &quotes);
        let is_about = |suspect: &&Suspect<'_>| suspect.is_about(&topic);
        let is_prose_edit =
            |suspect: &Suspect<'_>| suspect.is_own && !suspect.file.changes_more_than_prose();
        let likely: Vec<Suspect<'_>> = suspects
            .iter()
            .copied()
            .filter(|suspect| !is_prose_edit(suspect))
            .collect();
        // One page's own settings most likely did it. Several pages that changed alike may as well share a template.
        let is_local = fault.pages.len() <= FEW_PAGES;
        let is_widespread =
            self.is_widespread(&fault.pages) || self.is_widespread(&fault.dependents);
        let mut telling = likely
            .iter()
            .filter(|suspect| (suspect.is_own && is_local) || is_about(suspect));
        let chosen = match (telling.next(), telling.next()) {
            (Some(one), None) => one,
            (Some(_), Some(_)) => only(
                likely
                    .iter()
                    .filter(is_about)
                    .filter(|suspect| suspect.is_own),
            )?,
            // A page that came, went or has other settings also changes the lists that it is on.
            (None, _) if !is_widespread && own.is_empty() && self.may_change_lists() => {
                return None;
            }
            // A file that was cleared, and yet says what the fault does, was cleared too soon.
            (None, _) if self.is_quoted_elsewhere(&suspects, &quotes) => return None,
            (None, _) => only(suspects.iter())?,
        };
        chosen.line_about(&topic).map(|line| at(chosen.file, line))
    }

    /// The added line with this link, in the page's own file or else in the one shared file that has it.
    pub fn line_with_link(&self, url: &str, target: &Regex) -> Option<SourceLine> {
        let page = page_of(url);
        let with_link = |is_wanted: &dyn Fn(&Role) -> bool| {
            only(
                self.files
                    .iter()
                    .filter(|(_, role)| is_wanted(role))
                    .filter_map(|(file, _)| {
                        let line = file
                            .lines
                            .iter()
                            .find(|line| line.is_added && target.is_match(&line.text))?;
                        Some(at(file, line.number))
                    }),
            )
        };
        with_link(&|role| role.makes(&page))
            .or_else(|| with_link(&|role| matches!(role, Role::Shared(_))))
    }

    /// Whether most of these pages have no changed file of their own.
    fn is_widespread(&self, pages: &HashSet<String>) -> bool {
        let untouched = pages.difference(&self.touched).count();
        untouched > FEW_PAGES && 2 * untouched > pages.len()
    }

    fn suspects(&self, fault: &Fault<'_>) -> Vec<Suspect<'_>> {
        let page = page_of(fault.url);
        let is_pages_own = !self.is_widespread(&fault.pages);
        let is_dependents_own =
            !self.is_widespread(&fault.dependents) && !self.touched.contains(&page);
        let is_about_no_page = fault.pages.is_empty() && fault.dependents.is_empty();
        let is_linked = |own: &String| {
            let is_in = |text: &str| {
                text.match_indices(own.as_str())
                    .any(|(at, _)| is_end_of_page(&text[at + own.len()..]))
            };
            !own.is_empty() && (is_in(fault.removed) || is_in(fault.added))
        };
        let is_own = |own: &String| {
            (is_pages_own && *own == page)
                || (is_dependents_own && fault.dependents.contains(own))
                || (is_about_no_page && is_linked(own))
        };
        // A section's page may hold settings for all that are under it.
        let is_above = |own: &String| {
            let folder = format!("{own}/");
            fault
                .pages
                .iter()
                .chain([&page])
                .any(|under| under.starts_with(&folder))
        };
        let is_named = |file: &ChangedFile| {
            let name = file.old_path.rsplit('/').next().unwrap_or_default();
            [fault.url, fault.removed, fault.added]
                .iter()
                .any(|text| text.contains(name))
        };
        let mut suspects = Vec::new();
        for (file, role) in &self.files {
            let is_own = match role {
                Role::Page { own: pages, .. } | Role::Shared(pages) => pages.iter().any(is_own),
                Role::Asset => is_named(file),
                Role::Unpublished => false,
            };
            let may_reach = match role {
                Role::Shared(_) => true,
                Role::Page { own, shown_on } => {
                    let is_reached = |own: &String| *own == page || is_above(own) || is_linked(own);
                    (shown_on.contains(&page) || own.iter().any(is_reached))
                        && file.changes_more_than_prose()
                }
                Role::Asset | Role::Unpublished => false,
            };
            suspects.extend((is_own || may_reach).then_some(Suspect { file, is_own }));
        }
        suspects
    }

    fn is_quoted_elsewhere(&self, suspects: &[Suspect<'_>], [_, added]: &[Quote; 2]) -> bool {
        let is_cleared = |file: &&ChangedFile| {
            !suspects
                .iter()
                .any(|suspect| suspect.file.path == file.path)
        };
        let lines = self
            .files
            .iter()
            .map(|(file, _)| file)
            .filter(is_cleared)
            .flat_map(|file| &file.lines);
        lines
            .filter(|line| line.is_added)
            .any(|line| added.shared_with(line) > 0)
    }

    fn may_change_lists(&self) -> bool {
        self.files
            .iter()
            .any(|(file, role)| matches!(role, Role::Page { .. }) && file.changes_more_than_prose())
    }
}

/// After a page's path there may be a last slash or a file's ending, and no more of a path.
fn is_end_of_page(rest: &str) -> bool {
    let rest = rest.strip_prefix('/').unwrap_or(rest);
    rest.starts_with("index.")
        || !rest.starts_with(|c: char| c.is_alphanumeric() || "-_".contains(c))
}

/// The file with a line that says what the fault does, if no other's comes close.
fn best_quoted(suspects: &[Suspect<'_>], quotes: &[Quote; 2]) -> Option<SourceLine> {
    let best_line = |suspect: &Suspect<'_>| {
        let lines = suspect.file.lines.iter().rev();
        let scored = lines.map(|line| {
            (
                quotes[usize::from(line.is_added)].shared_with(line),
                line.number,
            )
        });
        let (score, line) = scored
            .max_by_key(|(score, _)| *score)
            .filter(|(score, _)| *score > 0)?;
        Some((score, suspect.is_own, at(suspect.file, line)))
    };
    let mut quoted: Vec<_> = suspects.iter().filter_map(best_line).collect();
    let best = quoted.iter().map(|(score, ..)| *score).max()?;
    quoted.retain(|(score, ..)| 3 * score > 2 * best);
    if quoted.len() > 1 {
        quoted.retain(|(_, is_own, _)| *is_own);
    }
    only(quoted.into_iter()).map(|(.., source)| source)
}

/// The words that a setting for this fault would have: its checks' names, its file's, and those of a short quote.
fn topic_of(fault: &Fault<'_>, quotes: &[Quote; 2]) -> Words {
    let page = page_of(fault.url);
    let file = page.rsplit('/').next().filter(|name| name.contains('.'));
    let mut topic: Words = fault
        .checks
        .iter()
        .copied()
        .chain(file)
        .flat_map(words::in_order)
        .collect();
    for quote in quotes.iter().filter(|quote| quote.all.len() <= FEW_WORDS) {
        topic.extend(quote.written.iter().cloned());
    }
    topic.retain(|word| word.len() >= MIN_SHARED_WEIGHT && !NO_TOPIC.contains(&word.as_str()));
    topic
}

impl Quote {
    fn of(own: &str, other: &str) -> Self {
        let all = &words::of(own) - &words::of(other);
        Self {
            written: &words::of(&MARKUP_NAMES.replace_all(own, " ")) & &all,
            all,
        }
    }

    /// The weight of the words that a line shares with it, or 0 if that may be chance.
    fn shared_with(&self, line: &ChangedLine) -> usize {
        let shared = weight(self.all.intersection(&line.words));
        let is_most = |part: usize, whole: &Words| {
            part >= MIN_SHARED_WEIGHT && 100 * part >= MIN_OVERLAP * weight(whole)
        };
        let is_most_of_quote = is_most(
            weight(self.written.intersection(&line.words)),
            &self.written,
        );
        let is_most_of_line = is_most(shared, &line.words)
            && (self.all.len() <= FEW_WORDS || shared >= MIN_WEIGHT_IN_PROSE);
        if is_most_of_quote || is_most_of_line {
            shared
        } else {
            0
        }
    }
}

impl Suspect<'_> {
    fn is_about(&self, topic: &Words) -> bool {
        let name = self.file.path.rsplit('/').next().unwrap_or_default();
        !words::of(name).is_disjoint(topic)
            || self.file.lines.iter().any(|line| line.is_about(topic))
    }

    /// The first changed line that has to do with the fault. `None` for a file that has no lines, such as a submodule.
    fn line_about(&self, topic: &Words) -> Option<usize> {
        let lines = || self.file.lines.iter();
        let line = (lines().find(|line| line.is_about(topic) && !line.words.is_empty()))
            .or_else(|| lines().find(|line| SYNTAX.is_match(&line.text)))
            .or_else(|| lines().next());
        line.map(|line| line.number)
            .or(self.file.is_gone_or_moved().then_some(1))
    }
}

impl ChangedLine {
    fn is_about(&self, topic: &Words) -> bool {
        let is_on_topic = |word: String| topic.iter().any(|own| word.starts_with(own.as_str()));
        SYNTAX.is_match(&self.text) && words::in_order(&self.text).any(is_on_topic)
    }
}

impl ChangedFile {
    fn changes_more_than_prose(&self) -> bool {
        self.is_gone_or_moved()
            || self.old.is_none()
            || self.lines.iter().any(|line| SYNTAX.is_match(&line.text))
    }
}

fn at(file: &ChangedFile, line: usize) -> SourceLine {
    SourceLine {
        file: file.path.clone(),
        line,
    }
}
