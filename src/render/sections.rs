//! Naming pages as a team does: by the folder that they are in, whatever its language or version.

use crate::formats::prose::count;
use crate::site::extract::template::named_folders;

use super::pages;

/// One page by its path, and several by their number and their folder, as in `37 pages in /docs/`.
pub(super) fn subject(paths: &[String], noun: &str, home: &str) -> String {
    let home = pages::path(home);
    match paths {
        [only] if *only == home => "the home page".to_owned(),
        [only] => only.clone(),
        _ => {
            let folder = shared_folder(paths, folders).filter(|folder| !home.starts_with(folder));
            let folder = folder.or_else(|| {
                shared_folder(paths, named_folders).filter(|folder| !home.starts_with(folder))
            });
            let place = folder.map(|folder| format!(" in {folder}"));
            count(paths.len(), noun) + &place.unwrap_or_default()
        }
    }
}

fn folders(path: &str) -> Vec<&str> {
    let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
    folder.split('/').skip(1).collect()
}

fn shared_folder(paths: &[String], folders_of: fn(&str) -> Vec<&str>) -> Option<String> {
    let shared = paths
        .iter()
        .map(|path| folders_of(path))
        .reduce(|mut shared, own| {
            shared.truncate(shared.iter().zip(&own).take_while(|(a, b)| a == b).count());
            shared
        })?;
    (!shared.is_empty()).then(|| format!("/{}/", shared.join("/")))
}
