//! That nothing got worse since the baseline, and that enough was recorded to tell.

use super::accepted::Accepted;
use super::assessment::Expectation;
use crate::diff::Diff;
use crate::formats::prose::list;

pub(super) fn of_lost_coverage(diff: &Diff, accepted: &Accepted<'_>) -> Option<Expectation> {
    let lost: Vec<&str> = (diff.lost_coverage.iter().copied())
        .filter(|id| accepted.reason::<&str>(id, &[]).is_none())
        .collect();
    let first = diff.moves.iter().find(|moved| lost.contains(&moved.id))?;
    Some(Expectation {
            name: "no coverage lost since the baseline".to_owned(),
            met: false,
            found: format!("no answers for {}", lost.join(", ")),
            accepted: None,
            details: vec![
                format!("{} ({}): {}.", first.caption.title, first.id, first.evidence),
                "Record again, with a lower --rate if a limiter is at work. --allow-coverage-loss makes this a warning."
                    .to_owned(),
            ],
            is_undecided: true,
            check: None,
        })
}

pub(super) fn of_regressions(diff: &Diff, accepted: &Accepted<'_>) -> Expectation {
    let (mut open, mut reasons) = (Vec::new(), Vec::new());
    for moved in diff.regressions() {
        match accepted.reason(moved.id, &moved.urls) {
            Some(reason) => reasons.push(format!("{}: {reason}", moved.id)),
            None => open.push(moved.id),
        }
    }
    open.dedup();
    reasons.dedup();
    Expectation {
        name: "no regression from the baseline".to_owned(),
        met: open.is_empty(),
        is_undecided: false,
        check: None,
        found: if open.is_empty() {
            "none".to_owned()
        } else {
            list(&open)
        },
        accepted: (open.is_empty() && !reasons.is_empty()).then(|| reasons.join("; ")),
        details: (!open.is_empty())
            .then(|| {
                "If the change is meant, update the baseline: run again with --update, or in a test with SITETAPE_UPDATE=1."
                    .to_owned()
            })
            .into_iter()
            .collect(),
    }
}
