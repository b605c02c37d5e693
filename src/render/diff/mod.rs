//! A diff, as people read it: a list of events.
//!
//! `events` groups the moves, and `account` words each event. `news` has what changed and harmed nothing. `lines`
//! chooses how much of both fits, for `text` and `markdown`. The `page` has room for all of it.

pub(super) mod account;
mod addresses;
mod changed;
pub(super) mod events;
mod headline;
pub(super) mod lines;
pub(super) mod markdown;
mod moves;
mod news;
pub(super) mod page;
mod reading;
pub(super) mod text;

pub(super) use self::changed::LINES_SHOWN;
