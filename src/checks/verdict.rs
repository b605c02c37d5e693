//! What a check decides, and short ways to say it.

use std::sync::Arc;

use crate::formats::prose::list;
use crate::formats::shorten;
use crate::report::{FaultItem, Severity, Source, State, findings_as_text};
use crate::site::{
    Answer, Cite, File, Known, Parsed, Reason, Unavailable, UnavailableKind, path_of,
};

/// More places than this add nothing for a reader.
pub(super) const MAX_CITES: usize = 8;

/// A check's decision on one target. A check either names its state, or lists findings whose severities decide it.
#[derive(Clone)]
pub(crate) struct Verdict {
    pub state: State,
    /// Why, in words for a person. No logic reads it.
    pub evidence: String,
    /// What the check read.
    pub cites: Vec<Cite>,
    pub faults: Vec<Fault>,
    /// Each thing at fault, for a check that can have many. A diff compares these as sets.
    pub items: Vec<Item>,
    /// It is inconclusive because an answer is cut off, or beyond one of our limits.
    pub is_unreadable: bool,
    /// Why it is inconclusive or not applicable, if it is.
    pub unavailable: Option<UnavailableKind>,
    /// The earlier journey step whose failure this one only passes on.
    pub blocked_by: Option<&'static str>,
}

/// A finding, with the places that show it.
#[derive(Clone)]
pub(crate) struct Fault {
    pub severity: Severity,
    pub message: String,
    pub cites: Vec<Cite>,
}

/// One thing at fault, such as a dead link.
#[derive(Clone)]
pub(crate) struct Item {
    /// What tells it from the check's other items, in any recording.
    pub name: Arc<str>,
    /// Where it stands.
    pub at: Cite,
    /// What is wrong with it. The thousands of links to one dead page share this.
    pub why: Arc<Unavailable>,
    /// What it shares with like items, such as all the code blocks that a twin lacks.
    pub kind: &'static str,
    /// A new one only warns.
    pub is_minor: bool,
    /// For a page that is gone: the path that has its content now.
    pub moved_to: Option<Box<str>>,
}

impl Item {
    pub fn new(name: impl Into<Arc<str>>, at: Cite, message: impl Into<String>) -> Self {
        Self::because(name, at, &Arc::new(Unavailable::absent(message)))
    }

    pub fn because(name: impl Into<Arc<str>>, at: Cite, why: &Arc<Unavailable>) -> Self {
        Self {
            name: name.into(),
            at,
            why: Arc::clone(why),
            kind: "",
            is_minor: false,
            moved_to: None,
        }
    }

    #[must_use]
    pub fn minor(self) -> Self {
        Self {
            is_minor: true,
            ..self
        }
    }

    /// The same, with one more place that shows the fault.
    #[must_use]
    pub fn shown_by(self, cite: Cite) -> Self {
        Self {
            why: Arc::new(Arc::unwrap_or_clone(self.why).at(cite)),
            ..self
        }
    }

    /// As a report gives it, with the bytes at its place.
    pub fn quoted(&self, parsed: &Parsed) -> FaultItem {
        FaultItem {
            message: shorten(&self.why.message, 400),
            at: Source::of(&self.at, parsed),
            moved_to: self.moved_to.as_deref().map(str::to_owned),
            name: self.name.to_string(),
            source: None,
        }
    }

    /// Where it stands, and then what shows that it is at fault.
    pub fn cites(&self) -> impl Iterator<Item = &Cite> {
        std::iter::once(&self.at).chain(&self.why.cites)
    }
}

impl Verdict {
    /// A fault that these items make up.
    pub fn of_items(state: State, evidence: String, items: Vec<Item>) -> Self {
        let citing = Self::citing(items.iter().flat_map(Item::cites).cloned());
        Self {
            state,
            evidence,
            items,
            ..citing
        }
    }

    /// A pass that read these places, until a finding lowers it.
    pub fn citing(cites: impl IntoIterator<Item = Cite>) -> Self {
        Self {
            state: State::Pass,
            evidence: findings_as_text(std::iter::empty()),
            cites: cites.into_iter().take(MAX_CITES).collect(),
            faults: Vec::new(),
            items: Vec::new(),
            is_unreadable: false,
            unavailable: None,
            blocked_by: None,
        }
    }

    /// One finding, at the one place that was read.
    pub fn of_finding(severity: Severity, message: impl Into<String>, cite: Cite) -> Self {
        Self::citing(cite.clone()).finding(severity, message, cite)
    }

    /// Adds a finding, if there is any place to show for it. A fault that repeats is one finding.
    #[must_use]
    pub fn finding(
        self,
        severity: Severity,
        message: impl Into<String>,
        cites: impl IntoIterator<Item = Cite>,
    ) -> Self {
        let cites: Vec<Cite> = cites.into_iter().take(MAX_CITES).collect();
        if cites.is_empty() {
            return self;
        }
        self.with_fault(Fault {
            severity,
            message: message.into(),
            cites,
        })
    }

    fn with_fault(mut self, fault: Fault) -> Self {
        let state = match fault.severity {
            Severity::Critical | Severity::High => State::Fail,
            Severity::Medium => State::Partial,
            Severity::Low | Severity::Info => State::Pass,
        };
        self.state = self.state.max(state);
        self.faults.push(fault);
        self.evidence = findings_as_text(self.faults.iter().map(|fault| fault.message.as_str()));
        self
    }

    /// A finding if the thing is plainly absent. Anything else leaves the check undecided.
    pub fn blame(severity: Severity, unavailable: &Unavailable) -> Known<Self> {
        if unavailable.is_absent() {
            Ok(Self::faulting(severity, unavailable))
        } else {
            Err(unavailable.clone())
        }
    }

    /// The same for a shopper, whom a wall stops as surely as an error does.
    pub fn stopped(severity: Severity, unavailable: &Unavailable) -> Known<Self> {
        match unavailable.kind {
            UnavailableKind::Absent | UnavailableKind::Hidden => {
                Ok(Self::faulting(severity, unavailable))
            }
            UnavailableKind::Unrecorded | UnavailableKind::NotApplicable => {
                Err(unavailable.clone())
            }
        }
    }

    fn faulting(severity: Severity, unavailable: &Unavailable) -> Self {
        let message = unavailable.in_full();
        let Unavailable { cites, reason, .. } = unavailable.clone();
        let blocked_by = match reason {
            Reason::NotReached { stopped_at } => Some(stopped_at),
            _ => None,
        };
        Self {
            blocked_by,
            cites: cites.clone(),
            ..Self::citing([])
        }
        .with_fault(Fault {
            severity,
            message,
            cites,
        })
    }

    /// The places of its findings, then all else that it read.
    pub fn every_cite(&self) -> impl Iterator<Item = &Cite> {
        self.faults
            .iter()
            .flat_map(|fault| &fault.cites)
            .chain(&self.cites)
    }
}

/// A check fails if what it needs is absent, and is inconclusive if that is unknown.
impl From<Unavailable> for Verdict {
    fn from(unavailable: Unavailable) -> Self {
        if unavailable.is_absent() {
            return Self::faulting(Severity::High, &unavailable);
        }
        Self {
            state: State::Inconclusive,
            evidence: unavailable.message,
            cites: unavailable.cites,
            unavailable: Some(unavailable.kind),
            is_unreadable: unavailable.reason == Reason::Unreadable,
            ..Self::citing([])
        }
    }
}

impl From<Known<Self>> for Verdict {
    fn from(decided: Known<Self>) -> Self {
        decided.unwrap_or_else(Self::from)
    }
}

pub(super) fn verdict(
    state: State,
    evidence: impl Into<String>,
    cites: impl IntoIterator<Item = Cite>,
) -> Known<Verdict> {
    Ok(Verdict {
        state,
        evidence: evidence.into(),
        ..Verdict::citing(cites)
    })
}

pub(super) fn pass(
    evidence: impl Into<String>,
    cites: impl IntoIterator<Item = Cite>,
) -> Known<Verdict> {
    verdict(State::Pass, evidence, cites)
}

pub(super) fn partial(
    evidence: impl Into<String>,
    cites: impl IntoIterator<Item = Cite>,
) -> Known<Verdict> {
    verdict(State::Partial, evidence, cites)
}

pub(super) fn fail(
    evidence: impl Into<String>,
    cites: impl IntoIterator<Item = Cite>,
) -> Known<Verdict> {
    verdict(State::Fail, evidence, cites)
}

/// Not applicable, and nothing is lost by that: a page without images needs no alt text.
pub(super) fn not_applicable(
    evidence: impl Into<String>,
    cites: impl IntoIterator<Item = Cite>,
) -> Known<Verdict> {
    Ok(Verdict {
        unavailable: Some(UnavailableKind::NotApplicable),
        ..verdict(State::NotApplicable, evidence, cites)?
    })
}

/// For a check whose requests the recorder makes for only some pages. A diff takes no note of which those are.
pub(super) fn not_asked(evidence: String, cite: Cite) -> Known<Verdict> {
    Ok(Verdict {
        state: State::NotApplicable,
        ..Unavailable::unrecorded(evidence).at(cite).into()
    })
}

/// Not applicable because a part of the site isn't there. A diff counts losing that part as a regression.
pub(super) fn gone(
    evidence: impl Into<String>,
    cites: impl IntoIterator<Item = Cite>,
) -> Known<Verdict> {
    Ok(Verdict {
        unavailable: Some(UnavailableKind::Hidden),
        ..verdict(State::NotApplicable, evidence, cites)?
    })
}

/// `pass` if the first condition holds, else `partial` if the second does, else `fail`.
pub(super) fn grade(passes: bool, is_partial: bool) -> State {
    if passes {
        State::Pass
    } else if is_partial {
        State::Partial
    } else {
        State::Fail
    }
}

/// For a check that has no way to fail.
pub(super) fn pass_or_partial(passes: bool) -> State {
    if passes { State::Pass } else { State::Partial }
}

pub(super) fn partial_or_fail(is_partial: bool) -> State {
    grade(false, is_partial)
}

pub(super) fn pass_or_fail(passes: bool) -> State {
    if passes { State::Pass } else { State::Fail }
}

/// Passes where `found` is. Otherwise it cites the place that was searched.
pub(super) fn presence(
    found: Option<Cite>,
    what: &str,
    otherwise: State,
    searched: &Answer,
) -> Known<Verdict> {
    let Some(cite) = found else {
        let evidence = format!("{} lacks {what}", searched.path());
        return verdict(otherwise, evidence, searched.cite());
    };
    let path = path_of(cite.key().map_or(searched.url(), |key| &key.url));
    pass(format!("{path} has {what}"), cite)
}

/// A verdict on a file, which is partial at best if a redirect led to it.
pub(super) fn of_file(file: &File, state: State, evidence: impl AsRef<str>) -> Known<Verdict> {
    let evidence = format!("{} {}", file.path(), evidence.as_ref());
    let Some(redirect) = file.redirect.as_ref().filter(|_| state == State::Pass) else {
        return verdict(state, evidence, file.cite_start());
    };
    let from = redirect.path();
    partial(
        format!("{evidence}, but only after a redirect from {from}"),
        [redirect.cite_header("location"), file.cite_start()],
    )
}

/// A document of the right kind passes unless it has gaps.
pub(super) fn of_document(file: &File, kind: &str, gaps: &[String]) -> Known<Verdict> {
    if gaps.is_empty() {
        return of_file(file, State::Pass, format!("is {kind}"));
    }
    let evidence = format!("is {kind} that lacks {}", list(gaps));
    of_file(file, State::Partial, evidence)
}

/// A text file passes when it is longer than `minimum` characters, and has one of `media_types`, if any are named.
pub(super) fn of_text(file: &File, minimum: usize, media_types: &[&str]) -> Known<Verdict> {
    let chars = file.chars();
    let media_type = file.media_type();
    if chars <= minimum {
        of_file(file, State::Fail, format!("has only {chars} characters"))
    } else if media_types.is_empty() || media_types.contains(&media_type.as_str()) {
        let evidence = format!("is served, with {chars} characters");
        of_file(file, State::Pass, evidence)
    } else {
        let wanted = media_types.join(" or ");
        let evidence = format!("{} is served as {media_type:?}, not {wanted}", file.path());
        partial(evidence, file.cite_header("content-type"))
    }
}
