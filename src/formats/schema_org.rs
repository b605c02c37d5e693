//! schema.org's hierarchy of types, for the types that checks ask about.

use std::collections::HashSet;
use std::sync::LazyLock;

use foldhash::fast::RandomState;

/// Each type with each of its subtypes, in lower case.
static SUBTYPES: LazyLock<HashSet<(&str, &str), RandomState>> = LazyLock::new(|| {
    let rows = include_str!("schema_org.tsv")
        .lines()
        .filter_map(|row| row.split_once('\t'));
    rows.flat_map(|(ancestor, subtypes)| {
        subtypes.split(' ').map(move |subtype| (ancestor, subtype))
    })
    .collect()
});

/// Whether `kind` is `ancestor` or descends from it, in any letter case. `ancestor` must have a row in the table.
pub(crate) fn is_a(kind: &str, ancestor: &str) -> bool {
    let kind = kind.to_ascii_lowercase();
    let ancestor = ancestor.to_ascii_lowercase();
    SUBTYPES.contains(&(ancestor.as_str(), kind.as_str()))
}
