//! Tokens in their everyday spelling. Anything else is left for html5gum.

use std::borrow::Cow;

use html5ever::LocalName;
use memchr::{memchr, memchr3, memmem};

use super::tree::MAX_ATTRIBUTES;
use crate::formats::{Span, Text};

pub(super) enum Token<'a> {
    /// Its attributes are in the lexer.
    Start(LocalName),
    End(&'a str),
    Text(Text),
    Comment(Text),
}

pub(super) struct Lexer<'a> {
    source: &'a Text,
    bytes: &'a [u8],
    pub at: usize,
    pub attributes: Vec<(LocalName, Text)>,
}

/// Indentation is much of a page. As one space it builds the same tree, and is never read again.
pub(super) fn is_indentation(bytes: &[u8]) -> bool {
    let (start, words) = bytes.as_rchunks::<8>();
    words
        .iter()
        .all(|word| word == b"        " || word.trim_ascii().is_empty())
        && start.trim_ascii().is_empty()
}

impl<'a> Lexer<'a> {
    pub fn new(source: &'a Text) -> Self {
        Self {
            source,
            bytes: source.as_bytes(),
            at: 0,
            attributes: Vec::new(),
        }
    }

    /// After `None`, its position means nothing.
    pub fn token(&mut self) -> Option<Token<'a>> {
        match self.bytes[self.at..] {
            [b'<', b'a'..=b'z', ..] => self.start_tag(),
            [b'<', b'/', b'a'..=b'z', ..] => {
                self.at += 2;
                let name = self.name();
                self.skip(b'>').then_some(Token::End(&self.source[name]))
            }
            [b'<', b'!', b'-', b'-', ..] => self.comment(),
            [b'<', ..] | [] => None,
            _ => self.text(),
        }
    }

    fn skip(&mut self, byte: u8) -> bool {
        let is_next = self.bytes.get(self.at) == Some(&byte);
        self.at += usize::from(is_next);
        is_next
    }

    fn take_while(&mut self, is_part: impl Fn(u8) -> bool) -> Span {
        let start = self.at;
        self.at += self.bytes[start..]
            .iter()
            .take_while(|&&byte| is_part(byte))
            .count();
        start..self.at
    }

    fn take_until(&mut self, stop: u8) -> Option<Span> {
        let start = self.at;
        self.at += memchr(stop, &self.bytes[start..])?;
        Some(start..self.at)
    }

    fn name(&mut self) -> Span {
        self.take_while(
            |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_' | b':' | b'.' | b'@'),
        )
    }

    fn start_tag(&mut self) -> Option<Token<'a>> {
        self.at += 1;
        let name = self.name();
        self.attributes.clear();
        loop {
            let is_apart = !self
                .take_while(|byte| byte.is_ascii_whitespace())
                .is_empty();
            if let [b'>', ..] | [b'/', b'>', ..] = self.bytes[self.at..] {
                self.at += 1 + usize::from(self.bytes[self.at] == b'/');
                return Some(Token::Start(LocalName::from(&self.source[name])));
            }
            let own = Some(self.name()).filter(|own| is_apart && !own.is_empty())?;
            let value = if self.skip(b'=') {
                self.value()?
            } else {
                Text::new()
            };
            if self.attributes.len() == MAX_ATTRIBUTES {
                return None;
            }
            self.attributes
                .push((LocalName::from(&self.source[own]), value));
        }
    }

    fn value(&mut self) -> Option<Text> {
        let place = match *self.bytes.get(self.at)? {
            quote @ (b'"' | b'\'') => {
                self.at += 1;
                self.take_until(quote).filter(|_| self.skip(quote))?
            }
            _ => Some(self.take_while(|byte| byte != b'>' && !byte.is_ascii_whitespace()))
                .filter(|own| !own.is_empty())?,
        };
        self.decode(place, |value| htmlize::unescape_attribute(value))
    }

    fn text(&mut self) -> Option<Token<'a>> {
        let place = self.take_until(b'<')?;
        match self.bytes[self.at + 1..] {
            [b'a'..=b'z' | b'!', ..] | [b'/', b'a'..=b'z', ..]
                if is_indentation(&self.bytes[place.clone()]) =>
            {
                Some(Token::Text(Text::from_slice(" ")))
            }
            [b'a'..=b'z' | b'!', ..] | [b'/', b'a'..=b'z', ..] => {
                let text = self.decode(place, |text| htmlize::unescape(text))?;
                Some(Token::Text(if is_indentation(text.as_bytes()) {
                    Text::from_slice(" ")
                } else {
                    text
                }))
            }
            // The `<` may be text too.
            _ => None,
        }
    }

    fn comment(&mut self) -> Option<Token<'a>> {
        let start = self.at + 4;
        let len = memmem::find(&self.bytes[start..], b"--")?;
        self.at = start + len + 2;
        let is_plain =
            self.skip(b'>') && !matches!(self.bytes[start..], [b'>', ..] | [b'-', b'>', ..]);
        self.decode(start..start + len, |text| text.into())
            .filter(|_| is_plain)
            .map(Token::Comment)
    }

    fn decode(&self, place: Span, unescape: impl Fn(&str) -> Cow<'_, str>) -> Option<Text> {
        if memchr3(b'&', b'\r', b'\0', &self.bytes[place.clone()]).is_none() {
            return self
                .source
                .try_subtendril(place.start as u32, place.len() as u32)
                .ok();
        }
        let raw = Some(&self.source[place]).filter(|raw| !raw.contains('\0'))?;
        let lines: Cow<'_, str> = if raw.contains('\r') {
            raw.replace("\r\n", "\n").replace('\r', "\n").into()
        } else {
            raw.into()
        };
        Some(Text::from_slice(&unescape(&lines)))
    }
}
