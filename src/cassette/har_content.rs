//! The bodies in a HAR: as text, as base64, or in files beside it.

use std::io::Read;
use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use serde_json::Value;

use super::{Headers, coding};
use crate::formats::{charset, has_only_base64_characters};

/// A body as a HAR holds it.
pub(super) enum HarContent<'a> {
    /// Already decoded from the page's charset.
    Text(&'a str),
    Bytes(Vec<u8>),
}

impl HarContent<'_> {
    pub(super) fn into_body(self, headers: &Headers) -> Vec<u8> {
        match self {
            Self::Text(text) => {
                let content_type = headers.get("content-type").unwrap_or_default();
                let label = charset::label(text.as_bytes(), content_type);
                // The text is UTF-8 whatever charset the page declares, and a byte-order mark outranks that.
                if !text.is_ascii() && label.is_some_and(|label| label != encoding_rs::UTF_8) {
                    format!("\u{feff}{text}").into()
                } else {
                    text.into()
                }
            }
            // Some proxies store a body as it came over the wire, against the format.
            Self::Bytes(bytes)
                if headers.has("content-encoding") && str::from_utf8(&bytes).is_err() =>
            {
                let decoded = coding::decode_response(
                    200,
                    headers.clone(),
                    bytes.clone(),
                    None,
                    coding::BULK_LIMIT,
                );
                match decoded.cut {
                    None if decoded.body.len() > 0 => decoded.body.bytes().to_vec(),
                    _ => bytes,
                }
            }
            Self::Bytes(bytes) => bytes,
        }
    }
}

pub(super) fn is_marked_base64(content: &Value) -> bool {
    let encoding = content["encoding"].as_str();
    encoding.is_some_and(|encoding| encoding.eq_ignore_ascii_case("base64"))
}

/// Tools wrap it in lines, leave out its padding, or use the alphabet for URLs.
pub(super) fn from_base64(text: &str) -> Option<Vec<u8>> {
    let joined: String = text.lines().map(str::trim).collect();
    let standard = joined
        .trim_end_matches('=')
        .replace('-', "+")
        .replace('_', "/");
    STANDARD_NO_PAD.decode(standard).ok()
}

/// Some tools mark plain text as base64. `None` if it is base64 that was cut short.
fn read_marked_base64<'a>(text: &'a str, content: &Value) -> Option<HarContent<'a>> {
    let has_own_size = number(&content["size"]) == Some(text.len() as f64);
    let is_of_text = (content["mimeType"].as_str()).is_some_and(|kind| kind.starts_with("text/"));
    let is_base64_line = |line: &str| has_only_base64_characters(line.trim());
    match from_base64(text) {
        // A plain word such as `pong` is valid base64 too, of bytes that are no text.
        Some(bytes)
            if has_own_size && is_of_text && text.len() < 64 && str::from_utf8(&bytes).is_err() =>
        {
            Some(HarContent::Text(text))
        }
        Some(bytes) => Some(HarContent::Bytes(bytes)),
        None => {
            (has_own_size || !text.lines().all(is_base64_line)).then_some(HarContent::Text(text))
        }
    }
}

pub(super) fn read_content<'a>(
    content: &'a Value,
    folder: Option<&Path>,
) -> Option<HarContent<'a>> {
    match content["text"].as_str() {
        Some(text) if is_marked_base64(content) => read_marked_base64(text, content),
        Some(text) => Some(HarContent::Text(text)),
        None => read_body_file(content, folder).map(HarContent::Bytes),
    }
}

pub(super) fn read_body_file(content: &Value, folder: Option<&Path>) -> Option<Vec<u8>> {
    let name = content["_file"].as_str().or(content["_sha1"].as_str())?;
    let folder = folder?.canonicalize().ok()?;
    let path = folder
        .join(name)
        .canonicalize()
        .ok()
        .filter(|path| path.starts_with(&folder) && path.is_file())?;
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .ok()?
        .take(coding::BULK_LIMIT as u64 + 1)
        .read_to_end(&mut bytes)
        .ok()?;
    Some(bytes)
}

/// Scripts that write HAR also spell a number as `"200"` or `200.0`.
pub(super) fn number(value: &Value) -> Option<f64> {
    value
        .as_f64()
        .or_else(|| value.as_str()?.trim().parse().ok())
}
