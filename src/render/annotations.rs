//! GitHub Actions' annotations, and the account of a move that CI formats share.

use std::collections::{BTreeSet, HashMap};
use std::fmt;

use super::diff::LINES_SHOWN;

use super::{join, plain, words};
use crate::diff::{Cause, Diff, Move, Severity};
use crate::formats::prose::list;
use crate::gate::{Assessment, Expectation};
use crate::report::SourceLine;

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
        plain(&format!(
            "{} ({}): {}, {}",
            self.title(),
            self.name(),
            self.states(),
            self.standing().word()
        ))
    }

    /// Its evidence, each cause with its changed bytes, and its fix.
    pub(crate) fn details(&self) -> Vec<String> {
        let mut lines: Vec<String> = self.notes().iter().map(|note| plain(note)).collect();
        lines.extend(self.pages().map(|pages| plain(&format!("On {pages}."))));
        lines.extend(self.causes.iter().flat_map(quoted));
        lines.extend(self.fix_line());
        lines
    }

    /// `None` if it is not about pages.
    fn pages(&self) -> Option<String> {
        let paths = Vec::from_iter(self.urls.iter().map(|url| words::path(url)));
        (!paths.is_empty()).then(|| list(&paths))
    }

    fn fix_line(&self) -> Option<String> {
        self.caption.fix.map(|fix| format!("Fix: {fix}"))
    }

    /// Each place to edit, with what there is to say of it. The first has the whole account, and stands alone
    /// when no place is known.
    pub(super) fn accounts(&self) -> Vec<Account<'_>> {
        let of_causes =
            (self.causes.iter()).filter_map(|cause| Some((cause.source.as_ref()?, quoted(cause))));
        let of_items = (self.items.iter())
            .filter_map(|item| Some((item.source.as_ref()?, vec![plain(&item.message)])));
        let mut seen = BTreeSet::new();
        let mut places = of_causes
            .chain(of_items)
            .filter(|(source, _)| seen.insert(*source));
        let first = Account {
            source: places.next().map(|(source, _)| source),
            lines: [vec![self.headline()], self.details()].concat(),
        };
        let further = places.map(|(source, lines)| Account {
            source: Some(source),
            lines: [
                vec![self.headline()],
                lines,
                Vec::from_iter(self.fix_line()),
            ]
            .concat(),
        });
        std::iter::once(first).chain(further).collect()
    }
}

/// A move, as told at one place.
pub(super) struct Account<'a> {
    pub source: Option<&'a SourceLine>,
    pub lines: Vec<String>,
}

fn quoted(cause: &Cause) -> Vec<String> {
    let mut lines = vec![plain(&cause.place)];
    lines.extend(cause.lines(LINES_SHOWN).iter().map(ToString::to_string));
    lines
}

/// The moves of one cause share an annotation at each place to edit. The first tells it, and the others are named.
fn annotate_cause<'a>(moves: &[&'a Move], severity: Severity) -> Vec<Annotation<'a>> {
    let mut annotations: Vec<Annotation<'a>> = Vec::new();
    for moved in moves {
        for account in moved.accounts() {
            let is_there = |earlier: &&mut Annotation<'_>| {
                account.source.is_none() || earlier.source == account.source
            };
            let Some(earlier) = annotations.iter_mut().find(is_there) else {
                annotations.push(Annotation {
                    severity,
                    title: moved.name(),
                    source: account.source,
                    lines: account.lines,
                });
                continue;
            };
            let pages = moved.pages().map(|pages| format!(", on {pages}"));
            let also = format!("Also: {}{}", moved.headline(), pages.unwrap_or_default());
            earlier.lines.push(also);
            // On another template, the same check may have found other items.
            if !moved.items.is_empty() && earlier.title == moved.name() {
                earlier.lines.extend(moved.notes());
            }
        }
    }
    annotations
}

impl Diff {
    /// A GitHub Actions annotation for each cause of an error or a warning, and a plain line for each other move.
    pub fn to_github(&self) -> String {
        self.annotations(|moved| moved.severity == Some(Severity::Error))
    }

    /// The same, with an error for each move that `fails`.
    pub(crate) fn annotations(&self, fails: impl Fn(&Move) -> bool) -> String {
        let warnings = self.warnings.iter().map(|warning| Annotation {
            severity: Severity::Warning,
            title: "diff".to_owned(),
            source: None,
            lines: vec![warning.clone()],
        });
        let mut lines = in_turns(warnings.chain(self.annotate_causes(&fails)).collect());
        let others = (self.told_moves()).filter(|moved| severity_of(moved, &fails).is_none());
        lines.extend(others.map(|moved| format!("ok {}", moved.headline())));
        lines.extend(self.moves.is_empty().then(|| "No check moved.".to_owned()));
        join(lines)
    }

    /// In the order of the report, which has the costliest first.
    fn annotate_causes(&self, fails: impl Fn(&Move) -> bool) -> Vec<Annotation<'_>> {
        let mut annotations = Vec::new();
        for event in self.events() {
            for severity in [Severity::Error, Severity::Warning] {
                let mut moves = event.moves.clone();
                moves.retain(|moved| severity_of(moved, &fails) == Some(severity));
                annotations.extend(annotate_cause(&moves, severity));
            }
        }
        annotations
    }
}

/// An error that doesn't fail the gate was accepted, and is not marked.
pub(super) fn severity_of(moved: &Move, fails: impl Fn(&Move) -> bool) -> Option<Severity> {
    if fails(moved) {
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
    /// A GitHub Actions annotation for each cause of an error or a warning, and for each expectation that isn't met.
    pub fn to_github(&self) -> String {
        let fails = |moved: &Move| self.open_regressions.contains(moved);
        let causes = (self.diff.iter()).flat_map(|diff| diff.annotate_causes(fails));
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
