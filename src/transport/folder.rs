//! A built site on disk, answered as a static host would.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use url::{Position, Url};

use super::private_files::is_private_path;
use super::{Request, Transport};
use crate::cassette::{
    Agent, DnsAnswer, DnsQuestion, Exchange, ExchangeResult, FailureKind, Headers, Key, Response,
    built_files, coding, media_type_of_file,
};
use crate::error::{Error, Result};
use crate::formats::charset;
use crate::formats::host::is_same_site;
use crate::formats::host_files::{HeaderBlock, Redirect};

pub(crate) struct Folder {
    root: PathBuf,
    url: Url,
    redirects: Vec<Redirect>,
    headers: Vec<HeaderBlock>,
    /// On Netlify a file wins over a redirect that is not forced. On Cloudflare the redirect wins.
    is_for_netlify: bool,
}

impl Folder {
    /// The files under `root` stand at `url`.
    pub fn open(root: &Path, url: Url) -> Result<Self> {
        let folder = Self::laid_at(root, url)?;
        if !folder.has_index() {
            return Err(Error::invalid(
                "there is no index.html here; name the folder that your build writes",
            )
            .about(root.display()));
        }
        Ok(folder)
    }

    /// The same for a folder that may be only a part of a site.
    pub fn laid_at(root: &Path, url: Url) -> Result<Self> {
        let root = root
            .canonicalize()
            .map_err(|cause| Error::io("read", root, &cause))?;
        let text_of = |name: &str| {
            charset::decode(
                &std::fs::read(root.join(name)).unwrap_or_default(),
                "text/plain",
            )
            .into_owned()
        };
        let redirects = Redirect::parse_all(&text_of("_redirects"));
        let is_for_netlify = redirects.iter().any(|rule| rule.is_forced)
            || root
                .ancestors()
                .take(3)
                .any(|folder| folder.join("netlify.toml").is_file());
        Ok(Self {
            headers: HeaderBlock::parse_all(&text_of("_headers")),
            redirects,
            is_for_netlify,
            root,
            url,
        })
    }

    fn has_index(&self) -> bool {
        ["index.html", "index.htm"]
            .iter()
            .any(|name| self.file(name).is_some())
    }

    /// Whether it is a whole build, and the URL is within it.
    pub fn is_whole_site_at(&self, url: &Url) -> bool {
        self.has_index() && is_same_site(url, &self.url) && url.path().starts_with(self.url.path())
    }

    /// The file that a static host would serve for a URL, with or without its last slash.
    pub fn file_for(&self, url: &Url) -> Option<Response> {
        let get = |url: &Url| {
            let key = Key::get(Agent::Scanner, url.clone());
            match self.answer(&Request {
                is_bulk: true,
                ..Request::new(key)
            }) {
                ExchangeResult::Response(response) => Some(response),
                ExchangeResult::Failure(_) => None,
            }
        };
        let first = get(url)?;
        let last = first.redirect(url).map_or(Some(first), |next| get(&next))?;
        (last.status == 200).then_some(last)
    }

    /// Neither `..` nor a symbolic link may lead out of the folder, nor give a private file a harmless name.
    fn file(&self, relative: &str) -> Option<PathBuf> {
        // Resolving takes a system call for each folder on the way, so it comes second.
        let named = Some(self.root.join(relative)).filter(|path| path.is_file())?;
        let path = named.canonicalize().ok()?;
        let real = path.strip_prefix(&self.root).ok()?.to_string_lossy();
        let is_disguised = is_private_path(&real.replace('\\', "/"))
            && !is_private_path(relative)
            && !is_html_file(&real);
        // Some file systems ignore letter case, and no host does.
        let is_other_case = real.replace('\\', "/") != relative
            && real.replace('\\', "/").eq_ignore_ascii_case(relative);
        (!is_disguised && !is_other_case).then_some(path)
    }

    /// The URLs of the HTML files, outside hidden folders. A symbolic link to a folder is not entered, since it may loop.
    #[cfg(feature = "record")]
    fn html_files(&self) -> Vec<Url> {
        let mut files = Vec::new();
        let mut folders = vec![String::new()];
        while let Some(folder) = folders.pop() {
            for entry in std::fs::read_dir(self.root.join(&folder))
                .into_iter()
                .flatten()
                .flatten()
            {
                let name = entry.file_name().to_string_lossy().into_owned();
                let relative = format!("{folder}{name}");
                let Ok(kind) = entry.file_type() else {
                    continue;
                };
                if kind.is_dir() {
                    folders
                        .extend((!super::private_files::is_hidden(&name)).then(|| relative + "/"));
                } else if is_html_file(&name) && (kind.is_file() || self.file(&relative).is_some())
                {
                    let mut url = self.url.clone();
                    if let Ok(mut segments) = url.path_segments_mut() {
                        segments.pop_if_empty().extend(relative.split('/'));
                    }
                    files.push(url);
                }
            }
        }
        files.sort();
        files
    }

    fn answer(&self, request: &Request) -> ExchangeResult {
        let url = &request.key.url;
        if !is_same_site(url, &self.url) {
            return ExchangeResult::failure(
                FailureKind::OutOfScope,
                "not fetched: it is outside the folder; --as names the site that the folder is a build of",
            );
        }
        if !matches!(&*request.key.method, "GET" | "HEAD") || request.key.markdown {
            return ExchangeResult::failure(FailureKind::NoServer, "a folder has no server to ask");
        }
        let limit = if request.key.method == "HEAD" {
            0
        } else {
            request.body_limit()
        };
        let mut outcome = self.static_answer(url, limit);
        let has_file =
            matches!(&outcome, ExchangeResult::Response(response) if response.status != 404);
        let applies = |rule: &&Redirect| {
            rule.is_forced || !has_file || (is_redirect(rule) && !self.is_for_netlify)
        };
        match self
            .redirects
            .iter()
            .filter(applies)
            .find_map(|rule| Some((rule, rule.target_for(url)?)))
        {
            Some((rule, target)) if is_redirect(rule) => {
                let location = if target.origin() == url.origin() {
                    &target[Position::BeforePath..]
                } else {
                    target.as_str()
                };
                outcome = redirect(rule.status, location);
            }
            Some((_, target)) if !is_same_site(&target, url) => {
                outcome = ExchangeResult::failure(
                    FailureKind::NoServer,
                    "_redirects has another server answer for it",
                );
            }
            Some((rule, target)) => {
                outcome = self.static_answer(&target, limit);
                if let ExchangeResult::Response(response) = &mut outcome
                    && response.status == 200
                {
                    response.status = rule.status;
                }
            }
            None => {}
        }
        if let ExchangeResult::Response(response) = &mut outcome {
            self.add_headers(url, &mut response.headers);
        }
        outcome
    }

    fn add_headers(&self, url: &Url, headers: &mut Headers) {
        for (name, value) in self.headers.iter().flat_map(|block| block.headers_for(url)) {
            match value {
                Some(value) if name == "content-type" => headers.set(name, value),
                Some(value) => headers.push(name, value),
                None => headers.remove(name),
            }
        }
    }

    /// What the files alone make of a URL.
    fn static_answer(&self, url: &Url, limit: usize) -> ExchangeResult {
        let Some(relative) = url.path().strip_prefix(self.url.path()) else {
            if format!("{}/", url.path()) == self.url.path() {
                return redirect(301, self.url.path());
            }
            let detail = format!(
                "the folder stands at {}, and says nothing about the rest of its host",
                self.url.path()
            );
            return ExchangeResult::failure(FailureKind::NoServer, detail);
        };
        let relative = percent_encoding::percent_decode_str(relative).decode_utf8_lossy();
        let is_folder = relative.is_empty() || relative.ends_with('/');
        let endings: &[&str] = if is_folder {
            &["index.html", "index.htm"]
        } else {
            &["", ".html"]
        };
        match endings
            .iter()
            .find_map(|ending| Some((*ending, self.file(&format!("{relative}{ending}"))?)))
        {
            Some((ending, path)) => {
                let mut outcome = read(&path, limit);
                if let ExchangeResult::Response(response) = &mut outcome {
                    built_files::note_ending(response, url, ending);
                }
                outcome
            }
            None if self.file(&format!("{relative}/index.html")).is_some() => {
                redirect(301, &format!("{}/", url.path()))
            }
            None if self
                .file(&format!("{}.html", relative.trim_end_matches('/')))
                .is_some() =>
            {
                redirect(301, url.path().trim_end_matches('/'))
            }
            None => ExchangeResult::Response(Response::new(404, Headers::default(), "")),
        }
    }
}

fn is_redirect(rule: &Redirect) -> bool {
    (300..400).contains(&rule.status)
}

fn redirect(status: u16, location: &str) -> ExchangeResult {
    ExchangeResult::Response(Response::new(
        status,
        [("location", location)].into_iter().collect(),
        "",
    ))
}

fn is_html_file(name: &str) -> bool {
    media_type_of_file(name, b"") == "text/html"
}

/// A limit of 0 gives the answer to a HEAD.
fn read(path: &Path, limit: usize) -> ExchangeResult {
    let mut bytes = Vec::new();
    if let Err(cause) = std::fs::File::open(path).and_then(|file| {
        let most = if limit == 0 { 0 } else { limit as u64 + 1 };
        bytes.reserve_exact(file.metadata()?.len().min(most) as usize);
        file.take(most).read_to_end(&mut bytes)
    }) {
        return ExchangeResult::failure(
            FailureKind::Reset,
            format!("the file can't be read: {cause}"),
        );
    }
    let headers = [(
        "content-type",
        media_type_of_file(&path.to_string_lossy(), &bytes),
    )]
    .into_iter()
    .collect();
    ExchangeResult::Response(coding::decode_response(200, headers, bytes, None, limit))
}

impl Transport for Folder {
    #[cfg(feature = "record")]
    fn is_private(&self) -> bool {
        true
    }

    #[cfg(feature = "record")]
    fn list_pages(&self) -> Vec<Url> {
        self.html_files()
    }

    fn send<'a>(&'a self, request: &'a Request) -> LocalBoxFuture<'a, Option<Arc<Exchange>>> {
        std::future::ready(Some(Arc::new(Exchange::new(
            request.key.clone(),
            self.answer(request),
        ))))
        .boxed_local()
    }

    fn lookup<'a>(&'a self, _: &'a DnsQuestion) -> LocalBoxFuture<'a, Option<DnsAnswer>> {
        std::future::ready(None).boxed_local()
    }
}
