//! Telling HTML by its first bytes, since servers send pages as text and text as pages.

use crate::formats::{charset, media_type};

/// Whether the first bytes of a body are those of a page, or of a part of one.
pub(crate) fn is_html(start: &[u8], content_type: &str) -> bool {
    const OPENERS: [&str; 12] = [
        "<div", "<p>", "<p ", "<h1", "<h2", "<main", "<section", "<center", "<span", "<br", "<pre",
        "<a ",
    ];
    let start = charset::decode(start, content_type);
    let start = start.trim_start();
    // A fragment has no doctype, and servers send XML and text as text/html too.
    let is_fragment = OPENERS.iter().any(|tag| start.starts_with(tag));
    let is_all_comment = start.starts_with("<!--") && !start.contains("-->");
    looks_like_html(start)
        || (media_type::essence(content_type) == "text/html" && (is_fragment || is_all_comment))
}

/// Whether text opens as an HTML document does, whatever its media type says.
fn looks_like_html(text: &str) -> bool {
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
    fn markdown_and_xml_are_not_html() {
        assert!(looks_like_html("\n<!-- built --><!DOCTYPE  HTML><p>"));
        assert!(!looks_like_html("<!-- built -->\n# Tea"));
        assert!(!looks_like_html("<?xml version='1.0'?><urlset>"));
    }
}
