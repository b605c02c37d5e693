//! Local edits to a cassette, to prove a fix before it is deployed.

mod deploy;

use std::path::PathBuf;
use std::sync::Arc;

use url::Url;

use self::deploy::{EditedSite, Step, is_dropped};
use crate::cassette::redact::Secrets;
use crate::cassette::{Cassette, Exchange};
use crate::error::{Error, Result};
use crate::formats::glob::PathGlob;
use crate::score::scope_of;
use crate::site::{Scope, path_of};
use crate::transport::folder::Folder;

/// One change to what a site answers.
#[derive(Clone, Debug)]
pub struct Edit(Action);

#[derive(Clone, Debug)]
enum Action {
    Put(String, Vec<u8>),
    PutFolder(String, PathBuf),
    Drop(String),
    Header {
        paths: Option<String>,
        name: String,
        value: String,
    },
}

impl Edit {
    /// Serves these bytes at a path, with a 200.
    pub fn put(path: impl Into<String>, body: impl Into<Vec<u8>>) -> Self {
        Self(Action::Put(path.into(), body.into()))
    }

    /// Serves a built folder under a path. With an `index.html` it is the whole build, so the recorded pages and
    /// files that it lacks are gone. Without one it is laid over them.
    pub fn put_folder(path: impl Into<String>, folder: impl Into<PathBuf>) -> Self {
        Self(Action::PutFolder(path.into(), folder.into()))
    }

    /// Answers a path with a 404, whatever the method.
    pub fn drop(path: impl Into<String>) -> Self {
        Self(Action::Drop(path.into()))
    }

    /// Sets a header on every response of the site. An empty value removes it.
    pub fn header(name: impl Into<String>, value: impl Into<String>) -> Self {
        Self(Action::Header {
            paths: None,
            name: name.into(),
            value: value.into(),
        })
    }

    /// The same for the paths that match a pattern, in which `*` is one segment and `**` any number.
    pub fn header_at(
        paths: impl Into<String>,
        name: impl Into<String>,
        value: impl Into<String>,
    ) -> Self {
        Self(Action::Header {
            paths: Some(paths.into()),
            name: name.into(),
            value: value.into(),
        })
    }
}

impl Action {
    fn note(&self) -> String {
        match self {
            Self::Put(path, _) => format!("put {path}"),
            Self::PutFolder(path, _) => format!("put a folder at {path}"),
            Self::Drop(path) => format!("drop {path}"),
            Self::Header {
                paths: Some(paths),
                name,
                ..
            } => format!("header {name} at {paths}"),
            Self::Header { name, .. } => format!("header {name}"),
        }
    }
}

impl Cassette {
    /// A copy with these edits, marked as edited. Diff it against this one to see what they would do.
    ///
    /// ```
    /// use sitetape::{Cassette, Edit};
    ///
    /// let shop = Cassette::open("cassettes/shop.cassette")?;
    /// let diff = shop.diff(&shop.edited([Edit::drop("/llms.txt")])?)?;
    /// assert!(diff.regressions().any(|moved| moved.id == "llms-txt"));
    /// # Ok::<(), sitetape::Error>(())
    /// ```
    pub fn edited(&self, edits: impl IntoIterator<Item = Edit>) -> Result<Self> {
        let scope = scope_of(self);
        let mut steps = Vec::new();
        let mut notes = Vec::new();
        for Edit(action) in edits {
            notes.push(action.note());
            steps.push(self.step(action, &scope, &steps)?);
        }
        let mut edited = EditedSite::new(self, &scope, steps).record();
        edited.meta.edits.extend(notes);
        // A file that was put may have the keys that the recorded one was scrubbed of.
        let mut new = Self::new(edited.meta.clone());
        let is_old = |exchange: &Arc<Exchange>| {
            (self.exchanges.get(&exchange.key)).is_some_and(|own| Arc::ptr_eq(own, exchange))
        };
        let added = edited.exchanges.values().filter(|own| !is_old(own));
        new.exchanges = Arc::new(added.cloned().collect());
        edited.exchanges_mut().retain(is_old);
        let new = Secrets::default().redact(new);
        for exchange in new.exchanges.values() {
            edited.insert(Arc::clone(exchange));
        }
        edited.meta = new.meta;
        Ok(edited)
    }

    fn step(&self, action: Action, scope: &Scope, earlier: &[Step]) -> Result<Step> {
        let put = earlier.iter().filter_map(|step| match step {
            Step::Put(url, _) => Some(url),
            _ => None,
        });
        let known = || self.exchanges.keys().map(|key| &key.url).chain(put.clone());
        Ok(match action {
            Action::Put(path, body) => Step::Put(self.locate(&path, scope)?, body),
            Action::PutFolder(path, folder) => {
                let under = format!("{}/", path.trim_end_matches('/'));
                Step::Folder(Folder::laid_at(&folder, self.on_site(&under, scope)?)?)
            }
            Action::Drop(path) => {
                let url = self.locate(&path, scope)?;
                let mut respelled = url.clone();
                respelled.set_path(
                    &url.path()
                        .strip_suffix('/')
                        .map_or(format!("{}/", url.path()), str::to_owned),
                );
                let found = [url, respelled]
                    .into_iter()
                    .find(|url| known().any(|own| is_dropped(url, own)));
                Step::Drop(found.ok_or_else(|| {
                    changes_nothing(&format!("{path} is not in the cassette, so dropping it"))
                })?)
            }
            Action::Header { paths, name, value } => {
                let name = name.trim().to_owned();
                let value = value.trim().to_owned();
                check_header(&name, &value)?;
                let glob = paths.as_deref().map(str::parse::<PathGlob>).transpose()?;
                let has_folder = earlier.iter().any(|step| matches!(step, Step::Folder(_)));
                if let Some((paths, glob)) = paths.zip(glob.as_ref())
                    && !has_folder
                    && !known().any(|url| glob.matches(url))
                {
                    return Err(changes_nothing(&format!(
                        "no path in the cassette matches {paths}, so the header"
                    )));
                }
                Step::Header {
                    paths: glob,
                    name,
                    value,
                }
            }
        })
    }

    fn is_recorded(&self, url: &Url) -> bool {
        self.exchanges.keys().any(|key| key.url == *url)
    }

    fn on_site(&self, path: &str, scope: &Scope) -> Result<Url> {
        let url = scope.resolve(&scope.at("/"), path);
        url.filter(|url| scope.contains(url) || self.is_recorded(url))
            .ok_or_else(|| {
                Error::invalid(format!(
                    "{path} is not on the recorded site; name a path such as /llms.txt"
                ))
            })
    }

    /// The URL under which the site serves the file at `path`.
    fn locate(&self, path: &str, scope: &Scope) -> Result<Url> {
        let url = self.on_site(path, scope)?;
        // A static host serves index.html as its folder.
        let as_folder = url
            .as_str()
            .strip_suffix("index.html")
            .and_then(|folder| Url::parse(folder).ok());
        let url = as_folder
            .filter(|folder| self.is_recorded(folder) && !self.is_recorded(&url))
            .unwrap_or(url);
        // The start stands for home, wherever it redirects to.
        Ok(if path_of(&url) == path_of(&self.meta.options.url) {
            scope.home.clone()
        } else {
            url
        })
    }
}

fn changes_nothing(what: &str) -> Error {
    Error::invalid(format!(
        "{what} changes nothing; `sitetape inspect` lists what is recorded"
    ))
}

fn check_header(name: &str, value: &str) -> Result<()> {
    let is_token = name
        .bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    if name.is_empty() || !is_token || value.contains(['\r', '\n']) {
        return Err(Error::invalid(format!(
            "{name:?} is not a header on one line; write it as 'Name: value'"
        )));
    }
    Ok(())
}
