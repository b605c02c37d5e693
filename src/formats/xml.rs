//! XML as sites publish it, read one entry at a time: strict, but for a few faults whose meaning is plain.

use std::fmt::Display;

use quick_xml::events::{BytesRef, BytesStart, Event};
use quick_xml::name::{NamespaceError, ResolveResult};
use quick_xml::{Error, NsReader};

use super::{Span, Unreadable, line_number};

const MAX_DEPTH: usize = 128;
const MAX_ELEMENTS_IN_AN_ENTRY: usize = 100_000;

/// A document whose entries are read in turn, so that only one is in memory.
pub(super) struct XmlStream<'a> {
    source: &'a str,
    /// Where the reader's positions count from.
    offset: usize,
    reader: NsReader<&'a [u8]>,
    depth: usize,
    /// The root's local name, in lower case.
    pub root: String,
}

/// One item of a feed, or one URL of a sitemap.
#[derive(Default)]
pub(super) struct XmlEntry {
    pub span: Span,
    /// All that is nested in it, in document order.
    elements: Vec<XmlElement>,
    text: String,
}

pub(super) struct XmlElement {
    /// The local name, in lower case.
    pub name: String,
    pub namespace: String,
    pub span: Span,
    is_child: bool,
    /// Its part of the entry's text.
    text: Span,
    rel: Option<String>,
    href: Option<String>,
}

/// What the stream passes on. Comments and instructions are left out.
enum XmlEvent {
    Open(XmlElement),
    Close,
    End,
}

impl<'a> XmlStream<'a> {
    /// Reads up to the root's start tag.
    pub fn open(source: &'a str) -> Result<Self, Unreadable> {
        let trimmed = source.trim_start();
        let mut reader = NsReader::from_str(trimmed);
        reader.config_mut().expand_empty_elements = true;
        // `?a=1&b=2` in a URL is the commonest fault.
        reader.config_mut().allow_dangling_amp = true;
        let mut stream = Self {
            source,
            offset: source.len() - trimmed.len(),
            reader,
            depth: 0,
            root: String::new(),
        };
        let is_forbidden = |byte: u8| byte < b' ' && !matches!(byte, b'\t' | b'\n' | b'\r');
        if let Some(at) = source.bytes().position(is_forbidden) {
            return Err(stream.malformed("it has a control character", at));
        }
        match stream.next_piece(&mut String::new())? {
            XmlEvent::Open(root) => stream.root = root.name,
            _ => return Err(stream.malformed("it has no root element", source.len())),
        }
        Ok(stream)
    }

    /// The next element with one of these names under the root, or under RSS's `channel`. `None` only once the whole
    /// document has proved well formed.
    pub fn next_entry(&mut self, names: &[&str]) -> Result<Option<XmlEntry>, Unreadable> {
        loop {
            match self.next_piece(&mut String::new())? {
                XmlEvent::Open(_) if self.depth == 1 => {
                    return Err(self.malformed("it has a second root element", self.position()));
                }
                XmlEvent::Open(element) if element.name == "channel" && self.depth == 2 => {}
                XmlEvent::Open(element) => {
                    let entry = self.read_entry(element.span.start)?;
                    if names.contains(&element.name.as_str()) {
                        return Ok(Some(entry));
                    }
                }
                XmlEvent::Close => {}
                XmlEvent::End => return Ok(None),
            }
        }
    }

    fn read_entry(&mut self, start: usize) -> Result<XmlEntry, Unreadable> {
        let mut entry = XmlEntry::default();
        let mut open = Vec::new();
        while entry.elements.len() <= MAX_ELEMENTS_IN_AN_ENTRY {
            if let XmlEvent::Open(mut element) = self.next_piece(&mut entry.text)? {
                element.is_child = open.is_empty();
                element.text.start = entry.text.len();
                open.push(entry.elements.len());
                entry.elements.push(element);
            } else if let Some(index) = open.pop() {
                entry.elements[index].span.end = self.position();
                entry.elements[index].text.end = entry.text.len();
            } else {
                entry.span = start..self.position();
                return Ok(entry);
            }
        }
        Err(self.beyond_limits("one entry has over 100,000 elements"))
    }

    /// The next tag. The text before it is added to `text`.
    fn next_piece(&mut self, text: &mut String) -> Result<XmlEvent, Unreadable> {
        loop {
            let start = self.position();
            let event = self.reader.read_event();
            match event.map_err(|error| self.explain(&error))? {
                Event::Start(tag) => return self.enter(&tag, start).map(XmlEvent::Open),
                Event::End(_) => {
                    self.depth = self.depth.saturating_sub(1);
                    return Ok(XmlEvent::Close);
                }
                Event::Text(words) if self.depth == 0 && !words.trim().is_empty() => {
                    return Err(self.malformed("it has text outside its root element", start));
                }
                Event::Text(words) => text.push_str(&words.xml10_content()),
                Event::CData(words) => text.push_str(&words.xml10_content()),
                Event::GeneralRef(reference) => text.push_str(&resolve(&reference)),
                // Entities can be bombs.
                Event::DocType(declaration) if declaration.contains("<!ENTITY") => {
                    return Err(self.beyond_limits("it declares entities, which are not expanded"));
                }
                Event::Eof if self.depth > 0 => return Err(self.cut_short()),
                Event::Eof => return Ok(XmlEvent::End),
                _ => {}
            }
        }
    }

    fn enter(&mut self, tag: &BytesStart<'_>, start: usize) -> Result<XmlElement, Unreadable> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(self.beyond_limits("elements nest more than 128 deep"));
        }
        let (namespace, name) = self.reader.resolver().resolve_element(tag.name());
        let namespace = match namespace {
            ResolveResult::Bound(namespace) => namespace.0.to_owned(),
            ResolveResult::Unbound => String::new(),
            ResolveResult::Unknown(prefix) => {
                return Err(self.malformed(format!("the prefix {prefix} is not declared"), start));
            }
        };
        let mut element = XmlElement {
            name: name.into_inner().to_ascii_lowercase(),
            namespace,
            span: start..start,
            is_child: false,
            text: 0..0,
            rel: None,
            href: None,
        };
        for attribute in tag.attributes().with_checks(false) {
            let attribute = attribute.map_err(|error| self.malformed(error, start))?;
            let value = || Some(htmlize::unescape_attribute(attribute.value.trim()).into_owned());
            match attribute.key.0 {
                "rel" => element.rel = value(),
                "href" => element.href = value(),
                _ => {}
            }
        }
        Ok(element)
    }

    fn position(&self) -> usize {
        self.offset + self.reader.buffer_position() as usize
    }

    fn explain(&self, error: &Error) -> Unreadable {
        // The outer error names only the kind of fault.
        let cause = std::error::Error::source(error).unwrap_or(error);
        match error {
            Error::Namespace(NamespaceError::TooManyBindings(_)) => {
                self.beyond_limits("it declares too many namespaces")
            }
            Error::Syntax(_) if self.position() >= self.source.len() => self.cut_short(),
            _ => self.malformed(cause, self.offset + self.reader.error_position() as usize),
        }
    }

    fn cut_short(&self) -> Unreadable {
        Unreadable::because("the XML ends before its root element does")
            .on_line(line_number(self.source, self.source.len()))
    }

    fn malformed(&self, cause: impl Display, at: usize) -> Unreadable {
        Unreadable::because(format!("malformed XML: {cause}")).on_line(line_number(self.source, at))
    }

    fn beyond_limits(&self, cause: &str) -> Unreadable {
        Unreadable::beyond_limits(cause).on_line(line_number(self.source, self.position()))
    }
}

/// Templates write HTML's entities into XML. What is neither's stays as it is written.
fn resolve(reference: &BytesRef<'_>) -> String {
    htmlize::unescape_attribute(format!("&{};", &**reference)).into_owned()
}

impl XmlEntry {
    pub fn children(&self) -> impl Iterator<Item = &XmlElement> {
        self.elements.iter().filter(|element| element.is_child)
    }

    pub fn child(&self, name: &str) -> Option<&XmlElement> {
        self.children().find(|child| child.name == name)
    }

    /// The first element of this name at any depth.
    pub fn descendant(&self, name: &str) -> Option<&XmlElement> {
        self.elements.iter().find(|element| element.name == name)
    }

    /// All the text inside one of its elements, trimmed.
    pub fn text_of(&self, element: &XmlElement) -> &str {
        self.text[element.text.clone()].trim()
    }

    /// The page that an RSS item or an Atom entry stands for.
    pub fn link(&self) -> Option<&str> {
        self.children()
            .filter(|child| child.name == "link")
            .filter(|link| link.rel.as_deref().is_none_or(|rel| rel == "alternate"))
            .map(|link| link.href.as_deref().unwrap_or_else(|| self.text_of(link)))
            .find(|link| !link.is_empty())
    }
}
