//! What changed and harmed nothing.

use super::account::Account;
use super::changed::Change;
use super::moves::Standing;
use crate::diff::{Diff, ProductChange, ProductField, QuietChange};
use crate::formats::prose::count;
use crate::render::words;

/// One kind of news, such as the pages that were edited.
pub(in crate::render) struct News {
    /// As in `12 pages were edited`.
    pub heading: String,
    pub entries: Vec<Entry>,
}

pub(in crate::render) struct Entry {
    /// What stands for it in a list on one line.
    pub name: String,
    pub summary: String,
    pub change: Change,
}

impl Entry {
    fn bare(summary: String) -> Self {
        Self {
            name: summary.clone(),
            summary,
            change: Change::default(),
        }
    }
}

impl News {
    /// `None` if there are no entries. The heading has their number, and the words for one or for several.
    fn of(words: [&str; 2], entries: impl Iterator<Item = Entry>) -> Option<Self> {
        let entries: Vec<Entry> = entries.collect();
        let heading = format!(
            "{} {}",
            entries.len(),
            words[usize::from(entries.len() > 1)]
        );
        (!entries.is_empty()).then_some(Self { heading, entries })
    }

    /// The events that are no regressions, for a brief telling.
    pub(super) fn of_events(accounts: &[Account<'_>]) -> Vec<Self> {
        let kinds = [
            (Standing::Better, ["improvement", "improvements"]),
            (
                Standing::NotComparable,
                ["result can't be compared", "results can't be compared"],
            ),
            (Standing::Harmless, ["harmless move", "harmless moves"]),
        ];
        let news = |(standing, words)| {
            let own = accounts
                .iter()
                .filter(|account| account.standing() == standing);
            let entry = |account: &Account<'_>| {
                // Only its cause tells why a result can't be compared.
                let causes = account.event.causes();
                let cause = causes
                    .first()
                    .filter(|_| standing == Standing::NotComparable)
                    .map(|cause| format!(" ({})", cause.summary));
                Entry {
                    summary: format!("{}{}", account.heading, cause.unwrap_or_default()),
                    ..Entry::bare(account.heading.clone())
                }
            };
            Self::of(words, own.map(entry))
        };
        kinds.into_iter().filter_map(news).collect()
    }
}

impl Diff {
    /// `is_full` adds the changes of markup, and the copies of edits in twins and in llms-full.txt.
    pub(super) fn news(&self, is_full: bool) -> Vec<News> {
        let is_of_new_pages = |change: &&QuietChange| !change.is_edit && !change.urls.is_empty();
        let items = self.moves.iter().flat_map(|moved| &moved.items);
        let moved_to: Vec<&String> = items.filter_map(|item| item.moved_to.as_ref()).collect();
        let is_renamed = |path: &String| {
            moved_to.contains(&path) || self.renames.iter().any(|rename| rename.has_moved_to(path))
        };
        let new_pages = (self.quiet.iter().filter(is_of_new_pages))
            .flat_map(|change| &change.urls)
            .map(|url| words::path(url))
            .filter(|path| !is_renamed(path));
        let products = self
            .products
            .iter()
            .map(|change| Entry::bare(product_summary(change)));
        let edits = self.edits.iter().map(|edit| Entry {
            name: words::path(&edit.url),
            summary: edit.summary.clone(),
            change: edit.change(),
        });
        let others = (self.quiet.iter())
            .filter(|change| !is_of_new_pages(change) && (is_full || !change.is_told))
            .map(|change| Entry {
                name: match change.urls.len() {
                    2.. => "parts that pages share".to_owned(),
                    _ => words::path(&change.url),
                },
                summary: change.summary.clone(),
                change: change.change(),
            });
        let markup = (self.markup_changes > 0 && !is_full).then(|| News {
            heading: format!(
                "Only markup or headers changed on {}",
                count(self.markup_changes, "page")
            ),
            entries: Vec::new(),
        });
        let news = [
            News::of(["change to a product", "changes to products"], products),
            News::of(["page is new", "pages are new"], new_pages.map(Entry::bare)),
            News::of(["page was edited", "pages were edited"], edits),
            News::of(["other change", "other changes"], others),
            markup,
        ];
        news.into_iter().flatten().collect()
    }
}

fn product_summary(change: &ProductChange) -> String {
    let spell = |value: &Option<String>| match value {
        Some(state) if change.field == ProductField::Availability => state.replace('_', " "),
        Some(value) => value.clone(),
        None => "unknown".to_owned(),
    };
    let path = words::path(&change.url);
    format!(
        "{path}: {} {} → {}",
        change.field,
        spell(&change.before),
        spell(&change.after)
    )
}
