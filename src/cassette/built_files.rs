//! The files behind a folder's recording.

use std::collections::BTreeMap;
use std::path::Path;

use percent_encoding::percent_decode_str;
use url::Url;

use super::{Cassette, Response};

/// A folder's path as a repository knows it: from the working directory, or else from the root of its repository. The
/// rest of an absolute path would name a user or a client, so any other folder keeps only its own name.
pub(crate) fn from_working_directory(path: &Path) -> String {
    let working = std::env::current_dir().unwrap_or_default();
    let repository = path.ancestors().find(|folder| folder.join(".git").exists());
    let roots = [Some(&*working), repository, path.parent()]
        .into_iter()
        .flatten();
    let mut relative = roots.filter_map(|root| path.strip_prefix(root).ok());
    let known = relative.next().filter(|_| path.is_absolute());
    known.unwrap_or(path).to_string_lossy().into_owned()
}

/// What is most often added to a URL's path to name the file that was served for it.
fn usual_ending(url: &Url, response: &Response) -> &'static str {
    let path = url.path();
    let content_type = response.headers.get("content-type").unwrap_or_default();
    let is_file_name = [".html", ".htm"]
        .iter()
        .any(|ending| path.ends_with(ending));
    if path.ends_with('/') {
        "index.html"
    } else if content_type.starts_with("text/html") && !is_file_name {
        ".html"
    } else {
        ""
    }
}

/// Names the file as a server would, if it is not the usual one for its URL: an `index.htm`, or a page with no extension.
pub(crate) fn note_ending(response: &mut Response, url: &Url, ending: &str) {
    if ending != usual_ending(url, response) {
        let file = format!("{}{ending}", url.path());
        response.headers.set("content-location", file);
    }
}

impl Cassette {
    /// For a recorded folder, the path of the file that each URL was served from.
    pub(crate) fn built_files(&self) -> BTreeMap<String, String> {
        let options = &self.meta.options;
        let Some(folder) = &options.folder else {
            return BTreeMap::new();
        };
        let files = self.exchanges.values().filter_map(|exchange| {
            let response = exchange
                .response()
                .filter(|response| response.status == 200)?;
            let url = &exchange.key.url;
            let file = match response.headers.get("content-location") {
                Some(named) => named.to_owned(),
                None => format!("{}{}", url.path(), usual_ending(url, response)),
            };
            let relative = percent_decode_str(file.strip_prefix(options.url.path())?);
            let path = Path::new(folder).join(&*relative.decode_utf8_lossy());
            Some((
                exchange.key.url.to_string(),
                path.to_string_lossy().into_owned(),
            ))
        });
        files.collect()
    }
}
