//! HTTP headers as an ordered list of pairs.

use serde::{Deserialize, Serialize};

/// Names are lower case. Each character of a value stands for one byte (Latin-1), so that
/// values that are not UTF-8 survive in JSON.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Headers(Vec<(String, String)>);

impl Headers {
    pub fn push(&mut self, name: &str, value: impl AsRef<[u8]>) {
        self.0.push((
            name.to_ascii_lowercase(),
            value
                .as_ref()
                .iter()
                .map(|&byte| char::from(byte))
                .collect(),
        ));
    }

    pub fn set(&mut self, name: &str, value: impl AsRef<[u8]>) {
        self.remove(name);
        self.push(name, value);
    }

    pub fn remove(&mut self, name: &str) {
        self.0.retain(|(own, _)| !own.eq_ignore_ascii_case(name));
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.iter()
            .find(|(own, _)| *own == name)
            .map(|(_, value)| value)
    }

    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        self.iter()
            .filter(move |(own, _)| *own == name)
            .map(|(_, value)| value)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0
            .iter()
            .map(|(name, value)| (name.as_str(), value.as_str()))
    }

    /// The pairs with their values as they were on the wire.
    pub fn raw(&self) -> impl Iterator<Item = (&str, Vec<u8>)> {
        self.iter().map(|(name, value)| {
            (
                name,
                value
                    .chars()
                    .map(|c| u8::try_from(c).unwrap_or(b'?'))
                    .collect(),
            )
        })
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl<N: AsRef<str>, V: AsRef<[u8]>> FromIterator<(N, V)> for Headers {
    fn from_iter<I: IntoIterator<Item = (N, V)>>(pairs: I) -> Self {
        let mut headers = Self::default();
        for (name, value) in pairs {
            headers.push(name.as_ref(), value);
        }
        headers
    }
}

/// The `Content-Type` that a static host would give a file.
pub(crate) fn media_type_of_file(name: &str, bytes: &[u8]) -> &'static str {
    let extension = std::path::Path::new(name)
        .extension()
        .map(|extension| extension.to_string_lossy().to_ascii_lowercase());
    match (extension.as_deref(), bytes.trim_ascii_start().first()) {
        (Some("html" | "htm"), _) | (None, Some(b'<')) => "text/html",
        (Some("json"), _) | (None, Some(b'{' | b'[')) => "application/json",
        (Some("md"), _) => "text/markdown",
        (Some("txt" | "tsv" | "csv") | None, _) => "text/plain",
        (Some("xml" | "rss" | "atom"), _) => "application/xml",
        (Some("yaml" | "yml"), _) => "application/yaml",
        (Some("css"), _) => "text/css",
        (Some("js" | "mjs"), _) => "text/javascript",
        (Some("wasm"), _) => "application/wasm",
        (Some("svg"), _) => "image/svg+xml",
        (Some("png"), _) => "image/png",
        (Some("jpg" | "jpeg"), _) => "image/jpeg",
        (Some("gif"), _) => "image/gif",
        (Some("webp"), _) => "image/webp",
        (Some("avif"), _) => "image/avif",
        (Some("woff2"), _) => "font/woff2",
        _ => "application/octet-stream",
    }
}
