//! Awaiting many probes at once.

/// Like `join!`, but each result is named beside the future that gives it.
macro_rules! concurrently {
    ($(let $result:pat = $future:expr;)+) => {
        let ($($result,)+) = futures_util::join!($($future),+);
    };
}

pub(super) use concurrently;
