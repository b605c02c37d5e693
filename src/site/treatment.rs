//! What the server did with a crawler's request for home, beside what it did with a browser's.

use super::{Answer, End, Fetch, is_same_page};
use crate::cassette::{Cut, FailureKind};
use crate::formats::has_word;

/// A page with less text than this, where home has much more, is a notice.
const MAX_NOTICE_CHARS: usize = 500;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Treatment {
    Served,
    /// A 401 or a 403, which a borrowed name deserves if the real crawler is known by its address.
    Denied,
    /// Any other way of turning it away.
    Refused,
    /// No answer came in time, on any try.
    Stalled,
    Unknown,
}

pub(super) fn is_refusal(answer: &Answer, home: Option<&Answer>) -> bool {
    answer.status() >= 400
        || answer
            .wall_unless_copy_of(home.as_slice())
            .is_some_and(|wall| wall.is_challenge())
}

pub(super) fn treatment(fetch: &Fetch, home: Option<&Answer>) -> Treatment {
    let is_timeout = match &fetch.end {
        End::Answered(answer) => answer.response().cut == Some(Cut::Timeout),
        _ => fetch.failure_kind() == Some(FailureKind::Timeout),
    };
    let is_sent_away =
        !fetch.redirects.is_empty() && fetch.failure_kind() == Some(FailureKind::OutOfScope);
    match fetch.last() {
        Ok(answer) if matches!(answer.status(), 401 | 403) => Treatment::Denied,
        Ok(answer) if is_refusal(answer, home) => Treatment::Refused,
        Ok(answer) if home.is_some_and(|home| withholds(answer, home)) => Treatment::Refused,
        Ok(_) => Treatment::Served,
        Err(_) if fetch.is_lasting_failure() && is_timeout => Treatment::Stalled,
        Err(why) if why.is_absent() || fetch.is_lasting_failure() || is_sent_away => {
            Treatment::Refused
        }
        Err(_) => Treatment::Unknown,
    }
}

/// Whether a crawler got an empty body, or was led to a notice, where a browser got the page.
fn withholds(answer: &Answer, home: &Answer) -> bool {
    const NOTICES: [&str; 10] = [
        "blocked",
        "block",
        "denied",
        "forbidden",
        "banned",
        "bot",
        "bots",
        "notice",
        "paywall",
        "unavailable",
    ];
    let is_blank = |answer: &Answer| {
        let body = &answer.response().body;
        // Its start nearly always tells, and then a near copy of home needn't be rebuilt.
        body.prefix(1024).trim_ascii().is_empty() && body.bytes().trim_ascii().is_empty()
    };
    let is_notice = || {
        let chars = answer.page().text_len();
        has_word(answer.url().path(), &NOTICES)
            || (answer.media_type() != "text/markdown"
                && chars < MAX_NOTICE_CHARS
                && chars * 2 < home.page().text_len())
    };
    answer.response().cut.is_none()
        && ((is_blank(answer) && !is_blank(home))
            || (!is_same_page(answer.url(), home.url()) && is_notice()))
}
