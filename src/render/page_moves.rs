//! The moves of many pages, as people read them.

use std::collections::{BTreeMap, HashSet};

use crate::diff::{Move, ProductChange, ProductField};
use crate::formats::prose::count;

const TEMPLATES_NAMED: usize = 3;

/// Which pages the moves touched, such as `/docs/* (340 of 340 pages)`. `None` if no move is about pages.
pub(super) fn reach(moves: &[&Move]) -> Option<String> {
    let mut templates: BTreeMap<&str, (HashSet<&String>, usize)> = BTreeMap::new();
    for moved in moves {
        if let Some(template) = &moved.template {
            let (urls, _) = templates
                .entry(template)
                .or_insert_with(|| (HashSet::new(), moved.template_size));
            urls.extend(&moved.urls);
        }
    }
    let noun = if moves.iter().all(|moved| moved.on_new_pages) {
        "new page"
    } else {
        "page"
    };
    let mut largest_first: Vec<_> = templates.into_iter().collect();
    largest_first.sort_by_key(|(_, (urls, _))| std::cmp::Reverse(urls.len()));
    let others = largest_first.len().saturating_sub(TEMPLATES_NAMED);
    let named = largest_first.iter().take(if others == 1 {
        usize::MAX
    } else {
        TEMPLATES_NAMED
    });
    let mut parts: Vec<String> = named
        .map(|(template, (urls, size))| {
            format!("{template} ({} of {})", urls.len(), count(*size, noun))
        })
        .collect();
    parts.extend((others > 1).then(|| format!("{others} more templates")));
    (!parts.is_empty()).then(|| parts.join(", "))
}

impl ProductChange {
    /// The product's path, and the change.
    pub(super) fn summary(&self) -> String {
        let path = url::Url::parse(&self.url).map_or_else(
            |_| self.url.clone(),
            |url| crate::site::path_of(&url).to_owned(),
        );
        let spell = |value: &Option<String>| match value {
            Some(state) if self.field == ProductField::Availability => state.replace('_', " "),
            Some(value) => value.clone(),
            None => "unknown".to_owned(),
        };
        format!(
            "{path}: {} {} → {}",
            self.field,
            spell(&self.before),
            spell(&self.after)
        )
    }
}
