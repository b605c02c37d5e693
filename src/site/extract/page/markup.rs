//! A page's JSON-LD and microdata, as one graph of schema.org things.

use std::collections::HashMap;

use serde_json::Value;

use super::Page;
use crate::formats::html::Node;
use crate::formats::json::Loose;
use crate::formats::{Span, json, media_type, schema_org, squeeze};

/// References and long names let a small page spell out any number of bytes.
const MAX_BYTES: usize = 16 << 20;

#[derive(Default)]
pub(crate) struct Markup {
    pub blocks: Vec<Block>,
    records: Vec<Record>,
    /// A limit stopped the reading, so its things are not all here.
    pub is_cut: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Syntax {
    JsonLd,
    Microdata,
}

/// One JSON-LD script.
pub(crate) struct Block {
    pub span: Span,
    /// Why it isn't valid JSON. Its things are still read if it can be repaired.
    pub fault: Option<String>,
}

struct Record {
    types: Vec<String>,
    properties: Vec<(String, Datum)>,
    syntax: Syntax,
    /// The property that it first stood under.
    under: Option<String>,
    span: Span,
}

enum Datum {
    Text(String),
    Thing(usize),
}

#[derive(Clone, Copy)]
pub(crate) struct Thing<'a> {
    markup: &'a Markup,
    pub index: usize,
}

/// `schema:Product` and `https://schema.org/Product` are `Product`.
pub(crate) fn short_name(name: &str) -> &str {
    name.trim()
        .trim_end_matches('/')
        .rsplit(['/', ':', '#'])
        .next()
        .unwrap_or_default()
}

pub(crate) fn json_ld_scripts(page: &Page) -> impl Iterator<Item = Node<'_>> {
    let is_json_ld = |kind: &str| media_type::essence(kind) == "application/ld+json";
    page.dom
        .all("script")
        .filter(move |script| script.attr("type").is_some_and(is_json_ld))
}

impl Markup {
    pub(super) fn read(page: &Page) -> Self {
        let mut reader = Reader {
            page,
            markup: Self::default(),
            ids: HashMap::new(),
            bytes: 0,
        };
        for script in json_ld_scripts(page) {
            let text = script.raw_text();
            let (value, fault) = match serde_json::from_str::<Value>(&text) {
                Ok(value) => (Some(value), None),
                Err(cause) if json::is_too_deep(&cause) => {
                    return Self {
                        is_cut: true,
                        ..reader.markup
                    };
                }
                Err(cause) => (json::repair(&text), Some(cause.to_string())),
            };
            reader.json_ld(&value.unwrap_or_default(), None, &script.span());
            reader.markup.blocks.push(Block {
                span: script.span(),
                fault,
            });
        }
        let mut items = HashMap::new();
        for element in page.dom.with_attribute("itemscope") {
            items.insert(
                element.index,
                reader.add(
                    Syntax::Microdata,
                    element.value("itemprop"),
                    element.tag_span(),
                ),
            );
        }
        for element in page.dom.with_attribute("itemscope") {
            reader.microdata(element, &items);
        }
        reader.markup
    }

    pub fn thing(&self, index: usize) -> Thing<'_> {
        Thing {
            markup: self,
            index,
        }
    }

    pub fn things(&self) -> impl Iterator<Item = Thing<'_>> {
        (0..self.records.len()).map(|index| self.thing(index))
    }

    pub fn of_type(&self, types: &[&str]) -> Option<Thing<'_>> {
        self.things()
            .find(|thing| types.iter().any(|kind| thing.is(kind) || thing.is_a(kind)))
    }

    /// The first thing that has one of these properties.
    pub fn with(&self, properties: &[&str]) -> Option<Thing<'_>> {
        self.things()
            .find(|thing| properties.iter().any(|name| thing.has(name)))
    }
}

struct Reader<'a> {
    page: &'a Page,
    markup: Markup,
    ids: HashMap<String, usize>,
    bytes: usize,
}

impl Reader<'_> {
    /// Whether there is still room, after this much more.
    fn spend(&mut self, bytes: usize) -> bool {
        self.bytes += bytes;
        self.markup.is_cut = self.bytes > MAX_BYTES;
        !self.markup.is_cut
    }

    fn add_property(&mut self, record: usize, name: &str, datum: Datum) {
        let text_len = if let Datum::Text(text) = &datum {
            text.len()
        } else {
            0
        };
        if self.spend(64 + name.len() + text_len) {
            self.markup.records[record]
                .properties
                .push((name.to_owned(), datum));
        }
    }

    fn add(&mut self, syntax: Syntax, under: Option<&str>, span: Span) -> usize {
        self.markup.records.push(Record {
            types: Vec::new(),
            properties: Vec::new(),
            syntax,
            under: under.map(str::to_owned),
            span,
        });
        self.markup.records.len() - 1
    }

    /// The recursion is bounded by serde_json's limit of 128 levels.
    fn json_ld(&mut self, value: &Value, under: Option<&str>, span: &Span) -> Vec<Datum> {
        let members = match value {
            Value::Null => return Vec::new(),
            Value::String(text) => {
                return vec![Datum::Text(htmlize::unescape(text.trim()).into_owned())];
            }
            Value::Array(items) => {
                return items
                    .iter()
                    .flat_map(|item| self.json_ld(item, under, span))
                    .collect();
            }
            Value::Object(members) => members,
            other => return vec![Datum::Text(other.to_string())],
        };
        if let Some(inner) = ["@value", "@list", "@set"]
            .iter()
            .find_map(|key| members.get(*key))
        {
            return self.json_ld(inner, under, span);
        }
        if !self.spend(under.map_or(0, str::len) + self.page.url.as_str().len()) {
            return Vec::new();
        }
        let id = value["@id"].text().and_then(|id| {
            self.page
                .url
                .join(id)
                .ok()
                .map(String::from)
                .or(Some(id.to_owned()))
        });
        let types: Vec<String> = value["@type"]
            .list()
            .iter()
            .filter_map(Loose::text)
            .map(|kind| short_name(kind).to_owned())
            .collect();
        // Nodes that share an id are one, unless a site gave its URL to things of different kinds.
        let known = id
            .as_ref()
            .and_then(|id| self.ids.get(id))
            .copied()
            .filter(|&index| {
                let own = &self.markup.records[index].types;
                own.is_empty() || types.is_empty() || types.iter().any(|kind| own.contains(kind))
            });
        let index = known.unwrap_or_else(|| self.add(Syntax::JsonLd, under, span.clone()));
        self.ids.extend(id.map(|id| (id, index)));
        let record = &mut self.markup.records[index];
        if record.types.is_empty() && !types.is_empty() {
            (record.types, record.span, record.under) =
                (types, span.clone(), under.map(str::to_owned));
        }
        for (name, inner) in members {
            if name == "@graph" {
                self.json_ld(inner, under, span);
            } else if !name.starts_with('@') {
                let name = short_name(name);
                for datum in self.json_ld(inner, Some(name), span) {
                    self.add_property(index, name, datum);
                }
            }
        }
        vec![Datum::Thing(index)]
    }

    fn microdata(&mut self, item: Node<'_>, items: &HashMap<usize, usize>) {
        let is_open = |node: Node<'_>| !node.has("itemscope");
        let referred = item
            .attr("itemref")
            .unwrap_or_default()
            .split_whitespace()
            .take(16)
            .filter_map(|id| item.dom().by_id(id));
        let referred = referred.flat_map(|node| {
            std::iter::once(node).chain(node.walk(is_open).filter(move |_| is_open(node)).take(500))
        });
        let record = items[&item.index];
        self.markup.records[record].types = item
            .attr("itemtype")
            .unwrap_or_default()
            .split_whitespace()
            .map(|kind| short_name(kind).to_owned())
            .collect();
        for element in item.walk(is_open).chain(referred) {
            if !self.spend(1) {
                return;
            }
            for name in element
                .attr("itemprop")
                .unwrap_or_default()
                .split_whitespace()
                .take(8)
            {
                let datum = items.get(&element.index).map_or_else(
                    || Datum::Text(microdata_value(element)),
                    |&index| Datum::Thing(index),
                );
                self.add_property(record, short_name(name), datum);
            }
        }
    }
}

fn microdata_value(element: Node<'_>) -> String {
    let attribute = match element.tag() {
        "a" | "area" | "link" => "href",
        "img" | "audio" | "video" | "source" | "embed" | "iframe" => "src",
        "object" => "data",
        "data" | "meter" | "input" => "value",
        _ => "datetime",
    };
    element
        .value("content")
        .or(element.value(attribute))
        .map_or_else(|| element.text_where(|_| true, 500), squeeze)
}

impl<'a> Thing<'a> {
    fn record(self) -> &'a Record {
        &self.markup.records[self.index]
    }

    pub fn types(self) -> &'a [String] {
        &self.record().types
    }

    pub fn is(self, kind: &str) -> bool {
        self.types()
            .iter()
            .any(|own| own.eq_ignore_ascii_case(kind))
    }

    pub fn is_json_ld(self) -> bool {
        self.record().syntax == Syntax::JsonLd
    }

    pub fn under(self) -> Option<&'a str> {
        self.record().under.as_deref()
    }

    pub fn span(self) -> Span {
        self.record().span.clone()
    }

    fn data(self, name: &str) -> impl Iterator<Item = &'a Datum> {
        self.record()
            .properties
            .iter()
            .filter(move |(own, _)| own.eq_ignore_ascii_case(name))
            .map(|(_, datum)| datum)
    }

    pub fn has(self, name: &str) -> bool {
        self.data(name)
            .any(|datum| !matches!(datum, Datum::Text(text) if text.is_empty()))
    }

    pub fn text(self, name: &str) -> Option<&'a str> {
        self.data(name).find_map(Datum::text)
    }

    pub fn each_text(self, name: &str) -> impl Iterator<Item = &'a str> {
        self.data(name).filter_map(Datum::text)
    }

    /// Every text value that it has.
    pub fn texts(self) -> impl Iterator<Item = &'a str> {
        self.record()
            .properties
            .iter()
            .filter_map(|(_, datum)| datum.text())
    }

    pub fn things(self, name: &str) -> impl Iterator<Item = Self> {
        self.data(name).filter_map(move |datum| match datum {
            Datum::Thing(index) => Some(self.markup.thing(*index)),
            Datum::Text(_) => None,
        })
    }

    /// A property that may be a text or a thing with a name, as `brand` is.
    pub fn name_of(self, name: &str) -> Option<&'a str> {
        self.text(name)
            .or_else(|| self.things(name).find_map(|thing| thing.text("name")))
    }

    /// Whether one of its types is `ancestor`, or a subtype of it.
    pub fn is_a(self, ancestor: &str) -> bool {
        self.types()
            .iter()
            .any(|own| schema_org::is_a(own, ancestor))
    }

    pub fn is_product(self) -> bool {
        self.is_a("Product")
    }

    pub fn is_organization(self) -> bool {
        self.is_a("Organization")
    }

    /// Whether its type says what a page is for.
    pub fn describes_a_page(self) -> bool {
        const KINDS: [&str; 7] = [
            "WebPage",
            "Organization",
            "Article",
            "Product",
            "Service",
            "HowTo",
            "SoftwareApplication",
        ];
        KINDS.iter().any(|kind| self.is_a(kind))
    }
}

impl Datum {
    fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) if !text.is_empty() => Some(text),
            _ => None,
        }
    }
}
