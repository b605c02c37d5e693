//! How much of a diff is told in a given room. Text and Markdown only dress these lines.

use indexmap::IndexSet;

use super::account::Account;
use super::changed::{ChangedLine, LINES_SHOWN};
use super::moves::{Note, Standing};
use super::news::News;
use crate::diff::{Diff, Move};
use crate::formats::shorten;

/// A diff that harms nothing has at most this many lines, apart from its cautions.
const HARMLESS_LINES: usize = 5;
/// The news has no more than this beside regressions.
const NEWS_LINES: usize = 3;
/// Ever fewer notes for each event, until all the events fit.
const NOTES_SHOWN: [usize; 6] = [20, 10, 7, 5, 3, 2];
const FEW_NOTES: usize = 7;
const NAMES_SHOWN: usize = 3;
const NOTE_CHARS: usize = 240;

pub(in crate::render) enum Line<'a> {
    Blank,
    /// An event, with the checks that it moved.
    Heading(Standing, String, String),
    /// The lines to edit.
    Sources(String),
    Note(Note),
    /// Where the changed lines that follow stand.
    Place(String),
    Changed(ChangedLine),
    /// Our own text, with code spans.
    Fix(String),
    Checks(Vec<&'a Move>),
    Caution(String),
    /// A line that belongs to no event.
    Plain(String),
}

/// How much there is room for.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::render) enum Room {
    Lines(usize),
    Everything,
}

impl Diff {
    /// All that follows the verdict, which takes a line of the room.
    pub(in crate::render) fn lines_within(&self, room: Room) -> Vec<Line<'_>> {
        let mut accounts: Vec<Account<'_>> = self.events().into_iter().map(Account::of).collect();
        let regressions = accounts.partition_point(|account| account.standing().is_regression());
        let has_moved_scores = self.has_moved_scores();
        let scores = || Line::Plain(self.scores());
        let mut lines = Vec::from_iter(has_moved_scores.then(scores));
        let mut after = Vec::from_iter(self.cautions().into_iter().map(Line::Caution));
        let Room::Lines(room) = room else {
            lines.append(&mut after);
            lines.extend(accounts.iter().flat_map(in_full));
            lines.extend(self.news(true).iter().flat_map(|news| {
                std::iter::once(Line::Blank).chain(news_in_full(news, usize::MAX))
            }));
            lines.push(Line::Blank);
            lines.extend((!has_moved_scores).then(scores));
            lines.extend(self.adjustments().map(Line::Plain));
            return lines;
        };
        let mut others = accounts.split_off(regressions);
        others.retain(|account| regressions == 0 || account.standing() != Standing::Harmless);
        let mut news = News::of_events(&others);
        news.extend(self.news(false));
        if regressions == 0 {
            let room = HARMLESS_LINES - 1 - lines.len();
            lines.append(&mut after);
            lines.extend(news_within(&news, room));
            return lines;
        }
        after.extend(news_in_brief(&news, NEWS_LINES));
        if !after.is_empty() {
            after.insert(0, Line::Blank);
        }
        let room = room.saturating_sub(1 + lines.len() + after.len());
        lines.extend(events_within(&accounts, room));
        lines.append(&mut after);
        lines
    }

    /// The regressions alone, for a step of a history.
    pub(in crate::render) fn regression_lines(&self, room: Room) -> Vec<Line<'_>> {
        let accounts = self.events().into_iter().map(Account::of);
        match room {
            Room::Everything => accounts.flat_map(|account| in_full(&account)).collect(),
            Room::Lines(room) => {
                let regressions = accounts.filter(|account| account.standing().is_regression());
                events_within(&regressions.collect::<Vec<_>>(), room)
            }
        }
    }
}

/// The fullest telling that fits. The first event is always told, and those that aren't are counted.
fn events_within<'a>(accounts: &[Account<'a>], room: usize) -> Vec<Line<'a>> {
    let tell = |shown: usize, notes: usize| {
        let mut lines = Vec::new();
        for account in &accounts[..shown] {
            // Warnings give way to errors.
            let is_lesser = account.standing() != accounts[0].standing();
            lines.extend(in_brief(
                account,
                if is_lesser { notes.div_ceil(4) } else { notes },
            ));
        }
        if shown < accounts.len() {
            lines.extend([Line::Blank, Line::Plain(left_out(&accounts[shown..]))]);
        }
        lines
    };
    // An event takes three lines at least.
    let most = accounts.len().min((room / 3).max(1));
    let gravest = accounts
        .partition_point(|account| account.standing() == accounts[0].standing())
        .min(most);
    // Warnings are left out before an error's items get few. No one list should take most of the room.
    let notes_shown = NOTES_SHOWN.into_iter().filter(|notes| 2 * notes < room);
    let with_gravest = notes_shown.flat_map(|notes| {
        let fewest = if notes > FEW_NOTES { most } else { gravest };
        (fewest..=most).rev().map(move |shown| (shown, notes))
    });
    let with_fewer = (1..gravest)
        .rev()
        .map(|shown| (shown, NOTES_SHOWN[NOTES_SHOWN.len() - 1]));
    let mut tellings = with_gravest
        .chain(with_fewer)
        .map(|(shown, notes)| tell(shown, notes));
    (tellings.find(|lines| lines.len() <= room)).unwrap_or_else(|| tell(most.min(1), 1))
}

fn left_out(accounts: &[Account<'_>]) -> String {
    let standings = accounts.iter().map(Account::standing);
    let ids: IndexSet<_> = accounts
        .iter()
        .flat_map(|account| account.event.check_ids())
        .collect();
    format!(
        "Left out: {} ({}). --verbose shows all.",
        super::headline::tally(standings),
        first_few(ids)
    )
}

/// The first names, and how many more there are.
fn first_few(names: impl IntoIterator<Item = impl ToString>) -> String {
    let mut names: Vec<String> = names.into_iter().map(|name| name.to_string()).collect();
    if names.len() <= NAMES_SHOWN + 1 {
        return names.join(", ");
    }
    let rest = names.split_off(NAMES_SHOWN).len();
    format!("{} and {rest} more", names.join(", "))
}

fn head<'a>(account: &Account<'_>, sources: String) -> Vec<Line<'a>> {
    let checks = first_few(account.event.check_ids());
    let mut lines = vec![
        Line::Blank,
        Line::Heading(account.standing(), account.heading.clone(), checks),
    ];
    lines.extend((!sources.is_empty()).then_some(Line::Sources(sources)));
    lines
}

fn foot<'a>(account: &Account<'_>) -> impl Iterator<Item = Line<'a>> {
    let remarks = account
        .remarks
        .iter()
        .map(|remark| Line::Note(remark.clone().into()));
    remarks.chain(account.fix.clone().map(Line::Fix))
}

pub(in crate::render) fn in_brief<'a>(account: &Account<'_>, most: usize) -> Vec<Line<'a>> {
    let mut lines = head(account, first_few(&account.sources));
    let all = account.notes.len();
    let shown = most.min(account.telling_notes);
    // A line that counts one note could as well show it.
    let shown = if all <= shown + 1 { all } else { shown };
    lines.extend(account.notes[..shown].iter().map(|note| {
        Line::Note(Note {
            text: shorten(&note.text, NOTE_CHARS),
            excerpt: note.excerpt.clone(),
        })
    }));
    lines.extend((shown < all).then(|| Line::Note(format!("… and {} more.", all - shown).into())));
    if account.needs_causes {
        for cause in account.event.causes().iter().take(most.div_ceil(4)) {
            lines.push(Line::Place(cause.place.clone()));
            lines.extend(
                cause
                    .lines(most.min(LINES_SHOWN))
                    .into_iter()
                    .map(Line::Changed),
            );
        }
    }
    lines.extend(account.reach.clone().map(|reach| Line::Note(reach.into())));
    lines.extend(foot(account));
    lines
}

fn in_full<'a>(account: &Account<'a>) -> Vec<Line<'a>> {
    let mut lines = head(
        account,
        Vec::from_iter(account.sources.iter().map(ToString::to_string)).join(", "),
    );
    lines.extend(account.notes.iter().cloned().map(Line::Note));
    lines.extend(account.event.other_notes().into_iter().map(Line::Note));
    for cause in [account.event.causes(), account.event.other_causes()].concat() {
        lines.push(Line::Place(cause.place.clone()));
        lines.extend(cause.lines(usize::MAX).into_iter().map(Line::Changed));
    }
    lines.push(Line::Checks(account.event.distinct_moves()));
    let paths = account.event.paths();
    if paths.len() > 1 {
        lines.extend(
            paths
                .into_iter()
                .map(|path| Line::Note(format!("on {path}").into())),
        );
    }
    lines.extend(foot(account));
    lines
}

/// The first kind of news has each entry and its changed lines, if there is room.
fn news_within<'a>(news: &[News], room: usize) -> Vec<Line<'a>> {
    let Some((first, others)) = news.split_first() else {
        return Vec::new();
    };
    let mut lines = news_in_full(first, 1);
    lines.extend(news_in_brief(others, room));
    if lines.len() <= room {
        lines
    } else {
        news_in_brief(news, room)
    }
}

fn news_in_full<'a>(news: &News, changed_lines: usize) -> Vec<Line<'a>> {
    let mut lines = Vec::new();
    if news.entries.len() != 1 {
        let stop = if news.entries.is_empty() { '.' } else { ':' };
        lines.push(Line::Plain(format!("{}{stop}", news.heading)));
    }
    for entry in &news.entries {
        lines.push(match news.entries.len() {
            1 => Line::Plain(format!("{}: {}", news.heading, entry.summary)),
            _ => Line::Note(entry.summary.clone().into()),
        });
        lines.extend(
            entry
                .change
                .lines(changed_lines)
                .into_iter()
                .map(Line::Changed),
        );
    }
    lines
}

/// A line for each kind. The last line takes all the kinds that are left.
fn news_in_brief<'a>(news: &[News], room: usize) -> Vec<Line<'a>> {
    let mut lines: Vec<String> = Vec::new();
    for news in news {
        let names: IndexSet<&String> = news.entries.iter().map(|entry| &entry.name).collect();
        let told = match &news.entries[..] {
            [] => format!("{}.", news.heading),
            [only] => format!("{}: {}.", news.heading, shorten(&only.summary, NOTE_CHARS)),
            _ => format!("{}: {}.", news.heading, first_few(names)),
        };
        // What has no entries is too little for a line of its own.
        let is_full = lines.len() >= room || news.entries.is_empty();
        match lines.last_mut().filter(|_| is_full) {
            Some(last) => *last += &format!(" {}.", news.heading),
            None => lines.push(told),
        }
    }
    lines.into_iter().map(Line::Plain).collect()
}
