//! How large a cassette may be. The writer and the reader hold it to the same limits.

use super::json_limit::has_more_values;
use crate::error::{Error, ErrorKind, Result};

pub(super) struct Limits {
    pub unpacked: u64,
    pub entries: usize,
    pub manifest: u64,
    pub values: usize,
}

/// For a cassette that has no list of pages.
pub(super) const WITHOUT_PAGES: Limits = Limits {
    unpacked: 1 << 30,
    entries: 10_000,
    manifest: 64 << 20,
    values: 8_000_000,
};

/// Enough for 50,000 pages and their twins.
pub(super) const WITH_PAGES: Limits = Limits {
    unpacked: 32 << 30,
    entries: 900_000,
    manifest: 256 << 20,
    values: 32_000_000,
};

impl Limits {
    /// The limits for a manifest, which must be known before it is parsed. It fails if the manifest is beyond them.
    pub fn of(json: &[u8]) -> Result<&'static Self> {
        let has_pages = memchr::memmem::find(json, b"\"crawl\":").is_some();
        let limits = if has_pages {
            &WITH_PAGES
        } else {
            &WITHOUT_PAGES
        };
        if json.len() as u64 > limits.manifest || has_more_values(json, limits.values) {
            return Err(limits.exceeded());
        }
        Ok(limits)
    }

    /// Holds the sizes of the bodies to them.
    pub fn check(&self, sizes: impl ExactSizeIterator<Item = u64>) -> Result<()> {
        if sizes.len() >= self.entries || sizes.fold(0, u64::saturating_add) >= self.unpacked {
            return Err(self.exceeded());
        }
        Ok(())
    }

    pub fn exceeded(&self) -> Error {
        let message = format!(
            "the cassette is beyond the limits of {} GiB unpacked, {},000 entries and a manifest of {} MiB or {} million \
             values; record or import less",
            self.unpacked >> 30,
            self.entries / 1000,
            self.manifest >> 20,
            self.values / 1_000_000,
        );
        Error::new(ErrorKind::TooLarge, message)
    }
}
