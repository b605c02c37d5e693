//! The parts of a URL's path.

use url::Url;

pub(crate) fn path_of(url: &Url) -> &str {
    &url[url::Position::BeforePath..url::Position::AfterQuery]
}

/// The segments of a path that are not empty.
pub(crate) fn segments_of(path: &str) -> impl DoubleEndedIterator<Item = &str> + Clone {
    path.split('/').filter(|segment| !segment.is_empty())
}

/// The last segment that is not empty.
pub(crate) fn slug_of(url: &Url) -> &str {
    segments_of(url.path()).next_back().unwrap_or_default()
}

pub(crate) fn has_ending(url: &Url, endings: &[&str]) -> bool {
    endings.iter().any(|ending| url.path().ends_with(ending))
}

/// The path of the folder that a page stands for: `/docs/` for `/docs` and for `/docs/index.html`.
pub(crate) fn base_of(url: &Url) -> String {
    let (parent, name) = url.path().rsplit_once('/').unwrap_or_default();
    let is_file = is_among(
        "html htm shtml xhtml php asp aspx jsp cfm cgi do",
        extension_of(name),
    );
    let folder = if is_file || name.is_empty() {
        parent
    } else {
        url.path()
    };
    format!("{folder}/")
}

pub(super) fn extension_of(path: &str) -> &str {
    path.rsplit_once('.').map_or("", |(_, extension)| extension)
}

/// Whether a word is in a list that spaces separate, in any letter case.
pub(crate) fn is_among(list: &str, word: &str) -> bool {
    list.split(' ')
        .any(|listed| listed.eq_ignore_ascii_case(word))
}
