//! The source as html5gum reads it. Its own reader takes twice as long over long texts and scripts.

use std::convert::Infallible;

use html5gum::Reader;
use memchr::{memchr, memchr2};

pub(super) struct Scanner<'a> {
    source: &'a [u8],
    at: usize,
    /// The next NUL or CR. Nearly every state stops at these, and most pages have neither.
    next_control: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(source: &'a str) -> Self {
        Self { source: source.as_bytes(), at: 0, next_control: 0 }
    }

    fn up_to_control(&mut self) -> &'a [u8] {
        if self.next_control <= self.at {
            let rest = &self.source[self.at..];
            self.next_control = self.at + memchr2(b'\0', b'\r', rest).unwrap_or(rest.len());
        }
        &self.source[self.at..self.next_control]
    }
}

impl Reader for Scanner<'_> {
    type Error = Infallible;

    #[inline]
    fn read_byte(&mut self) -> Result<Option<u8>, Infallible> {
        let byte = self.source.get(self.at).copied();
        self.at += usize::from(byte.is_some());
        Ok(byte)
    }

    #[inline]
    fn try_read_string(&mut self, wanted: &[u8], case_sensitive: bool) -> Result<bool, Infallible> {
        let is_wanted = |next: &[u8]| next == wanted || (!case_sensitive && next.eq_ignore_ascii_case(wanted));
        let is_next = self.source[self.at..].get(..wanted.len()).is_some_and(is_wanted);
        self.at += if is_next { wanted.len() } else { 0 };
        Ok(is_next)
    }

    /// Gives one of the `stops` alone, or else all that comes before the next one.
    // Inlined, the stops are constants, and only one arm is left.
    #[inline(always)]
    fn read_until<'b>(&'b mut self, stops: &[u8], _: &'b mut [u8; 4]) -> Result<Option<&'b [u8]>, Infallible> {
        let rest = &self.source[self.at..];
        let Some(first) = rest.first() else { return Ok(None) };
        let is_stop = |byte: &u8| stops.iter().any(|stop| stop == byte);
        let len = match *stops {
            _ if is_stop(first) => 1,
            [one, b'\0', b'\r'] => {
                let plain = self.up_to_control();
                memchr(one, plain).unwrap_or(plain.len())
            }
            [one, two, b'\0', b'\r'] => {
                let plain = self.up_to_control();
                memchr2(one, two, plain).unwrap_or(plain.len())
            }
            _ => rest.iter().position(is_stop).unwrap_or(rest.len()),
        };
        self.at += len;
        Ok(Some(&rest[..len]))
    }
}

#[cfg(test)]
mod tests {
    use html5gum::Tokenizer;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::fixture::seeded(300))]

        #[test]
        fn it_gives_the_tokens_that_html5gums_reader_does(
            source in "(<a |<!--|-->|<!DocType|</|>|=|\"|'|&amp;|&|\r|\n|\0| |é|text){0,40}",
        ) {
            let own: Vec<_> = Tokenizer::new(Scanner::new(&source)).collect();
            prop_assert_eq!(own, Tokenizer::new(&source).collect::<Vec<_>>());
        }
    }
}
