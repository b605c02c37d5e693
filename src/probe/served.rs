//! Whether a file or a page is really there. A 200 alone doesn't say so.

use futures_util::future::join_all;
use futures_util::join;
use serde_json::Value;
use url::Url;

use super::client::Ask;
use super::{MADE_UP, Probe, distinct};
use crate::cassette::{Agent, Cut, FailureKind};
use crate::formats::Unreadable;
use crate::formats::html::Node;
use crate::formats::json::Loose;
use crate::site::extract::page::Page;
use crate::site::extract::words::Topic;
use crate::site::{Answer, Fetch, File, Known, Reason, Scope, Unavailable, path_of, segments_of};

/// A catch-all that isn't HTML is a short notice.
const MAX_NOTICE: usize = 64 << 10;

/// Says why a body is not of the expected kind.
pub(super) type BodyTest = fn(&Answer) -> Result<(), Unreadable>;

/// Where to look for a file, and how to know it. It may stand on any public host that the site names or redirects to.
pub(super) struct Search {
    /// What the site points to, then the usual places.
    places: Vec<Url>,
    usual: Vec<Url>,
    /// Places that don't count if the recorder may not go there, as from a preview.
    extra: Vec<Url>,
    kind: BodyTest,
    /// An HTML answer counts if it passes this.
    in_html: fn(&Answer) -> bool,
    is_bulk: bool,
    accept: &'static str,
}

impl Search {
    /// Places that the site points to are tried first.
    pub fn declared(mut self, urls: impl IntoIterator<Item = Url>) -> Self {
        self.places = distinct(distinct(urls, 3).into_iter().chain(self.places), usize::MAX);
        self
    }

    /// The same, for places without which the search is still whole.
    pub fn also(self, urls: impl IntoIterator<Item = Url>) -> Self {
        self.also_all(distinct(urls, 4))
    }

    fn also_all(mut self, urls: Vec<Url>) -> Self {
        self.extra.extend(
            urls.iter()
                .filter(|url| !self.places.contains(url))
                .cloned(),
        );
        self.places = distinct(urls.into_iter().chain(self.places), usize::MAX);
        self
    }

    pub fn even_in_html(self, in_html: fn(&Answer) -> bool) -> Self {
        Self { in_html, ..self }
    }

    pub fn bulk(mut self) -> Self {
        self.is_bulk = true;
        self
    }

    pub fn accept(self, accept: &'static str) -> Self {
        Self { accept, ..self }
    }
}

/// Whether it was never sent, because it lay beyond where the recorder may go.
pub(super) fn is_out_of_reach(fetch: &Fetch) -> bool {
    fetch.redirects.is_empty() && fetch.failure_kind() == Some(FailureKind::OutOfScope)
}

pub(super) fn any_text(_: &Answer) -> Result<(), Unreadable> {
    Ok(())
}

/// Text for reading, which a JSON or XML error document is not.
pub(super) fn prose(answer: &Answer) -> Result<(), Unreadable> {
    let text = answer.text().trim_start();
    let is_data = text.starts_with("<?xml")
        || (text.starts_with(['{', '[']) && answer.json().is_ok())
        || text.matches('\0').count() * 50 > text.len();
    if is_data {
        Err(Unreadable::because("it is data, not text"))
    } else {
        Ok(())
    }
}

/// JSON that `is_right` accepts. `what` names the expected document.
pub(super) fn json_that(
    answer: &Answer,
    what: &str,
    is_right: impl Fn(&Value) -> bool,
) -> Result<(), Unreadable> {
    if is_right(answer.json()?) {
        Ok(())
    } else {
        Err(Unreadable::because(format!("its JSON is not {what}")))
    }
}

/// What an API sends for a path that it doesn't have.
pub(super) fn is_json_error(value: &Value) -> bool {
    const FIELDS: &str = "error errors detail message msg status statusCode code success ok path timestamp title type";
    let is_about_failure = |name: &str| FIELDS.split(' ').any(|field| field == name);
    !value["error"].is_null()
        || (value.members().next().is_some()
            && value.members().all(|(name, _)| is_about_failure(name)))
}

/// The text without what a catch-all varies: the path that it echoes, and ids and times.
pub(super) fn skeleton(text: &str, url: &Url) -> String {
    let name = segments_of(url.path()).next_back().unwrap_or("/");
    let text = text
        .replace(url.path(), "")
        .replace(url.path().trim_start_matches('/'), "")
        .replace(name, "");
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.contains(|c: char| c.is_ascii_digit()))
        .collect()
}

/// What a made-up path gets with a 200, without what varies in it.
pub(super) fn catch_all_text(made_up: &Fetch) -> Option<String> {
    let answer = made_up.answer().filter(|answer| answer.status() == 200)?;
    Some(skeleton(answer.page().text(), answer.url()))
}

/// The page that a fetch ends at, unless that is home, the site's catch-all or an error page sent as a 200.
pub(super) fn served_page(
    fetch: &Fetch,
    scope: &Scope,
    catch_all: impl FnOnce() -> Option<String>,
) -> Known<Answer> {
    let answer = fetch.page()?;
    let absent = |why: &str, reason| {
        let message = format!("{} is not served: {why}", path_of(&fetch.url));
        Err(Unavailable::absent(message)
            .because(reason)
            .at(answer.cite()))
    };
    if answer.text().trim().is_empty() {
        absent("the body is empty", Reason::Other)
    } else if scope.is_home(answer.url()) && !scope.is_home(&fetch.url) {
        absent("it redirects to home", Reason::Other)
    } else if catch_all().is_some_and(|text| text == skeleton(answer.page().text(), answer.url())) {
        absent("a made-up path gets the same page", Reason::SoftNotFound)
    } else if says_not_found(answer.page()) {
        absent("it is an error page", Reason::SoftNotFound)
    } else {
        Ok(answer.clone())
    }
}

/// The same as `says_not_found`, for a page that nothing else reads. Its title mostly settles it.
pub(super) fn is_error_page(answer: &Answer) -> bool {
    let title = answer.title_in_head();
    title.is_none_or(|title| Topic::NotFound.is_in(&title)) && says_not_found(answer.page())
}

/// An article about the error has the same words in its title, and much more to say.
fn says_not_found(page: &Page) -> bool {
    const MAX_APOLOGY: usize = 600;
    let says_so = |node: Node<'_>| Topic::NotFound.is_in(&node.text());
    // An error's heading is a label, or says which page it is about. A longer one only has the error as its topic.
    let is_apology = |heading: Node<'_>| {
        let text = heading.text().to_lowercase();
        let words = text
            .split_whitespace()
            .filter(|word| word.contains(char::is_alphanumeric));
        says_so(heading)
            && (words.count() <= 5
                || ["page", "seite", "página", "pagina"]
                    .iter()
                    .any(|word| text.contains(word)))
    };
    page.title().is_some_and(says_so)
        && page.dom.all("h1").all(is_apology)
        && page.product().is_none()
        && page.body_text(2 * MAX_APOLOGY).len() < MAX_APOLOGY
}

impl Probe<'_> {
    pub(super) fn search(&self, paths: &[&str], kind: BodyTest) -> Search {
        let usual: Vec<Url> = paths.iter().map(|path| self.scope.at(path)).collect();
        Search {
            places: usual.clone(),
            usual,
            extra: Vec::new(),
            kind,
            in_html: |_| false,
            is_bulk: false,
            accept: "*/*",
        }
    }

    /// A search for a file that a site under a path, such as `/project/`, keeps in its own folder under one of `names`.
    pub(super) fn search_with_own(&self, paths: &[&str], names: &[&str], kind: BodyTest) -> Search {
        let folders = self.scope.own_folders();
        let own: Vec<Url> = folders
            .iter()
            .flat_map(|folder| names.iter().filter_map(|name| folder.join(name).ok()))
            .collect();
        let mut search = self.search(paths, kind);
        let at_root = search.usual.clone();
        search.usual.extend(own.clone());
        let search = search.also_all(own);
        // Where the user named the root, a language's folder that home redirects to comes second.
        if self.scope.is_under_a_path() {
            search
        } else {
            search.declared(at_root)
        }
    }

    pub(super) async fn find_at(&self, paths: &[&str], kind: BodyTest) -> Known<File> {
        self.find(self.search(paths, kind)).await
    }

    /// The first place that serves the file, preferring one without a redirect. With none, any place
    /// that is unknown makes the whole unknown.
    pub(super) async fn find(&self, search: Search) -> Known<File> {
        let found = Box::pin(self.try_each(&search)).await;
        if let Some(file) = found
            .iter()
            .flatten()
            .min_by_key(|file| file.redirect.is_some())
        {
            return Ok(File {
                is_conventional: found.iter().flatten().any(|file| file.is_conventional),
                ..file.clone()
            });
        }
        let mut unavailables: Vec<Unavailable> =
            found.into_iter().filter_map(Result::err).collect();
        let is_plain_404 = |unavailable: &Unavailable| unavailable.reason == Reason::Status(404);
        let telling = (0..unavailables.len()).min_by_key(|&index| {
            (
                unavailables[index].is_absent(),
                is_plain_404(&unavailables[index]),
            )
        });
        let mut unavailable = telling.map_or_else(
            || Unavailable::absent("the site names none"),
            |index| unavailables.remove(index),
        );
        if unavailable.is_absent() && !unavailables.is_empty() {
            unavailable.message =
                format!("{}, and it is at no other usual place", unavailable.message);
            unavailable
                .cites
                .extend(unavailables.into_iter().flat_map(|other| other.cites));
        }
        Err(unavailable)
    }

    pub(super) async fn try_each(&self, search: &Search) -> Vec<Known<File>> {
        let fetches = join_all(search.places.iter().map(|url| {
            let ask = Ask::get(Agent::Scanner, url.clone()).named();
            let ask = if search.is_bulk { ask.bulk() } else { ask };
            self.client.follow(ask.header("accept", search.accept))
        }));
        let (fetches, made_up) = join!(fetches, self.made_up_files());
        let is_in_own_folder =
            |fetch: &Fetch| search.extra.contains(&fetch.url) && fetch.answer().is_some();
        let has_own_folder = fetches.iter().any(is_in_own_folder);
        let counts = |fetch: &&Fetch| match fetch.failure_kind() {
            // A built folder that stands under a path can't speak for the root, and has spoken for itself.
            Some(FailureKind::NoServer) => !has_own_folder,
            _ => !(search.extra.contains(&fetch.url) && is_out_of_reach(fetch)),
        };
        let mut files = Vec::new();
        for fetch in fetches.iter().filter(counts) {
            let answer = self.served_file(fetch, &made_up, search).await;
            files.push(answer.map(|answer| File {
                answer,
                asked: fetch.url.clone(),
                redirect: fetch.redirects.first().cloned(),
                is_conventional: search.usual.contains(&fetch.url),
                inline_at: None,
            }));
        }
        files
    }

    async fn made_up_files(&self) -> Vec<Fetch> {
        join_all(
            [
                format!("/{MADE_UP}.txt"),
                format!("/{MADE_UP}.md"),
                format!("/.well-known/{MADE_UP}.json"),
            ]
            .map(|path| self.scan_named(self.scope.at(&path))),
        )
        .await
    }

    async fn served_file(
        &self,
        fetch: &Fetch,
        made_up: &[Fetch],
        search: &Search,
    ) -> Known<Answer> {
        let kind = search.kind;
        let path = path_of(&fetch.url);
        let made_up = made_up.iter().filter_map(Fetch::answer);
        let mut catch_alls = made_up.clone().filter(|answer| answer.status() == 200);
        let known = Vec::from_iter(self.home.answer().into_iter().chain(made_up));
        // Object stores answer 403 for what they lack, so a refusal hides a file only if it hides home too.
        if let Some(answer) = fetch
            .answer()
            .filter(|answer| matches!(answer.status(), 401 | 403))
            && [&self.home, &self.negotiated().await].iter().any(|home| {
                home.answer()
                    .is_some_and(|home| home.status() == answer.status())
            })
        {
            return Err(Unavailable::hidden(format!(
                "{path} answers {}, as home does",
                answer.status()
            ))
            .at(answer.cite()));
        }
        let answer = fetch.ok(&known)?;
        let absent = |why: &str| {
            Err(Unavailable::absent(format!("{path} is not served: {why}")).at(answer.cite()))
        };
        if answer.is_html() && !(search.in_html)(answer) {
            return absent("the answer is an HTML page");
        }
        // The start of an oversized text is enough to judge it, where a cut document would look malformed.
        if answer.response().cut != Some(Cut::TooLarge)
            || answer.text().is_empty()
            || kind(answer).is_err()
        {
            answer.whole()?;
        }
        let is_short = |answer: &Answer| answer.response().body.len() <= MAX_NOTICE;
        let is_catch_all = |other: &Answer| {
            is_short(answer)
                && is_short(other)
                && skeleton(answer.text(), answer.url()) == skeleton(other.text(), other.url())
        };
        if answer.text().trim().is_empty() {
            absent("the body is empty")
        } else if catch_alls.any(is_catch_all) {
            absent("a made-up path gets the same answer")
        } else {
            answer
                .within_limits(kind(answer))?
                .map_or_else(|why| absent(&why.to_string()), |()| Ok(answer.clone()))
        }
    }

    /// A page of the site, and not its catch-all or an error page sent as a 200.
    pub(super) async fn served_page(&self, url: Url) -> Known<Answer> {
        let (fetch, made_up) = join!(self.browse(url), self.made_up_page());
        served_page(&fetch, &self.scope, || catch_all_text(&made_up))
    }

    /// What home points to with this relation, by tag or by header.
    pub(super) fn related(&self, relation: &str, media_type: Option<&str>) -> Vec<Url> {
        let Some(home) = self.home_page() else {
            return Vec::new();
        };
        home.related(relation, media_type)
            .into_iter()
            .map(|(url, _)| self.scope.normalize(url))
            .collect()
    }
}
