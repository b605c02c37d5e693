//! Decoding bodies to quote from them.

use super::Parsed;

/// Keeps the last few bodies that were decoded to be quoted. A report may quote thousands.
pub(crate) struct Quoter<'a> {
    start: &'a Parsed,
    recent: Parsed,
    /// The bytes that it held before the last quotation.
    held: usize,
}

impl<'a> Quoter<'a> {
    const MAX_BYTES: usize = 8 << 20;

    /// The texts in `start` are not decoded again.
    pub fn starting_with(start: &'a Parsed) -> Self {
        Self {
            start,
            recent: start.for_quoting(),
            held: 0,
        }
    }

    /// What the next quotation is to be read through.
    pub fn parsed(&mut self) -> &Parsed {
        // A body that is over the limit by itself stays until another is quoted.
        let used = self.recent.weight();
        if self.held > Self::MAX_BYTES && used > self.held {
            *self = Self::starting_with(self.start);
        } else {
            self.held = used;
        }
        &self.recent
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::cassette::{Agent, Exchange, ExchangeResult, Headers, Key, Response};

    #[test]
    fn a_large_body_stays_decoded_until_another_is_quoted() {
        let [large, small] = [Quoter::MAX_BYTES + 1, 10].map(|size| {
            let url = format!("https://tea.example/{size}.txt").parse().unwrap();
            let response = Response::new(200, Headers::default(), "t".repeat(size));
            let outcome = ExchangeResult::Response(response);
            Arc::new(Exchange::new(Key::get(Agent::Browser, url), outcome))
        });
        let start = Parsed::default();
        let mut quoter = Quoter::starting_with(&start);
        let held_before = [&large, &large, &large, &small, &small, &small].map(|exchange| {
            let parsed = quoter.parsed();
            let held = parsed.weight();
            parsed.answer(exchange).unwrap().text();
            held
        });
        let over = Quoter::MAX_BYTES + 1;
        assert_eq!(held_before, [0, over, over, over, 0, 10]);
    }
}
