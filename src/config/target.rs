//! Where a site is recorded from, and when two spellings name one place.

use std::path::{Component, Path, PathBuf};

use url::Url;

use crate::formats::host::without_www;

#[derive(Clone)]
pub(crate) enum Target {
    /// As it was written, maybe as a bare host.
    Url(String),
    Folder(PathBuf),
}

impl Target {
    /// Reads a command's argument. A bare word is a host unless there is such a folder, or `is_built` says that a
    /// build is about to write it.
    pub fn parse(text: &str, is_built: bool) -> Self {
        let path = Path::new(text);
        let is_path = path.exists() || path.is_absolute() || text.starts_with('.');
        if is_path || (is_built && is_folder_name(text)) {
            Self::Folder(path.to_owned())
        } else {
            Self::Url(text.to_owned())
        }
    }
}

/// Whether a target names a folder, which a build may be yet to write.
pub(crate) fn is_folder_name(target: &str) -> bool {
    let first = target.split(['/', '\\']).next().unwrap_or_default();
    let is_host = first == "localhost" || first.contains(['.', ':']);
    Path::new(target).is_dir()
        || Path::new(target).is_absolute()
        || target.starts_with('.')
        || !is_host
}

/// Whether two paths name one file or folder, which need not exist yet.
pub(crate) fn is_same_path(a: &Path, b: &Path) -> bool {
    resolved(a) == resolved(b)
}

/// The absolute path, with links followed as far as it exists.
pub(crate) fn resolved(path: &Path) -> PathBuf {
    let mut resolved = std::env::current_dir().unwrap_or_default();
    for component in path.components() {
        if component == Component::ParentDir {
            resolved.pop();
        } else {
            resolved.push(component);
        }
        resolved = resolved.canonicalize().unwrap_or(resolved);
    }
    resolved
}

/// The parts of a URL that say which site it is.
pub(super) struct Address {
    /// `None` for a bare host.
    scheme: Option<String>,
    host: String,
    port: Option<u16>,
    path: String,
}

impl Address {
    pub fn parse(text: &str) -> Option<Self> {
        let has_scheme = text.contains("://");
        let prefix = if has_scheme { "" } else { "http://" };
        let url = Url::parse(&format!("{prefix}{}", text.trim())).ok()?;
        let host = match url.host_str()?.trim_end_matches('.') {
            "127.0.0.1" | "[::1]" | "0.0.0.0" => "localhost",
            host => host,
        };
        let path = url.path().trim_end_matches("/index.html");
        Some(Self {
            scheme: has_scheme.then(|| url.scheme().to_owned()),
            host: host.to_owned(),
            port: url.port().filter(|port| has_scheme || *port != 443),
            path: path.trim_end_matches('/').to_owned(),
        })
    }

    /// Whatever the scheme or the `www`.
    pub fn is_same_site(&self, other: &Self) -> bool {
        without_www(&self.host) == without_www(&other.host)
            && self.port == other.port
            && self.path == other.path
    }

    /// Whether credentials that are meant for the one may go to the other.
    pub fn is_same_server(&self, other: &Self) -> bool {
        let is_bare = self.scheme.is_none() || other.scheme.is_none();
        self.host == other.host
            && self.port == other.port
            && (is_bare || self.scheme == other.scheme)
    }
}
