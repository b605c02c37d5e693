//! What a check is, and the verdicts that it can give.

pub(super) use crate::formats::prose::{count, list};
use crate::report::{State, Tier};
use crate::site::{Answer, Cite, File, Known, LackKind, Site};

pub(crate) struct Check {
    /// Permanent: scripts and baselines name it.
    pub id: &'static str,
    pub weight: u32,
    pub tier: Tier,
    pub title: &'static str,
    pub rule: &'static str,
    pub why: &'static str,
    pub fix: &'static str,
    /// `?` on something absent fails the check, and on something unknown makes it inconclusive.
    pub judge: fn(&Site) -> Known<Verdict>,
}

#[derive(Clone)]
pub(crate) struct Verdict {
    pub state: State,
    pub evidence: String,
    pub cites: Vec<Cite>,
    /// Why it has no points, if it has none.
    pub lack: Option<LackKind>,
}

impl Check {
    pub fn evaluate(&self, site: &Site) -> Verdict {
        (self.judge)(site).unwrap_or_else(|lack| {
            let state = if lack.is_absent() { State::Fail } else { State::Inconclusive };
            Verdict { state, lack: (!lack.is_absent()).then_some(lack.kind), evidence: lack.reason, cites: lack.cites }
        })
    }
}

pub(super) fn verdict(
    state: State,
    evidence: impl Into<String>,
    cites: impl IntoIterator<Item = Cite>,
) -> Known<Verdict> {
    Ok(Verdict { state, evidence: evidence.into(), cites: cites.into_iter().take(8).collect(), lack: None })
}

pub(super) fn pass(evidence: impl Into<String>, cites: impl IntoIterator<Item = Cite>) -> Known<Verdict> {
    verdict(State::Pass, evidence, cites)
}

pub(super) fn partial(evidence: impl Into<String>, cites: impl IntoIterator<Item = Cite>) -> Known<Verdict> {
    verdict(State::Partial, evidence, cites)
}

pub(super) fn fail(evidence: impl Into<String>, cites: impl IntoIterator<Item = Cite>) -> Known<Verdict> {
    verdict(State::Fail, evidence, cites)
}

/// Not applicable, and nothing is lost by that: a page without images needs no alt text.
pub(super) fn moot(evidence: impl Into<String>, cites: impl IntoIterator<Item = Cite>) -> Known<Verdict> {
    Ok(Verdict { lack: Some(LackKind::Moot), ..verdict(State::NotApplicable, evidence, cites)? })
}

/// Not applicable because a part of the site isn't there. A diff counts losing that part as a regression.
pub(super) fn gone(evidence: impl Into<String>, cites: impl IntoIterator<Item = Cite>) -> Known<Verdict> {
    Ok(Verdict { lack: Some(LackKind::Hidden), ..verdict(State::NotApplicable, evidence, cites)? })
}

pub(super) fn grade(passes: bool, is_partial: bool) -> State {
    if passes {
        State::Pass
    } else if is_partial {
        State::Partial
    } else {
        State::Fail
    }
}

/// Passes where `found` is. Otherwise it cites the place that was searched.
pub(super) fn presence(found: Option<Cite>, what: &str, otherwise: State, searched: &Answer) -> Known<Verdict> {
    match found {
        Some(cite) => {
            let path = if let Cite::Answer(answer, _) = &cite { answer.path() } else { searched.path() };
            pass(format!("{path} has {what}"), cite)
        }
        None => verdict(otherwise, format!("{} lacks {what}", searched.path()), searched.cite()),
    }
}

/// A verdict on a file, which is partial at best if a redirect led to it.
pub(super) fn of_file(file: &File, state: State, evidence: impl AsRef<str>) -> Known<Verdict> {
    let evidence = format!("{} {}", file.path(), evidence.as_ref());
    match file.redirect.as_ref().filter(|_| state == State::Pass) {
        Some(redirect) => partial(
            format!("{evidence}, but only after a redirect from {}", redirect.path()),
            [redirect.cite_header("location"), file.cite_start()],
        ),
        None => verdict(state, evidence, file.cite_start()),
    }
}

/// A document of the right kind passes unless it has gaps.
pub(super) fn of_document(file: &File, kind: &str, gaps: &[String]) -> Known<Verdict> {
    if gaps.is_empty() {
        of_file(file, State::Pass, format!("is {kind}"))
    } else {
        of_file(file, State::Partial, format!("is {kind} that lacks {}", list(gaps)))
    }
}

/// A text file passes when it is longer than `minimum` characters, and has one of `media_types`, if any are named.
pub(super) fn of_text(file: &File, minimum: usize, media_types: &[&str]) -> Known<Verdict> {
    let (chars, media_type) = (file.chars(), file.media_type());
    if chars <= minimum {
        of_file(file, State::Fail, format!("has only {chars} characters"))
    } else if media_types.is_empty() || media_types.contains(&media_type.as_str()) {
        of_file(file, State::Pass, format!("is served, with {chars} characters"))
    } else {
        partial(
            format!("{} is served as {media_type:?}, not {}", file.path(), media_types.join(" or ")),
            file.cite_header("content-type"),
        )
    }
}
