//! The patterns of the finder, which match bytes and know only ASCII.

use regex::bytes::{Regex, RegexBuilder};

pub(super) fn compile(pattern: &str) -> Regex {
    let regex = RegexBuilder::new(pattern).unicode(false).build();
    regex.expect("the pattern is fixed, and a test compiles it")
}
