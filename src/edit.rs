//! Local edits to a cassette, to prove a fix before it is deployed.

use std::sync::Arc;

use url::Url;

use crate::cassette::{
    Agent, Cassette, Exchange, ExchangeResult, Headers, Key, Persona, Response, media_type_of_file,
};
use crate::error::{Error, Result};
use crate::score::scope_of;
use crate::site::{Scope, is_page_url, path_of};

/// One change to what a site answers.
#[derive(Clone, Debug)]
pub struct Edit(Action);

#[derive(Clone, Debug)]
enum Action {
    Put(String, Vec<u8>),
    Drop(String),
    Header(String, String),
}

impl Edit {
    /// Serves these bytes at a path, with a 200.
    pub fn put(path: impl Into<String>, body: impl Into<Vec<u8>>) -> Self {
        Self(Action::Put(path.into(), body.into()))
    }

    /// Answers a path with a 404.
    pub fn drop(path: impl Into<String>) -> Self {
        Self(Action::Drop(path.into()))
    }

    /// Sets a header on every response of the site. An empty value removes it.
    pub fn header(name: impl Into<String>, value: impl Into<String>) -> Self {
        Self(Action::Header(name.into(), value.into()))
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
        let locate = |path: &str| {
            let url = scope.resolve(&scope.at("/"), path).filter(|url| {
                scope.contains(url) || self.exchanges.keys().any(|key| key.url == *url)
            });
            let url = url.ok_or_else(|| {
                Error::invalid(format!(
                    "{path} is not on the recorded site; name a path such as /llms.txt"
                ))
            })?;
            // A static host serves index.html as its folder.
            let as_folder = url
                .as_str()
                .strip_suffix("index.html")
                .and_then(|folder| Url::parse(folder).ok());
            let is_recorded = |url: &Url| self.exchanges.keys().any(|key| key.url == *url);
            let url = as_folder
                .filter(|folder| is_recorded(folder) && !is_recorded(&url))
                .unwrap_or(url);
            // The start stands for home, wherever it redirects to.
            Ok(if path_of(&url) == path_of(&self.meta.options.url) {
                scope.home.clone()
            } else {
                url
            })
        };
        let mut edited = self.clone();
        for Edit(action) in edits {
            let note = match action {
                Action::Put(path, body) => {
                    edited.serve(
                        &locate(&path)?,
                        Response::new(200, Headers::default(), body),
                    );
                    format!("put {path}")
                }
                Action::Drop(path) => {
                    let url = locate(&path)?;
                    if !self.exchanges.keys().any(|key| key.url == url) {
                        return Err(Error::invalid(format!(
                            "{path} is not in the cassette, so dropping it changes nothing; \
                             `sitetape inspect` lists what is"
                        )));
                    }
                    edited.serve(&url, Response::new(404, Headers::default(), ""));
                    format!("drop {path}")
                }
                Action::Header(name, value) => {
                    edited.set_header(&scope, name.trim(), value.trim())?;
                    format!("header {name}")
                }
            };
            edited.meta.edits.push(note);
        }
        Ok(edited)
    }

    fn serve(&mut self, url: &Url, response: Response) {
        let ordinary = [Agent::Browser, Agent::Scanner].map(|agent| Key::get(agent, url.clone()));
        let old = ordinary
            .iter()
            .find_map(|key| self.exchanges.get(key)?.response())
            .cloned();
        let media_type = media_type_of_file(url.path(), response.body.bytes());
        let is_html = |headers: &Headers| {
            headers
                .get("content-type")
                .is_some_and(|kind| kind.contains("html"))
        };
        // The server's own headers and timing stay, unless they belong to an error or a catch-all page.
        let kept = old.clone().filter(|old| {
            old.status == 200
                && response.status == 200
                && is_html(&old.headers) == (media_type == "text/html")
        });
        let mut headers = kept.as_ref().map_or_else(
            || [("content-type", media_type)].into_iter().collect(),
            |old| old.headers.clone(),
        );
        headers.remove("content-length");
        let response = Response {
            headers,
            ttfb_ms: kept.and_then(|old| old.ttfb_ms),
            ..response
        };
        // A crawler that was refused is still refused, and a Markdown answer is another file.
        let got_the_same = |exchange: &&Arc<Exchange>| {
            exchange.response().is_some_and(|own| {
                Some(own.status) == old.as_ref().map(|old| old.status)
                    && (!exchange.key.markdown || is_html(&own.headers))
            })
        };
        let others = self
            .exchanges
            .values()
            .filter(|exchange| exchange.key.url == *url && exchange.key.method == "GET")
            .filter(got_the_same);
        let keys: Vec<Key> = others
            .map(|exchange| exchange.key.clone())
            .chain(self.first_visits(url))
            .collect();
        for key in keys.into_iter().chain(ordinary) {
            self.insert(Exchange::new(
                key,
                ExchangeResult::Response(response.clone()),
            ));
        }
    }

    /// The journey's visits that a link could lead to this URL, where none is recorded. They don't depend on the cart.
    fn first_visits(&self, url: &Url) -> impl Iterator<Item = Key> {
        let shoppers = Persona::SHOPPERS
            .into_iter()
            .filter(|_| self.meta.options.journey && is_page_url(url));
        let visits = shoppers.flat_map(|persona| {
            let visit = |step: &str| Key {
                step: Some(step.to_owned()),
                ..Key::get(Agent::Persona(persona), url.clone())
            };
            ["product", "variant", "returns", "sign-in"].map(visit)
        });
        visits.filter(|key| !self.exchanges.contains_key(key))
    }

    fn set_header(&mut self, scope: &Scope, name: &str, value: &str) -> Result<()> {
        if name.is_empty()
            || !name
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
            || value.contains(['\r', '\n'])
        {
            return Err(Error::invalid(format!(
                "{name:?} is not a header on one line; write it as 'Name: value'"
            )));
        }
        for exchange in self
            .exchanges
            .values_mut()
            .filter(|exchange| scope.contains(&exchange.key.url))
        {
            if let ExchangeResult::Response(response) = &mut Arc::make_mut(exchange).outcome {
                if value.is_empty() {
                    response.headers.remove(name)
                } else {
                    response.headers.set(name, value)
                }
            }
        }
        Ok(())
    }
}
