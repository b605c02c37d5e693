//! One persona's walk from home to the checkout.
//!
//! It sends one form at most, to add to the cart, and never one that asks about the buyer. So it never pays, orders,
//! registers or signs in.

mod cart;
mod checkout;
mod find_cart;
mod price;
#[cfg(test)]
mod tests;

use futures_util::future::join_all;
use futures_util::join;
use url::Url;

use super::client::Ask;
use super::products::{buyable, variant_links};
use super::{Probe, distinct, platform};
use crate::cassette::{Agent, Persona};
use crate::formats::has_word;
use crate::formats::html::Node;
use crate::site::extract::page::{Form, Link, Page, is_oauth};
use crate::site::extract::words::{Topic, Topics};
use crate::site::journey::{Journey, SignIn};
use crate::site::{
    Answer, Fetch, Known, Need, ProductPage, Provenance, Shop, Unavailable, is_page_url, path_of,
};

/// Names the request for a cart before anything is added to it.
pub(super) const EMPTY_CART_STEP: &str = "empty-cart";

const BOUNDARY: &str = "----sitetape-form-boundary";

struct Shopper<'a> {
    probe: &'a Probe<'a>,
    persona: Persona,
}

impl Probe<'_> {
    /// A form that fails is not sent again, since it may have had its effect. The journey starts afresh instead.
    pub(super) async fn journey(&self, persona: Persona) -> Journey {
        let shopper = Shopper {
            probe: self,
            persona,
        };
        let session = Agent::Persona(persona).to_string();
        loop {
            let journey = Box::pin(self.walk(&shopper)).await;
            if !self.client.transport.restart(&session) {
                return journey;
            }
        }
    }

    async fn walk(&self, shopper: &Shopper<'_>) -> Journey {
        let (arrival, products) = join!(
            shopper.visit("home", self.scope.home.clone()),
            Box::pin(self.products())
        );
        let home = if self.home.is_lasting_failure() {
            // The site is down, whatever this persona's own try made of that.
            self.home.page().map(drop)
        } else {
            let arrived = arrival.ok(self.home.answer().as_slice());
            arrived.and_then(|_| self.home.page()).map(drop)
        };
        // Each step waits for the one before: they share cookies.
        let product = Box::pin(shopper.product(&home, &products)).await;
        let cart = Box::pin(async { shopper.add_to_cart(product.need()?).await }).await;
        let checkout =
            Box::pin(async { shopper.checkout(cart.need()?, product.need()?).await }).await;
        let (returns, sign_in) = join!(
            Box::pin(shopper.returns(&home)),
            Box::pin(shopper.sign_in(&home))
        );
        Journey {
            persona: shopper.persona,
            home,
            product,
            cart,
            checkout,
            returns,
            sign_in,
        }
    }
}

impl Shopper<'_> {
    fn ask(&self, step: &str, url: Url) -> Ask {
        Ask::get(Agent::Persona(self.persona), url).step(step)
    }

    async fn visit(&self, step: &str, url: Url) -> Fetch {
        self.probe.client.follow(self.ask(step, url)).await
    }

    /// Whether the user's cookie or `Authorization` goes with its requests. It then does only what the shop's words vouch for.
    fn is_signed_in(&self) -> bool {
        let mut names = self.probe.options.header_names.iter();
        names.any(|name| has_word(name, &["cookie", "authorization"]))
    }

    /// Of these links, the pages that may be tried without a word to say where they lead.
    fn safe_to_try(&self, page: &Page, links: Vec<&Link>, limit: usize) -> Vec<Url> {
        let safe = links
            .into_iter()
            .filter(|link| self.is_safe_link(page, link));
        distinct(
            safe.map(|link| self.probe.scope.normalize(Url::clone(&link.url))),
            limit,
        )
    }

    fn is_safe_link(&self, page: &Page, link: &Link) -> bool {
        self.is_safe_address(page, &link.url, link.topics(page))
            && !link.node(page).leads_nowhere()
            && !link.is_side_exit(page)
            && self
                .probe
                .scope
                .links
                .allows_link(link, page, Provenance::Linked)
    }

    /// `topics` are those of the address and of the control that names it.
    fn is_safe_address(&self, page: &Page, url: &Url, topics: Topics) -> bool {
        const COMMITTING: [Topic; 3] = [Topic::Ordering, Topic::Payment, Topic::NotACart];
        let scope = &self.probe.scope;
        scope.contains(url)
            && !scope.is_home(url)
            && *url != page.url
            && is_page_url(url)
            && !topics.has_any(&COMMITTING)
            && scope.links.allows_url(url, Provenance::Linked)
            && (!self.is_signed_in() || topics.has(Topic::Cart))
    }

    async fn submit(
        &self,
        on: &Answer,
        form: &Form,
        submitter: Option<Node<'_>>,
        values: &[(String, String)],
    ) -> Fetch {
        let page = on.page();
        let mut action = form.target(page, submitter);
        let encoded = url::form_urlencoded::Serializer::new(String::new())
            .extend_pairs(values)
            .finish();
        if !form.is_post {
            action.set_query(Some(&encoded));
        }
        let mut ask = self.ask("add", action).changing_state();
        if form.is_post {
            let part = |(name, value): &(String, String)| {
                format!(
                    "--{BOUNDARY}\r\nContent-Disposition: form-data; name=\"{}\"\r\n\r\n{value}\r\n",
                    name.replace(['"', '\r', '\n'], "")
                )
            };
            ask = match form.node(page).lists("enctype", "multipart/form-data") {
                true => ask.post(
                    &format!("multipart/form-data; boundary={BOUNDARY}"),
                    format!(
                        "{}--{BOUNDARY}--\r\n",
                        values.iter().map(part).collect::<String>()
                    ),
                ),
                false => ask.post("application/x-www-form-urlencoded", encoded),
            };
            ask = ask
                .header("referer", on.url().as_str())
                .header("origin", &on.url().origin().ascii_serialization());
        }
        if let Some(cookie) = platform::cookie(values) {
            ask = ask.header("cookie", &cookie);
        }
        self.probe.client.follow(ask).await
    }

    async fn product(
        &self,
        home: &Known<()>,
        products: &[(Url, Known<ProductPage>)],
    ) -> Known<ProductPage> {
        home.need()?;
        let Some(known) = Shop::best(products.iter().flat_map(|(_, product)| product)) else {
            let unavailable = products
                .iter()
                .filter_map(|(_, product)| product.as_ref().err())
                .min_by_key(|unavailable| unavailable.is_absent());
            return Err(unavailable.cloned().unwrap_or_else(|| {
                Unavailable::absent("no product page was found from home")
                    .at(self.probe.home.cite())
            }));
        };
        let answer = self
            .visit("product", known.answer.url().clone())
            .await
            .page()?
            .clone();
        let variants = join_all(
            variant_links(answer.page())
                .into_iter()
                .map(|url| self.visit("variant", url)),
        )
        .await;
        Ok(ProductPage {
            variant: buyable(
                variants
                    .iter()
                    .filter_map(|fetch| fetch.page().ok().cloned()),
            ),
            answer,
        })
    }

    async fn returns(&self, home: &Known<()>) -> Known<Answer> {
        home.need()?;
        let pages = join_all(
            self.probe
                .linked_from_home(Topic::Returns, 2)
                .into_iter()
                .map(|url| self.visit("returns", url)),
        )
        .await;
        let helpful = pages
            .iter()
            .find(|fetch| {
                fetch
                    .page()
                    .is_ok_and(|answer| answer.page().way_to_return().is_some())
            })
            .or(pages.first());
        helpful
            .ok_or_else(|| {
                Unavailable::absent("home links to no returns page").at(self.probe.home.cite())
            })?
            .page()
            .cloned()
    }

    async fn sign_in(&self, home: &Known<()>) -> Known<SignIn> {
        home.need()?;
        let links = self.probe.linked_from_home(Topic::SignIn, 4);
        let is_for_newcomers =
            |url: &Url| has_word(path_of(url), &["register", "signup", "create", "up"]);
        let is_for_mail = |url: &Url| has_word(path_of(url), &["newsletter", "subscribe"]);
        let Some(url) = links
            .into_iter()
            .filter(|url| !is_for_mail(url))
            .min_by_key(is_for_newcomers)
        else {
            return self.sign_in_elsewhere();
        };
        let fetch = self.visit("sign-in", url).await;
        match redirect_to_oauth(&fetch) {
            Some(hop) => Ok(SignIn::OAuth(hop.cite_header("location"))),
            None => fetch.page().cloned().map(SignIn::Page),
        }
    }

    /// A sign-in wall at the checkout is not judged in its place, or putting one up would earn points.
    fn sign_in_elsewhere(&self) -> Known<SignIn> {
        let home = self.probe.home.page()?;
        let page = home.page();
        let is_elsewhere =
            |link: &&Link| link.url.has_host() && !self.probe.scope.contains(&link.url);
        match page
            .links()
            .iter()
            .filter(is_elsewhere)
            .find(|link| Topic::SignIn.is_in(link.name(page)))
        {
            Some(link) if is_oauth(&link.url) => Ok(SignIn::OAuth(home.cite_node(link.node(page)))),
            Some(link) => Err(Unavailable::not_applicable("sign-in is on another site")
                .at(home.cite_node(link.node(page)))),
            None => {
                Err(Unavailable::not_applicable("home links to no sign-in page").at(home.cite()))
            }
        }
    }
}

fn redirect_to_oauth(fetch: &Fetch) -> Option<&Answer> {
    fetch.redirects.iter().find(|hop| {
        hop.response()
            .redirect(hop.url())
            .is_some_and(|next| is_oauth(&next))
    })
}
