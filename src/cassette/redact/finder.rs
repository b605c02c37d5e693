//! Finding the secrets in a text.
//!
//! The text may be JSON, a script, a page, XML or a URL, and often is one inside another. So this parses nothing. It
//! undoes the escapes, looks for all the words of the tables at once, and reads what stands around each.

use std::borrow::Cow;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use regex::bytes::Regex;

use super::escapes::Unescaped;
use super::found::{Author, Found, Reach, reach_of};
use super::pattern::compile;
use super::shapes::{self, Prefix, SHAPES, Shape};
use super::{PLACEHOLDER, SecretPlace, payloads};
use crate::cassette::har_content::from_base64;
use crate::cassette::secrets::{
    KEY_FOLDERS, NAMES, NameKind, PathRule, is_placeholder, keys_in_path, kind_of, looks_like_token,
};
use crate::formats::Span;

/// A longer run of letters is data, and no name.
const MAX_NAME: usize = 80;
/// How far from its name a value may start.
const MAX_GAP: usize = 300;

/// What a word in a text may be a part of.
#[derive(Clone, Copy)]
enum Cue {
    Name,
    Field,
    Url,
    PrivateKey,
    /// How JSON starts in base64.
    Base64(&'static str),
    /// A script decodes the string that follows.
    Decoder,
    Shape(&'static Shape, &'static str),
}

static CUES: LazyLock<(AhoCorasick, Vec<Cue>)> = LazyLock::new(|| {
    let fixed = [
        ("<input", Cue::Field),
        ("<meta", Cue::Field),
        ("://", Cue::Url),
        ("-----BEGIN ", Cue::PrivateKey),
        ("atob(", Cue::Decoder),
    ];
    let mut cues = Vec::from_iter(fixed.map(|(word, cue)| (word.to_owned(), cue)));
    cues.extend(["eyJ", "ewo", "W3s"].map(|start| (start.to_owned(), Cue::Base64(start))));
    for (kind, names) in NAMES {
        for name in names.split(' ') {
            let spellings = match kind {
                NameKind::InLinks if name.len() <= 2 => {
                    ["?", "&", "_"].map(|mark| format!("{mark}{name}="))
                }
                NameKind::InLinks => ["", "_", "-"].map(|mark| name.replace('_', mark) + "="),
                _ => ["", "_", "-"].map(|mark| name.replace('_', mark)),
            };
            cues.extend(spellings.map(|word| (word, Cue::Name)));
        }
    }
    cues.extend(
        KEY_FOLDERS
            .split(' ')
            .map(|word| (word.to_owned(), Cue::Name)),
    );
    for shape in &SHAPES {
        let prefixes = shape.prefixes.split(',');
        cues.extend(prefixes.map(|prefix| (prefix.to_owned(), Cue::Shape(shape, prefix))));
    }
    cues.dedup_by(|a, b| a.0 == b.0);
    let (words, cues): (Vec<_>, Vec<_>) = cues.into_iter().unzip();
    let automaton = AhoCorasick::builder()
        .ascii_case_insensitive(true)
        .kind(Some(AhoCorasickKind::DFA))
        .build(words);
    (automaton.expect("the words are few and short"), cues)
});

pub(super) fn find(written: &[u8], author: Author) -> Vec<Found> {
    let plain = Unescaped::new(written);
    let mut search = Search {
        text: &plain.text,
        author,
        found: Vec::new(),
    };
    search.follow_cues();
    search.cards();
    let mut found = search.found;
    for own in &mut found {
        own.span = plain.as_written(own.span.clone());
    }
    for (name, span) in payloads::named_strings(written) {
        let value =
            String::from_utf8_lossy(&Unescaped::new(&written[span.clone()]).text).into_owned();
        if let Some(reach) = reach_of(SecretPlace::JsonKey, &name, &value, author) {
            let secret = Found::new(SecretPlace::JsonKey, &name, &value);
            found.push(Found {
                span,
                reach,
                ..secret
            });
        }
    }
    found
}

struct Search<'a> {
    text: &'a [u8],
    author: Author,
    found: Vec<Found>,
}

impl<'a> Search<'a> {
    fn follow_cues(&mut self) {
        let (automaton, cues) = &*CUES;
        // No name and no key is read twice, which keeps the time in step with the text.
        let mut name_end = 0;
        let mut base64_end = 0;
        let mut key_ends = [0; SHAPES.len()];
        for hit in automaton.find_overlapping_iter(self.text) {
            match cues[hit.pattern()] {
                Cue::Name if hit.start() >= name_end => name_end = self.name(hit.start() + 1),
                Cue::Name => {}
                Cue::Field => drop(self.field(hit.end())),
                Cue::Url => self.user_info(hit.end()),
                Cue::PrivateKey => self.private_key(hit.start()),
                Cue::Decoder => base64_end = self.base64(self.text.len().min(hit.end() + 1)),
                Cue::Base64(start) => {
                    let is_in_word = self.text[..hit.start()]
                        .last()
                        .is_some_and(u8::is_ascii_alphanumeric);
                    if hit.start() >= base64_end
                        && !is_in_word
                        && self.text[hit.range()] == *start.as_bytes()
                    {
                        base64_end = self.base64(hit.start());
                    }
                }
                Cue::Shape(shape, prefix) => {
                    let row = SHAPES.iter().position(|own| std::ptr::eq(own, shape));
                    let end = &mut key_ends[row.unwrap_or_default()];
                    if hit.end() > *end && self.text[hit.range()] == *prefix.as_bytes() {
                        *end = self.shaped(shape, hit.range());
                    }
                }
            }
        }
    }

    fn str(&self, span: &Span) -> Cow<'a, str> {
        String::from_utf8_lossy(&self.text[span.clone()])
    }

    /// The letters, digits and `marks` from there on.
    fn run_of(&self, start: usize, marks: &str) -> Span {
        self.until(start, |byte| {
            !byte.is_ascii_alphanumeric() && !marks.as_bytes().contains(byte)
        })
    }

    fn until(&self, start: usize, is_end: impl Fn(&u8) -> bool) -> Span {
        let len = self.text[start..].iter().position(is_end);
        start..len.map_or(self.text.len(), |len| start + len)
    }

    /// A key ends before a sentence's full stop. More dots mark an example that is cut short.
    fn trimmed(&self, span: Span) -> Span {
        let text = &self.text[span.clone()];
        let has_full_stop = text.ends_with(b".") && !text.ends_with(b"..");
        span.start..span.end - usize::from(has_full_stop)
    }

    fn add(&mut self, place: SecretPlace, name: &str, span: Span, reach: Reach) {
        let secret = Found::new(place, name, &self.str(&span));
        self.found.push(Found {
            span,
            reach,
            ..secret
        });
    }

    fn consider(&mut self, place: SecretPlace, name: &str, span: Span) {
        if let Some(reach) = reach_of(place, name, &self.str(&span), self.author) {
            self.add(place, name, span, reach);
        }
    }

    /// Reads the name around a place, and what it names. Returns where the name ends.
    fn name(&mut self, at: usize) -> usize {
        const MARKS: &str = "_-.[]";
        let end = self.run_of(at, MARKS).end;
        let is_outside =
            |byte: &u8| !byte.is_ascii_alphanumeric() && !MARKS.as_bytes().contains(byte);
        let earliest = at.saturating_sub(MAX_NAME);
        let start = self.text[earliest..at]
            .iter()
            .rposition(is_outside)
            .map_or(earliest, |mark| earliest + mark + 1);
        if end - start < MAX_NAME {
            self.value_of(start..end);
        }
        end
    }

    fn value_of(&mut self, name: Span) {
        static QUOTED: LazyLock<Regex> = LazyLock::new(|| {
            compile(r#"^(?:(?:["']\]?)?\s*(?:=>|[:=])|"\s*,\s*"value"\s*:|";s:\d+:)\s*["'`]"#)
        });
        static CONTAINER: LazyLock<Regex> = LazyLock::new(|| compile(r#"^"\s*:\s*[\[{]"#));
        static CONTENT: LazyLock<Regex> = LazyLock::new(|| {
            let element = r#"["']?(?:\s[^<>]*)?>\s*(?:<!\[CDATA\[)?"#;
            let part_of_a_form = r#""\r?\n(?:[^\r\n]+\r?\n){0,3}\r?\n"#;
            compile(&format!("^(?:{element}|{part_of_a_form})"))
        });
        static NAMES_CONTENT: LazyLock<Regex> =
            LazyLock::new(|| compile(r#"(?:<(?:\w+:)?|\s(?:id|name)=["']?)$"#));
        // As in YAML, a shell's command, a list of pairs, a table or highlighted code.
        static BESIDE: LazyLock<Regex> = LazyLock::new(|| {
            compile(
                r#"^(?:["']|</\w+>)*(?:\s*(?:=>|[:=])|["']\s*,|</(?:th|td|dt)>|(?:<[^<>]*>)+\s*[:=]| is )(?:[\s"'`]|<[^<>]*>)*"#,
            )
        });
        static VALUE_FIRST: LazyLock<Regex> =
            LazyLock::new(|| compile(r#""value"\s*:\s*"([^"]+)"\s*,\s*"(?:name|key)"\s*:\s*"$"#));

        let before_at = name.start.saturating_sub(MAX_GAP);
        let before = &self.text[before_at..name.start];
        let after = &self.text[name.end..self.text.len().min(name.end + MAX_GAP)];
        let past = |gap: &Regex| Some(name.end + gap.find(after)?.end());
        let word = self.str(&name);
        if after.starts_with(b"/") && before.ends_with(b"/") {
            self.path(name.start - 1);
        } else if let Some(start) = past(&QUOTED) {
            let value = self.until(start, |byte| b"\"'`<>\\ \t\r\n".contains(byte));
            if self.text.get(value.end) == Some(&self.text[start - 1]) {
                self.consider(SecretPlace::JsonKey, &word, value);
            }
        } else if after.starts_with(b"=")
            && matches!(before.last(), None | Some(b'?' | b'&' | b'#'))
        {
            let value = self.run_of(name.end + 1, "_.~+/|:!*$@-");
            let padding = self.until(value.end, |byte| *byte != b'=');
            self.consider(
                SecretPlace::UrlParameter,
                &word,
                self.trimmed(value.start..padding.end),
            );
        } else if let Some(start) = past(&CONTAINER) {
            self.container(&word, start);
        } else if let Some(start) = past(&CONTENT).filter(|_| NAMES_CONTENT.is_match(before)) {
            let value = self.until(start, |byte| b"<>]\r\n".contains(byte));
            // A heading has an id too.
            let place = match before.last() {
                Some(b'<' | b':') => SecretPlace::XmlElement,
                _ if self.author == Author::Client => SecretPlace::PostedField,
                _ => SecretPlace::Text,
            };
            self.consider(place, &word, value);
        } else if let Some(value) = VALUE_FIRST.captures(before).and_then(|pair| pair.get(1)) {
            self.consider(
                SecretPlace::Text,
                &word,
                before_at + value.start()..before_at + value.end(),
            );
        } else if let Some(start) = past(&BESIDE) {
            let value = self.run_of(start, "_.~+/|-");
            let padding = self.until(value.end, |byte| *byte != b'=');
            if value.len() >= 16 {
                self.consider(
                    SecretPlace::Text,
                    &word,
                    self.trimmed(value.start..padding.end),
                );
            }
        }
    }

    /// `/reset-password/KEY`, and `/reset/USER/KEY`.
    fn path(&mut self, start: usize) {
        let mut end = start;
        for _ in 0..3 {
            if self.text.get(end) == Some(&b'/') {
                end = self.trimmed(self.run_of(end + 1, "_.~-")).end;
            }
        }
        let path = self.str(&(start..end));
        for key in keys_in_path(&path, PathRule::AfterItsLabel) {
            if let Some(at) = path
                .find(key)
                .filter(|_| looks_like_token(key) && !is_placeholder(key))
            {
                self.add(
                    SecretPlace::UrlPath,
                    "",
                    start + at..start + at + key.len(),
                    Reach::Everywhere,
                );
            }
        }
    }

    /// The keys in `"tokens": {"access": "…"}` and `"api_keys": [{"value": "…"}]`, but not in objects further down.
    fn container(&mut self, name: &str, inside: usize) {
        const MAX_DEPTH: usize = 8;
        static PIECE: LazyLock<Regex> =
            LazyLock::new(|| compile(r#"[\[\]{}]|"[\w.~+/=|-]{8,}"\s*[,\]}]?"#));
        let holds_keys = kind_of(name.trim_end_matches('s')) == Some(NameKind::Credential);
        if !holds_keys && !["auth", "session", "credentials"].contains(&name) {
            return;
        }
        let mut open = vec![self.text[inside - 1]];
        for piece in PIECE.find_iter(&self.text[inside..]) {
            let is_own = open.iter().filter(|bracket| **bracket == b'{').count() <= 1;
            if is_own && piece.len() > 1 {
                let value = self.until(inside + piece.start() + 1, |byte| *byte == b'"');
                // A list of codes has nothing else in it.
                let is_listed = holds_keys && open == *b"[" && name.ends_with("odes");
                let place = if is_listed {
                    SecretPlace::JsonKey
                } else {
                    SecretPlace::Text
                };
                if let Some(reach) = reach_of(place, "token", &self.str(&value), self.author) {
                    self.add(SecretPlace::JsonKey, name, value, reach);
                }
            }
            match piece.as_bytes().last() {
                Some(bracket @ (b'[' | b'{')) => open.push(*bracket),
                Some(b']' | b'}') => drop(open.pop()),
                _ => {}
            }
            if !(1..MAX_DEPTH).contains(&open.len()) {
                break;
            }
        }
    }

    /// A form's field or a meta tag, whose attributes come in any order.
    fn field(&mut self, start: usize) -> Option<()> {
        // A quoted attribute may hold a `>`.
        static ATTRIBUTES: LazyLock<Regex> =
            LazyLock::new(|| compile(r#"^\s(?:=\s*"[^"<]*"|[^<>])*"#));
        static NAME: LazyLock<Regex> =
            LazyLock::new(|| compile(r#"(?i)\s(?:name|id|type)\s*=\s*["']?[^\s"']+"#));
        static VALUE: LazyLock<Regex> = LazyLock::new(|| {
            compile(r#"(?i)\s(?:value|content)\s*=\s*(?:"[^\s"]{3,}"|'[^\s']{3,}'|[^\s"']{3,})"#)
        });
        let tag = ATTRIBUTES.find(&self.text[start..])?.as_bytes();
        let value_in = |attribute: Span| {
            let is_mark = |byte: &u8| b"=\"' \t\r\n".contains(byte);
            let equals = self
                .until(start + attribute.start, |byte| *byte == b'=')
                .end;
            let first = self.until(equals, |byte| !is_mark(byte)).end;
            let end = start + attribute.end;
            first.min(end)..end - usize::from(first < end && b"\"'".contains(&self.text[end - 1]))
        };
        let value = value_in(VALUE.find(tag)?.range());
        let names = NAME.find_iter(tag).take(3).map(|attribute| {
            // An id or a type says less than a name: a button may be `id=reset-password`.
            let is_name = attribute.as_bytes()[1].eq_ignore_ascii_case(&b'n');
            let place = if is_name {
                SecretPlace::HtmlField
            } else {
                SecretPlace::Text
            };
            (place, self.str(&value_in(attribute.range())))
        });
        for (place, name) in Vec::from_iter(names) {
            self.consider(place, &name, value.clone());
        }
        Some(())
    }

    /// `://user:password@`. With no password, the user's name is the token.
    fn user_info(&mut self, start: usize) {
        let authority = self.until(start, |byte| b"/?#\"'`<>\\ \t\r\n".contains(byte));
        let Some(at) = memchr::memrchr(b'@', &self.text[authority]) else {
            return;
        };
        let (name, value) = match memchr::memchr(b':', &self.text[start..start + at]) {
            Some(colon) if colon + 1 < at => ("password", start + colon + 1..start + at),
            colon => ("auth", start..start + colon.unwrap_or(at)),
        };
        if let Some(reach) = reach_of(
            SecretPlace::UrlPassword,
            name,
            &self.str(&value),
            self.author,
        ) {
            self.add(SecretPlace::UrlPassword, "", value, reach);
        }
    }

    /// Returns how far it has read.
    fn shaped(&mut self, shape: &Shape, prefix: Span) -> usize {
        let is_in_word = |at: usize| self.text[at].is_ascii_alphanumeric();
        if prefix.start > 0 && is_in_word(prefix.start - 1) && is_in_word(prefix.start) {
            return 0;
        }
        let rest = self.trimmed(self.run_of(prefix.end, shape.marks));
        if shape.fits(&self.str(&rest)) {
            let start = if shape.prefix == Prefix::Label {
                rest.start
            } else {
                prefix.start
            };
            self.add(shape.place, "", start..rest.end, Reach::Everywhere);
        }
        rest.end
    }

    /// Searches the text that is encoded from there on. Returns where that ends.
    fn base64(&mut self, start: usize) -> usize {
        let run = self.run_of(start, "+/-_");
        // The parts of a web token are scrubbed with it.
        let is_token =
            self.text[..start].ends_with(b".") || self.text[run.end..].starts_with(b".eyJ");
        let decoded = from_base64(&self.str(&run)).filter(|bytes| str::from_utf8(bytes).is_ok());
        if let Some(decoded) = decoded.filter(|_| !is_token) {
            for mut own in find(&decoded, self.author) {
                // Each three bytes are four characters.
                own.span = start + own.span.start / 3 * 4
                    ..run.end.min(start + own.span.end.div_ceil(3) * 4);
                self.found.push(own);
            }
        }
        run.end
    }

    fn private_key(&mut self, start: usize) {
        for line in shapes::private_key(&self.text[start..]) {
            let line = start + line.start..start + line.end;
            let reach = if looks_like_token(&self.str(&line)) {
                Reach::Everywhere
            } else {
                Reach::Here
            };
            self.add(SecretPlace::KnownShape, "", line, reach);
        }
    }

    fn cards(&mut self) {
        for span in shapes::card_numbers(self.text) {
            // JSON must stay JSON.
            let is_json_number = self.text[..span.start].trim_ascii_end().ends_with(b"\":");
            self.found.push(Found {
                placeholder: if is_json_number { "0" } else { PLACEHOLDER },
                reach: Reach::Here,
                span: span.clone(),
                ..Found::new(SecretPlace::KnownShape, "", &self.str(&span))
            });
        }
    }
}
