//! XML as sites publish it: strict, but for a few faults whose meaning is plain.

use std::borrow::Cow;

use roxmltree::{Document, Error, Node, ParsingOptions};

use super::{Unreadable, count_byte, line_number};

const MAX_DEPTH: usize = 128;
/// Of tags and attributes together, for which the parser sets memory aside before it reads.
const MAX_MARKS: usize = 5_000_000;
const MAX_NAMESPACE_COPIES: usize = 20_000_000;
/// Stands in for a stray `&` while the text is parsed: one byte that XML allows and no text uses.
const MASK: &str = "\x7f";

/// Parses `text`, and hands its root to `read` with the offset that the root's places are relative to.
pub(super) fn with_root<T>(
    text: &str,
    read: impl FnOnce(Node<'_, '_>, usize) -> Result<T, Unreadable>,
) -> Result<T, Unreadable> {
    let offset = text.len() - text.trim_start().len();
    if let Some((at, cause)) = breach(text) {
        return Err(Unreadable::beyond_limits(cause).on_line(line_number(text, at)));
    }
    let too_many = || Unreadable::beyond_limits("it has over 5,000,000 tags and attributes");
    if count_byte(text, b'<') + count_byte(text, b'=') > MAX_MARKS {
        return Err(too_many());
    }
    let repaired = mask_stray_ampersands(&text[offset..]);
    // Entities can be bombs, so a DTD passes only if it declares none.
    let allow_dtd = !text.contains("<!ENTITY");
    let options = ParsingOptions {
        allow_dtd,
        nodes_limit: MAX_MARKS as u32,
        ..ParsingOptions::default()
    };
    let document =
        Document::parse_with_options(&repaired, options).map_err(|error| match error {
            Error::DtdDetected => {
                Unreadable::beyond_limits("it declares entities, which are not expanded")
            }
            Error::NodesLimitReached => too_many(),
            Error::UnclosedRootNode | Error::UnexpectedEndOfStream => {
                Unreadable::because("the XML ends before its root element does")
                    .on_line(line_number(text, text.len()))
            }
            _ => Unreadable::because(format!("malformed XML: {error}"))
                .on_line(line_number(text, offset) - 1 + error.pos().row as usize),
        })?;
    read(document.root_element(), offset)
}

/// The first tag that is beyond a limit which the parser doesn't have, and why.
fn breach(text: &str) -> Option<(usize, &'static str)> {
    let bytes = text.as_bytes();
    // For each open element, how many namespaces are declared on it and around it.
    let mut scopes: Vec<usize> = Vec::new();
    let (mut copied, mut at) = (0, 0);
    loop {
        let start = at + memchr::memchr(b'<', &bytes[at..])?;
        let tag = &bytes[start..];
        let closer: &[u8] = if tag.starts_with(b"<![CDATA[") {
            b"]]>"
        } else if tag.starts_with(b"<!--") {
            b"-->"
        } else {
            b">"
        };
        let end = if closer == b">" {
            memchr::memchr(b'>', tag)?
        } else {
            memchr::memmem::find(tag, closer)?
        };
        match tag[1] {
            b'/' => drop(scopes.pop()),
            b'!' | b'?' => {}
            _ => {
                let declared = tag[..end]
                    .windows(5)
                    .filter(|word| word == b"xmlns")
                    .count();
                let in_scope = declared + scopes.last().unwrap_or(&0);
                // The parser copies the whole scope for each element that adds to it.
                copied += in_scope * declared;
                scopes.extend((tag[end - 1] != b'/').then_some(in_scope));
            }
        }
        if scopes.len() > MAX_DEPTH {
            return Some((start, "elements nest more than 128 deep"));
        } else if copied > MAX_NAMESPACE_COPIES {
            return Some((start, "it declares too many namespaces"));
        }
        at = start + end;
    }
}

/// `?a=1&b=2` in a URL is the commonest fault. The repair keeps every offset.
fn mask_stray_ampersands(text: &str) -> Cow<'_, str> {
    let mut repaired = String::new();
    let (mut copied, mut skip_to) = (0, 0);
    for at in memchr::memchr2_iter(b'&', b'[', text.as_bytes()) {
        let rest = &text[at..];
        if at < skip_to {
            continue;
        } else if rest.starts_with("[CDATA[") {
            skip_to = rest.find("]]>").map_or(text.len(), |end| at + end);
        } else if rest.starts_with('&')
            && !["&amp;", "&lt;", "&gt;", "&quot;", "&apos;", "&#"]
                .iter()
                .any(|known| rest.starts_with(known))
        {
            repaired.extend([&text[copied..at], MASK]);
            copied = at + 1;
        }
    }
    if copied == 0 {
        text.into()
    } else {
        (repaired + &text[copied..]).into()
    }
}

pub(super) fn is_named(node: Node<'_, '_>, name: &str) -> bool {
    node.is_element() && node.tag_name().name().eq_ignore_ascii_case(name)
}

pub(super) fn child<'a, 'i>(node: Node<'a, 'i>, name: &str) -> Option<Node<'a, 'i>> {
    node.children().find(|child| is_named(*child, name))
}

/// All the text inside an element, trimmed.
pub(super) fn text(node: Node<'_, '_>) -> String {
    node.descendants()
        .filter(Node::is_text)
        .filter_map(|node| node.text())
        .collect::<String>()
        .trim()
        .replace(MASK, "&")
}

/// The page that an RSS item or an Atom entry stands for.
pub(super) fn item_link(item: Node<'_, '_>) -> Option<String> {
    let links = item.children().filter(|node| {
        is_named(*node, "link") && node.attribute("rel").is_none_or(|rel| rel == "alternate")
    });
    links
        .map(|link| {
            link.attribute("href")
                .map_or_else(|| text(link), |href| href.trim().replace(MASK, "&"))
        })
        .find(|link| !link.is_empty())
}

/// The items of RSS 1.0, RSS 2.0 or Atom.
pub(super) fn items<'a, 'i>(root: Node<'a, 'i>) -> impl Iterator<Item = Node<'a, 'i>> {
    let in_channel = child(root, "channel")
        .into_iter()
        .flat_map(|channel| channel.children());
    root.children()
        .chain(in_channel)
        .filter(|node| is_named(*node, "item") || is_named(*node, "entry"))
}
