//! Reads texts, tags and comments that are written in the usual ways. `None` means that one is not, or has no end.

use std::borrow::Cow;

use memchr::{memchr, memchr_iter, memchr2};

use crate::formats::{Span, starts_any_case};

/// A place in a page that has no NUL.
pub(super) struct Scanner<'a> {
    rest: &'a [u8],
    source_len: usize,
}

/// A text or an attribute's value, as it is written.
pub(super) struct Written {
    pub span: Span,
    pub has_ampersand: bool,
}

/// A tag or a comment, as far as it is read in one go.
pub(super) enum MarkupStart<'a> {
    /// Its attributes come next.
    StartTag(&'a [u8]),
    EndTag(&'a [u8]),
    /// The place of its text.
    Comment(Span),
}

pub(super) enum TagPart<'a> {
    /// Its name is in lower case.
    Attribute {
        name: Cow<'a, [u8]>,
        value: Written,
    },
    End {
        is_self_closing: bool,
    },
}

/// The bytes of a usual name, which needs no change of letter case.
const IN_NAME: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0_u8);
    while byte < 128 {
        table[byte as usize] =
            matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_' | b':' | b'.' | b'@');
        byte += 1;
    }
    table
};

impl<'a> Scanner<'a> {
    pub fn new(source: &'a str, position: usize) -> Self {
        Self {
            rest: &source.as_bytes()[position..],
            source_len: source.len(),
        }
    }

    #[inline]
    pub fn position(&self) -> usize {
        self.source_len - self.rest.len()
    }

    #[inline]
    fn skip(&mut self, wanted: &[u8]) -> bool {
        let after = self.rest.strip_prefix(wanted);
        self.rest = after.unwrap_or(self.rest);
        after.is_some()
    }

    #[inline]
    fn take_while(&mut self, goes_on: impl Fn(u8) -> bool) -> &'a [u8] {
        let len = self.rest.iter().position(|byte| !goes_on(*byte));
        let taken;
        (taken, self.rest) = self.rest.split_at(len.unwrap_or(self.rest.len()));
        taken
    }

    #[inline]
    fn name(&mut self) -> &'a [u8] {
        self.take_while(|byte| IN_NAME[usize::from(byte)])
    }

    /// All that comes before the next `stop`.
    #[inline]
    fn up_to(&mut self, stop: u8) -> Option<Written> {
        let start = self.position();
        self.rest = &self.rest[memchr2(stop, b'&', self.rest)?..];
        let has_ampersand = self.rest.starts_with(b"&");
        if has_ampersand {
            self.rest = &self.rest[memchr(stop, self.rest)?..];
        }
        Some(Written {
            span: start..self.position(),
            has_ampersand,
        })
    }

    /// Goes past white space, and tells whether markup comes next.
    #[inline]
    pub fn skip_indentation(&mut self) -> bool {
        while let [first, rest @ ..] = self.rest
            && first.is_ascii_whitespace()
        {
            self.rest = rest;
            while self.skip(b"        ") {}
        }
        self.rest.starts_with(b"<")
    }

    #[inline]
    pub fn text(&mut self) -> Option<Written> {
        self.up_to(b'<')
    }

    /// What the `<` at this place begins.
    #[inline]
    pub fn markup(&mut self) -> Option<MarkupStart<'a>> {
        if self.skip(b"</") {
            let name = self.name();
            return self.skip(b">").then_some(MarkupStart::EndTag(name));
        }
        if self.skip(b"<!--") {
            return self.comment().map(MarkupStart::Comment);
        }
        self.skip(b"<");
        let name = self.name();
        let is_whole = name.first()?.is_ascii_lowercase() && self.is_after_name();
        is_whole.then_some(MarkupStart::StartTag(name))
    }

    #[inline]
    fn is_after_name(&self) -> bool {
        let ends_a_name = |byte: &u8| byte.is_ascii_whitespace() || matches!(byte, b'/' | b'>');
        self.rest.first().is_some_and(ends_a_name)
    }

    fn comment(&mut self) -> Option<Span> {
        let (start, rest) = (self.position(), self.rest);
        if rest.starts_with(b">") || rest.starts_with(b"->") {
            return None;
        }
        let len = memchr_iter(b'-', rest).find(|&at| rest[at..].starts_with(b"--"))?;
        self.rest = rest[len..].strip_prefix(b"-->")?;
        Some(start..start + len)
    }

    /// The place of a script's or a style's text. It goes past the end tag too.
    pub fn raw_text(&mut self, name: &[u8]) -> Option<Span> {
        let (start, rest) = (self.position(), self.rest);
        // After the start of a comment, a script may go on past an end tag.
        let may_matter = |&at: &usize| match &rest[at + 1..] {
            [b'/', after @ ..] => starts_any_case(after, name),
            after => after.starts_with(b"!--"),
        };
        let len = memchr_iter(b'<', rest).find(may_matter)?;
        self.rest = &rest[len..];
        (self.skip(b"</") && self.skip(name) && self.skip(b">")).then_some(start..start + len)
    }

    /// What comes next in a start tag.
    #[inline]
    pub fn tag_part(&mut self) -> Option<TagPart<'a>> {
        self.take_while(|byte| byte.is_ascii_whitespace());
        let is_self_closing = self.skip(b"/>");
        if is_self_closing || self.skip(b">") {
            return Some(TagPart::End { is_self_closing });
        }
        let mut name = Cow::from(Some(self.name()).filter(|name| !name.is_empty())?);
        // As in `viewBox` or `srcSet`.
        if self.rest.first().is_some_and(u8::is_ascii_uppercase) {
            let ending = self.take_while(|byte| byte.is_ascii_alphabetic());
            name.to_mut().extend(ending.to_ascii_lowercase());
        }
        let value = if self.skip(b"=") {
            self.value()?
        } else {
            self.is_after_name().then_some(Written {
                span: 0..0,
                has_ampersand: false,
            })?
        };
        Some(TagPart::Attribute { name, value })
    }

    #[inline]
    fn value(&mut self) -> Option<Written> {
        if let [quote @ (b'"' | b'\''), rest @ ..] = self.rest {
            self.rest = rest;
            let value = self.up_to(*quote)?;
            self.rest = self.rest.get(1..)?;
            return Some(value);
        }
        let start = self.position();
        let value = self.take_while(|byte| !byte.is_ascii_whitespace() && byte != b'>');
        (!value.is_empty()).then(|| Written {
            span: start..self.position(),
            has_ampersand: value.contains(&b'&'),
        })
    }
}
