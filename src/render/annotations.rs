//! GitHub Actions' annotations, and the words that the formats for CI share.

use std::collections::HashMap;
use std::fmt;

use super::diff::account::Account;
use super::diff::events::Event;
use super::diff::lines::{Line, in_brief};
use super::diff::text::as_text;
use super::{TextStyle, join, plain};
use crate::diff::{Diff, Move, Severity};
use crate::gate::{Assessment, Expectation};
use crate::report::SourceLine;

/// A longer list is cut, and its rest counted.
const MAX_NOTES: usize = 100;

/// A workflow command. Nothing in its text can end it, or start another.
struct Annotation<'a> {
    severity: Severity,
    title: String,
    source: Option<&'a SourceLine>,
    lines: Vec<String>,
}

impl fmt::Display for Annotation<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let data = |text: &str| plain(text).replace('%', "%25");
        let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
        write!(f, "::{} ", level(self.severity))?;
        if let Some(source) = self.source {
            write!(f, "file={},line={},", property(&source.file), source.line)?;
        }
        // The log shows only the message, so that has the source too.
        let source = self.source.map(ToString::to_string);
        let lines = Vec::from_iter(source.iter().chain(&self.lines).map(|line| data(line)));
        let title = property(&self.title);
        write!(f, "title=sitetape {title}::{}", lines.join("%0A"))
    }
}

/// The word for it in annotations and in SARIF.
pub(super) fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
    }
}

/// The runner keeps only the first ten errors of a step, and as many warnings. So each check has its first
/// annotation before any has its second, and thirty dead links can't hide a lost page.
fn in_turns(annotations: Vec<Annotation<'_>>) -> Vec<String> {
    let mut counts = HashMap::new();
    let mut numbered = Vec::new();
    for annotation in annotations {
        let turn = counts
            .entry((level(annotation.severity), annotation.title.clone()))
            .or_insert(0_usize);
        *turn += 1;
        numbered.push((*turn, annotation));
    }
    numbered.sort_by_key(|(turn, annotation)| (annotation.severity, *turn));
    Vec::from_iter(numbered.iter().map(|(_, one)| one.to_string()))
}

impl Move {
    pub(crate) fn headline(&self) -> String {
        let title = self.title();
        let standing = self.standing().word();
        plain(&format!(
            "{title} ({}): {}, {standing}",
            self.name(),
            self.states()
        ))
    }
}

/// An event, as told at one place.
pub(super) struct Entry<'a> {
    pub source: Option<&'a SourceLine>,
    pub lines: Vec<String>,
}

impl<'a> Account<'a> {
    /// What happened, with its items, its changed bytes and its fix. It is safe to print.
    fn as_lines(&self) -> Vec<String> {
        let mut details = in_brief(self, MAX_NOTES);
        details.retain(|line| !matches!(line, Line::Blank | Line::Heading(..) | Line::Sources(_)));
        let details = as_text(&details, TextStyle::default());
        let details = details.iter().map(|line| line.trim().to_owned());
        std::iter::once(self.title()).chain(details).collect()
    }

    fn title(&self) -> String {
        plain(&format!(
            "{} ({})",
            self.heading,
            self.event.check_ids().join(", ")
        ))
    }

    /// One for each place to edit. The first has the whole account, and stands alone when no place is known.
    pub(super) fn entries(&self) -> Vec<Entry<'a>> {
        let first = Entry {
            source: self.sources.first().copied(),
            lines: self.as_lines(),
        };
        let further = self.sources.iter().skip(1).map(|&source| {
            let items = self.event.moves.iter().flat_map(|moved| &moved.items);
            let there = items.filter(|item| item.source.as_ref() == Some(source));
            let mut lines = vec![self.title()];
            lines.extend(there.map(|item| plain(&item.message)));
            lines.extend(self.fix.iter().map(|fix| plain(&format!("Fix: {fix}"))));
            Entry {
                source: Some(source),
                lines,
            }
        });
        std::iter::once(first).chain(further).collect()
    }
}

impl Diff {
    /// A GitHub Actions annotation for each error and warning at each place to edit, and a plain line for each other move.
    pub fn to_github(&self) -> String {
        let warnings = self.warnings.iter().map(|warning| Annotation {
            severity: Severity::Warning,
            title: "diff".to_owned(),
            source: None,
            lines: vec![warning.clone()],
        });
        let mut lines = in_turns(warnings.chain(self.annotate_events()).collect());
        let others = (self.told_moves()).filter(|moved| severity_of(moved).is_none());
        lines.extend(others.map(|moved| format!("ok {}", moved.headline())));
        lines.extend(self.moves.is_empty().then(|| "No check moved.".to_owned()));
        join(lines)
    }

    /// In the order of the report, which has the costliest first.
    fn annotate_events(&self) -> Vec<Annotation<'_>> {
        let mut annotations = Vec::new();
        for event in self.events() {
            let severities = event.moves.iter().filter_map(|moved| severity_of(moved));
            let Some(severity) = severities.min() else {
                continue;
            };
            let title = event.lead().name();
            annotations.extend(
                Account::of(event)
                    .entries()
                    .into_iter()
                    .map(|entry| Annotation {
                        severity,
                        title: title.clone(),
                        source: entry.source,
                        lines: entry.lines,
                    }),
            );
        }
        annotations
    }

    /// One move as an event of its own, for the formats that have a result for each check.
    pub(super) fn account_of<'a>(&'a self, moved: &'a Move) -> Account<'a> {
        let mut event = Event::new(self);
        event.add(moved);
        Account::of(event)
    }

    #[cfg(feature = "cli")]
    pub(crate) fn details_of(&self, moved: &Move) -> String {
        self.account_of(moved).as_lines().join("\n")
    }
}

/// An error that doesn't fail the gate was accepted, and is not marked.
pub(super) fn severity_of(moved: &Move) -> Option<Severity> {
    if moved.fails_gate {
        Some(Severity::Error)
    } else {
        moved.severity.filter(|own| *own == Severity::Warning)
    }
}

impl Expectation {
    pub(super) fn account(&self) -> Vec<String> {
        [vec![self.headline()], self.details.clone()].concat()
    }
}

impl Assessment {
    /// A GitHub Actions annotation for each error and warning at each place to edit, and for each expectation that isn't met.
    pub fn to_github(&self) -> String {
        let causes = self.diff.iter().flat_map(Diff::annotate_events);
        let unmet = self.results.iter().filter(|result| !result.met);
        let unmet = unmet.map(|result| Annotation {
            severity: Severity::Error,
            title: result.label(),
            source: None,
            lines: result.account(),
        });
        let met = self.results.iter().filter(|result| result.met);
        let met = met.map(|result| format!("ok {}", result.headline()));
        join(met.chain(in_turns(causes.chain(unmet).collect())).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn error<'a>(title: &str, source: Option<&'a SourceLine>) -> Annotation<'a> {
        Annotation {
            severity: Severity::Error,
            title: title.to_owned(),
            source,
            lines: vec!["50% gone".to_owned()],
        }
    }

    #[test]
    fn a_files_name_cannot_end_its_property() {
        let source = SourceLine {
            file: "a,line=9::b%.md".to_owned(),
            line: 3,
        };
        assert_eq!(
            error("page.links", Some(&source)).to_string(),
            "::error file=a%2Cline=9%3A%3Ab%25.md,line=3,title=sitetape page.links::a,line=9::b%25.md:3%0A50%25 gone"
        );
    }

    #[test]
    fn many_faults_of_one_check_do_not_push_another_out_of_the_first_ten() {
        let links = (0..30).map(|_| error("page.links", None));
        let lines = in_turns(links.chain([error("page.served", None)]).collect());
        assert_eq!(lines.len(), 31);
        assert!(lines[1].contains("page.served"), "{}", lines[1]);
    }
}
