//! Files that a site links to by mistake, such as `.env`. A cassette gets committed, so it must not hold them.

const EXTENSIONS: &str =
    "env key pem p12 pfx sql sqlite sqlite3 db bak old log ini conf cfg tfstate";

/// Whether a decoded path is that of a hidden file, a key, a database or a server's settings.
pub(super) fn is_private_path(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or_default();
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    let is_ssh_key = ["id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"].contains(&name);
    path.split('/').any(is_hidden)
        || is_ssh_key
        || EXTENSIONS
            .split(' ')
            .any(|known| known.eq_ignore_ascii_case(extension))
}

pub(super) fn is_hidden(name: &str) -> bool {
    name.starts_with('.') && name != ".well-known"
}

/// Drops the body of a private file, and of a download that a link led to. Its status still shows that the link works.
#[cfg(feature = "record")]
pub(super) fn drop_private_body(
    key: &crate::cassette::Key,
    response: &mut crate::cassette::Response,
) {
    use crate::cassette::{Agent, Body, Cut};
    use crate::formats::{html, media_type};

    // Object stores send these without a type too.
    const DOCUMENTS: [&str; 8] = [
        ".md", ".txt", ".json", ".xml", ".yaml", ".yml", ".csv", ".tsv",
    ];
    let content_type = response.headers.get("content-type").unwrap_or_default();
    let is_download = key.agent != Agent::Scanner
        && key.step.is_none()
        && !DOCUMENTS
            .iter()
            .any(|ending| key.url.path().ends_with(ending))
        && media_type::essence(content_type) == "application/octet-stream";
    let path = percent_encoding::percent_decode_str(key.url.path()).decode_utf8_lossy();
    // A page may be about such a file, as `/docs/.env` is, and Netlify's functions answer under a hidden folder.
    let is_private = is_private_path(&path) && !path.starts_with("/.netlify/functions/");
    if (is_private || is_download)
        && (200..300).contains(&response.status)
        && !content_type.contains("html")
        && !html::is_html(&response.body.prefix(1024), content_type)
    {
        response.body = Body::new(Vec::new());
        response.cut = Some(Cut::NotCaptured);
    }
}
