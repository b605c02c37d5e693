//! The one place where bytes become text.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use html5gum::{StartTag, Token, Tokenizer};

use super::media_type;

/// How far into a document the HTML standard looks for a declaration.
pub(crate) const PRESCAN_LEN: usize = 1024;
/// How much text the detector gets, from the first byte that is not ASCII.
const SAMPLE_LEN: usize = 64 << 10;

/// Decodes by the label, or by chardetng's guess if there is none. A local file has no `Content-Type`.
pub(crate) fn decode<'a>(bytes: &'a [u8], content_type: &str) -> Cow<'a, str> {
    let encoding = label(bytes, content_type).unwrap_or_else(|| guess(bytes));
    encoding.decode(bytes).0
}

/// The encoding that the standards name: by the byte-order mark, else the header, else the document.
pub(crate) fn label(bytes: &[u8], content_type: &str) -> Option<&'static Encoding> {
    let in_header = || for_label(&media_type::charset(content_type)?);
    let in_document = || {
        let start = &bytes[..bytes.len().min(PRESCAN_LEN)];
        let is_markup = start.trim_ascii_start().starts_with(b"<")
            || media_type::essence(content_type) == "text/html";
        let declared = is_markup.then(|| in_xml_declaration(start).or_else(|| in_meta(start)))?;
        // A declaration that could be read as ASCII is not in UTF-16.
        declared.map(Encoding::output_encoding)
    };
    Encoding::for_bom(bytes)
        .map(|(encoding, _)| encoding)
        .or_else(in_header)
        .or_else(in_document)
}

fn guess(bytes: &[u8]) -> &'static Encoding {
    // The detector would say the same, but more slowly.
    if str::from_utf8(bytes).is_ok() {
        return UTF_8;
    }
    let end = bytes
        .len()
        .min(Encoding::ascii_valid_up_to(bytes) + SAMPLE_LEN);
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes[..end], end == bytes.len());
    detector.guess(None, Utf8Detection::Allow)
}

fn for_label(label: &str) -> Option<&'static Encoding> {
    Encoding::for_label_no_replacement(label.as_bytes())
}

fn in_xml_declaration(start: &[u8]) -> Option<&'static Encoding> {
    let declaration = start.trim_ascii_start().strip_prefix(b"<?xml")?;
    after_key(declaration.split(|&byte| byte == b'>').next()?, "encoding")
}

fn in_meta(start: &[u8]) -> Option<&'static Encoding> {
    Tokenizer::new(start)
        .flatten()
        .find_map(|token| match token {
            Token::StartTag(tag) if tag.name.as_slice() == b"meta" => in_meta_tag(&tag),
            _ => None,
        })
}

fn in_meta_tag(tag: &StartTag<()>) -> Option<&'static Encoding> {
    let attribute = |name: &str| Some(tag.attributes.get(name.as_bytes())?.value.as_slice());
    match attribute("charset") {
        Some(label) => Encoding::for_label_no_replacement(label),
        None if attribute("http-equiv")?.eq_ignore_ascii_case(b"content-type") => {
            after_key(attribute("content")?, "charset")
        }
        None => None,
    }
}

/// The encoding that is named after `key=`, with or without quotes.
fn after_key(text: &[u8], key: &str) -> Option<&'static Encoding> {
    let text = str::from_utf8(text).ok()?.to_ascii_lowercase();
    let value = text.split_once(key)?.1.trim_start().strip_prefix('=')?;
    for_label(
        value
            .split([' ', '"', '\'', ';', '?'])
            .find(|part| !part.is_empty())?,
    )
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
    fn each_kind_of_declaration_counts_and_a_mention_does_not() {
        for (start, name) in [
            (
                "<?xml version='1.0' encoding='KOI8-R'?><rss>",
                Some("KOI8-R"),
            ),
            (
                "<meta content='text/html; charset=gbk' http-equiv=Content-Type>",
                Some("GBK"),
            ),
            ("<meta charset=\"utf-16\">", Some("UTF-8")),
            ("<meta name=description content='Set charset=koi8-r'>", None),
            ("# Tea\n\nWrite `<meta charset=koi8-r>`.", None),
            ("{\"text\": \"<meta charset=koi8-r>\"}", None),
        ] {
            assert_eq!(
                label(start.as_bytes(), "").map(Encoding::name),
                name,
                "{start}"
            );
        }
    }

    #[test]
    fn a_label_is_believed_as_in_a_browser() {
        assert_eq!(
            decode(b"caf\xe9 noir", "text/plain; charset=utf-8"),
            "caf\u{fffd} noir"
        );
    }

    #[test]
    fn the_encoding_is_guessed_where_there_is_no_label() {
        for (text, encoding) in [
            ("Un café crème, s'il vous plaît", UTF_8),
            ("Un café crème, s'il vous plaît", encoding_rs::WINDOWS_1252),
            (
                "Зелёный чай с доставкой по всей стране",
                encoding_rs::WINDOWS_1251,
            ),
            ("日本の緑茶を全国にお届けします", encoding_rs::SHIFT_JIS),
        ] {
            assert_eq!(decode(&encoding.encode(text).0, "text/html"), text);
        }
    }
}
