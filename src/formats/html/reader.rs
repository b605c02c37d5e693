//! Feeds html5gum a page, and finds the ends of its texts, scripts and values with SIMD.

use std::convert::Infallible;

use html5gum::Reader;
use memchr::{memchr, memchr3};

#[derive(Clone, Copy)]
pub(super) struct PageReader<'a> {
    rest: &'a [u8],
    /// Hardly any page has one, so there is one byte fewer to search for.
    pub has_nul: bool,
}

impl<'a> PageReader<'a> {
    pub fn new(source: &'a str) -> Self {
        Self {
            rest: source.as_bytes(),
            has_nul: memchr(0, source.as_bytes()).is_some(),
        }
    }

    pub fn after(self, skipped: usize) -> Self {
        Self {
            rest: &self.rest[skipped..],
            ..self
        }
    }
}

impl Reader for PageReader<'_> {
    type Error = Infallible;

    #[inline(always)]
    fn read_byte(&mut self) -> Result<Option<u8>, Infallible> {
        Ok(self.rest.split_off_first().copied())
    }

    fn try_read_string(
        &mut self,
        wanted: &[u8],
        is_case_sensitive: bool,
    ) -> Result<bool, Infallible> {
        let is_there = self.rest.get(..wanted.len()).is_some_and(|found| {
            found == wanted || (!is_case_sensitive && found.eq_ignore_ascii_case(wanted))
        });
        if is_there {
            self.rest = &self.rest[wanted.len()..];
        }
        Ok(is_there)
    }

    /// All that comes before the next of `stops`, or that byte alone if it comes first.
    // Inlined, `stops` is a constant, and only one arm is left.
    #[inline(always)]
    fn read_until<'b>(
        &'b mut self,
        stops: &[u8],
        _: &'b mut [u8; 4],
    ) -> Result<Option<&'b [u8]>, Infallible> {
        // Nearly every stop is a space or a sign below `@`, so one bit each holds them.
        let mask = stops
            .iter()
            .fold(0_u64, |mask, stop| mask | 1 << (stop % 64));
        let fits_mask = stops.iter().all(|stop| *stop < 64);
        let is_stop = |byte: &u8| match fits_mask {
            true => *byte < 64 && mask & (1 << byte) != 0,
            false => stops.contains(byte),
        };
        let len = match (self.rest.first(), stops) {
            (None, _) => return Ok(None),
            (Some(first), _) if is_stop(first) => Some(1),
            (_, &[a, b, c]) => memchr3(a, b, c, self.rest),
            (_, &[a, b, 0, c]) if !self.has_nul => memchr3(a, b, c, self.rest),
            _ => self.rest.iter().position(is_stop),
        };
        Ok(self.rest.split_off(..len.unwrap_or(self.rest.len())))
    }
}
