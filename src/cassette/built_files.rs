//! The files behind a folder's recording.

use std::collections::BTreeMap;
use std::path::Path;

use percent_encoding::percent_decode_str;

use super::Cassette;

/// A path as a repository knows it: relative to the working directory, if it lies inside that.
pub(crate) fn from_working_directory(path: &Path) -> String {
    let working = std::env::current_dir().unwrap_or_default();
    path.strip_prefix(working)
        .unwrap_or(path)
        .to_string_lossy()
        .into_owned()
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
            let relative = exchange.key.url.path().strip_prefix(options.url.path())?;
            let is_page = response
                .headers
                .get("content-type")
                .is_some_and(|kind| kind.starts_with("text/html"));
            let ending = match relative {
                _ if relative.is_empty() || relative.ends_with('/') => "index.html",
                _ if is_page && !relative.contains(".htm") => ".html",
                _ => "",
            };
            let path = Path::new(folder).join(format!(
                "{}{ending}",
                percent_decode_str(relative).decode_utf8_lossy()
            ));
            Some((
                exchange.key.url.to_string(),
                path.to_string_lossy().into_owned(),
            ))
        });
        files.collect()
    }
}
