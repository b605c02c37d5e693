//! Flags that several commands share. A command's own flags are in its file.

mod assert;
mod connection;
mod record;
mod show;

pub(super) use self::assert::AssertFlags;
pub(super) use self::connection::ConnectionFlags;
pub(super) use self::record::RecordFlags;
pub(super) use self::show::{Format, Show};
