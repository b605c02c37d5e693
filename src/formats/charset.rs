//! From bytes and a `Content-Type` to text.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// The type and subtype, in lower case.
pub(crate) fn media_type(content_type: &str) -> String {
    content_type
        .split([';', ','])
        .next()
        .unwrap_or_default()
        .trim()
        .to_ascii_lowercase()
}

/// The value after `key=`, in a header or a declaration.
fn label_after<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    let at = text.to_ascii_lowercase().find(key)?;
    let value = text[at + key.len()..]
        .trim_start()
        .strip_prefix('=')?
        .trim_start_matches([' ', '"', '\'']);
    value
        .split([' ', '"', '\'', ';', '/', ',', '?', '>'])
        .next()
        .filter(|label| !label.is_empty())
}

pub(crate) fn header_charset(content_type: &str) -> Option<&str> {
    label_after(content_type, "charset")
}

/// Goes by the byte-order mark, the header, the document's own declaration, and last its bytes.
pub(crate) fn decode<'a>(bytes: &'a [u8], content_type: &str) -> Cow<'a, str> {
    let in_header = || Encoding::for_label_no_replacement(header_charset(content_type)?.as_bytes());
    let encoding = match utf16_without_mark(bytes)
        .or_else(in_header)
        .or_else(|| declared(bytes))
    {
        Some(named) if named != UTF_8 => named,
        _ if is_legacy(bytes) => declared(bytes)
            .filter(|&named| named != UTF_8)
            .unwrap_or(WINDOWS_1252),
        _ => UTF_8,
    };
    encoding.decode(bytes).0
}

/// Servers label every text file UTF-8. One stray byte in real UTF-8 doesn't make it legacy.
fn is_legacy(bytes: &[u8]) -> bool {
    Encoding::utf8_valid_up_to(bytes) + 3 < bytes.len()
        && bytes.utf8_chunks().all(|chunk| chunk.valid().is_ascii())
}

fn utf16_without_mark(bytes: &[u8]) -> Option<&'static Encoding> {
    match bytes {
        [1..=127, 0, 1..=127, 0, ..] => Some(UTF_16LE),
        [0, 1..=127, 0, 1..=127, ..] => Some(UTF_16BE),
        _ => None,
    }
}

fn declared(bytes: &[u8]) -> Option<&'static Encoding> {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(1024)]).to_ascii_lowercase();
    let uncommented = head.split("<!--").enumerate().map(|(index, part)| {
        if index == 0 {
            part
        } else {
            part.split_once("-->").map_or("", |(_, after)| after)
        }
    });
    let label = uncommented
        .flat_map(|part| part.split('<'))
        .find_map(|tag| match tag.split('>').next()? {
            tag if tag.starts_with("meta") => label_after(tag, "charset"),
            tag if tag.starts_with("?xml") => label_after(tag, "encoding"),
            _ => None,
        })?;
    // A declaration that could be read as ASCII is not in UTF-16.
    Encoding::for_label_no_replacement(label.as_bytes()).map(Encoding::output_encoding)
}

/// Whether the first bytes of a body are those of a page, or of a part of one.
pub(crate) fn is_html(start: &[u8], content_type: &str) -> bool {
    const OPENERS: [&str; 12] = [
        "<div", "<p>", "<p ", "<h1", "<h2", "<main", "<section", "<center", "<span", "<br", "<pre",
        "<a ",
    ];
    let start = decode(start, content_type);
    let start = start.trim_start();
    // A fragment has no doctype, and servers send XML and text as text/html too.
    let is_fragment = OPENERS.iter().any(|tag| start.starts_with(tag));
    let is_all_comment = start.starts_with("<!--") && !start.contains("-->");
    looks_like_html(start)
        || (media_type(content_type) == "text/html" && (is_fragment || is_all_comment))
}

/// Whether text opens as an HTML document does, whatever its media type says.
pub(crate) fn looks_like_html(text: &str) -> bool {
    let mut rest = text.trim_start();
    while let Some(end) = [("<!--", "-->"), ("<?", ">")]
        .iter()
        .find_map(|(open, close)| {
            rest.starts_with(open)
                .then(|| Some(rest.find(close)? + close.len()))?
        })
    {
        rest = rest[end..].trim_start();
    }
    let name = rest
        .strip_prefix('<')
        .and_then(|tag| tag.split(|c: char| c == '>' || c.is_whitespace()).next())
        .unwrap_or_default()
        .to_ascii_lowercase();
    matches!(
        name.as_str(),
        "html" | "head" | "body" | "meta" | "title" | "script" | "link" | "style"
    ) || (name == "!doctype"
        && rest.get(9..).is_some_and(|after| {
            after
                .trim_start()
                .get(..4)
                .is_some_and(|word| word.eq_ignore_ascii_case("html"))
        }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mark_outranks_the_header_which_outranks_the_declaration() {
        assert_eq!(
            decode(b"\xef\xbb\xbfcaf\xc3\xa9", "text/html; charset=latin1"),
            "café"
        );
        assert_eq!(
            decode(b"\xff\xfec\0\xe9\0", "text/plain; charset=utf-8"),
            "cé"
        );
        assert_eq!(
            decode(
                b"<meta charset=koi8-r>\xe9",
                "text/html; Charset=\"ISO-8859-1\""
            ),
            "<meta charset=koi8-r>é"
        );
        assert_eq!(
            decode(
                b"<!-- <meta charset=latin1> --><META CHARSET='windows-1251'>\xe9",
                ""
            ),
            "<!-- <meta charset=latin1> --><META CHARSET='windows-1251'>й"
        );
    }

    #[test]
    fn unlabelled_or_mislabelled_bytes_are_read_by_their_shape() {
        assert_eq!(decode("café crème".as_bytes(), ""), "café crème");
        assert_eq!(
            decode(b"caf\xe9 cr\xe8me", "text/plain; charset=utf-8"),
            "café crème"
        );
        assert_eq!(decode(b"#\0 \0T\0", ""), "# T");
    }

    #[test]
    fn markdown_and_xml_are_not_html() {
        assert!(looks_like_html("\n<!-- built --><!DOCTYPE  HTML><p>"));
        assert!(!looks_like_html("<!-- built -->\n# Tea"));
        assert!(!looks_like_html("<?xml version='1.0'?><urlset>"));
    }
}
