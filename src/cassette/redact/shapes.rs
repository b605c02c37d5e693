//! The secrets that need no name, since their shape gives them away.

use std::sync::LazyLock;

use regex::Regex;

use super::named_values::compile;
use crate::cassette::secrets::looks_random;

pub(super) fn web_tokens(text: &str) -> impl Iterator<Item = &str> {
    static JWT: LazyLock<Regex> =
        LazyLock::new(|| compile(r"eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]*"));
    JWT.find_iter(text).map(|token| token.as_str())
}

/// What follows `Bearer`, and the keys that Stripe, GitHub, GitLab, Slack, Shopify and the makers of models issue.
pub(super) fn api_keys(text: &str) -> impl Iterator<Item = &str> {
    static BEARER: LazyLock<Regex> = LazyLock::new(|| compile("Bearer BARE"));
    static PREFIXED: LazyLock<Regex> = LazyLock::new(|| {
        compile(
            r"(?-u:\b)(?:[sr]k_(?:live|test)_|whsec_|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|shp(?:at|ss|ca|pa)_|sk-(?:proj|ant)-)([A-Za-z0-9_-]{16,})",
        )
    });
    let matches = BEARER
        .captures_iter(text)
        .chain(PREFIXED.captures_iter(text));
    matches
        .map(|groups| groups.extract::<1>().1[0])
        .filter(|key| looks_random(key))
}

/// The lines of each private key in PEM. They are scrubbed one by one, since each echo spells their ends its own way.
pub(super) fn private_keys(text: &str) -> impl Iterator<Item = Vec<&str>> {
    static PEM: LazyLock<Regex> =
        LazyLock::new(|| compile("-----BEGIN [A-Z ]*PRIVATE KEY-----([^-]+)-----END"));
    static LINE_END: LazyLock<Regex> = LazyLock::new(|| compile(r"\s|\\+[nr]|<br ?/?>"));
    PEM.captures_iter(text).map(|groups| {
        let lines = LINE_END.split(groups.extract::<1>().1[0]);
        lines.filter(|line| looks_random(line)).collect()
    })
}

/// The paths that may hold a key, such as `/reset-password/KEY`.
pub(super) fn keyed_paths(text: &str) -> impl Iterator<Item = &str> {
    static KEYED_PATH: LazyLock<Regex> = LazyLock::new(|| {
        compile(
            r"(?i-u)/[a-z_-]*(?:reset|password|invit|magic|token|verify|confirm|activate|preview|share|private|unsubscribe)[a-z_-]*/[a-z0-9_.~/-]{12,}",
        )
    });
    KEYED_PATH.find_iter(text).map(|path| path.as_str())
}
