//! One persona's walk from home to the checkout.
//!
//! It sends two forms at most: add to cart, and the cart's way to the checkout. It never sends one
//! that asks about the buyer, so it never pays, orders, registers or signs in.

use futures_util::future::join_all;
use futures_util::join;
use url::Url;

use super::client::Ask;
use super::products::{buyable, variant_links};
use super::{Probe, platform};
use crate::cassette::{Agent, Persona};
use crate::extract::page::{Form, Link, WayToCheckout, is_oauth};
use crate::extract::words::Topic;
use crate::formats::has_word;
use crate::formats::html::Node;
use crate::site::journey::{Cart, Checkout, Journey, Obstacle, SignIn};
use crate::site::{
    Answer, Fetch, Known, Need, ProductPage, Reason, Shop, Unavailable, is_same_page, path_of,
};

const BOUNDARY: &str = "----sitetape-form-boundary";

struct Shopper<'a> {
    probe: &'a Probe<'a>,
    persona: Persona,
}

impl Probe<'_> {
    pub(super) async fn journey(&self, persona: Persona) -> Journey {
        let shopper = Shopper {
            probe: self,
            persona,
        };
        let (arrival, products) = join!(
            shopper.visit("home", self.scope.home.clone()),
            Box::pin(self.products())
        );
        let home = arrival
            .ok(self.home.answer().as_slice())
            .and_then(|_| self.home.page())
            .map(drop);
        // Each step waits for the one before: they share cookies.
        let product = Box::pin(shopper.product(&home, &products)).await;
        let cart = Box::pin(async { shopper.add_to_cart(product.need()?).await }).await;
        let checkout = Box::pin(async { shopper.checkout(cart.need()?).await }).await;
        let (returns, sign_in) = join!(
            Box::pin(shopper.returns(&home)),
            Box::pin(shopper.sign_in(&home))
        );
        Journey {
            persona,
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

    async fn submit(
        &self,
        step: &str,
        on: &Answer,
        form: &Form,
        submitter: Option<Node<'_>>,
    ) -> Fetch {
        let page = on.page();
        let mut values = form.values(page, submitter);
        platform::complete(&mut values, form.node(page), submitter);
        let mut action = submitter
            .and_then(|button| page.resolve(button.value("formaction")?))
            .unwrap_or_else(|| form.action.clone());
        let encoded = url::form_urlencoded::Serializer::new(String::new())
            .extend_pairs(&values)
            .finish();
        if !form.is_post {
            action.set_query(Some(&encoded));
        }
        let mut ask = self.ask(step, action).changing_state();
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
        if let Some(cookie) = platform::cookie(&values) {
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

    async fn add_to_cart(&self, product: &ProductPage) -> Known<Cart> {
        let on = product.buying_page();
        if product.is_sold_out() {
            return Err(
                Unavailable::not_applicable("every sampled product is sold out").at(on.cite()),
            );
        }
        let (form, submitter) = on.page().buying().form(on.page()).ok_or_else(|| {
            Unavailable::absent(format!("{} has no add-to-cart form", on.path())).at(on.cite())
        })?;
        if form.could_place_an_order(on.page()) {
            return Err(Unavailable::not_applicable(
                "the add-to-cart form asks about the buyer, so it is not sent",
            )
            .at(on.cite_node(form.node(on.page()))));
        }
        let sent = self.submit("add", on, form, submitter).await;
        let refused = |why: String, answer: &Answer| {
            Err(Unavailable::absent(format!("the item was refused: {why}")).at(answer.cite()))
        };
        let reply = sent.unwalled(&[on])?;
        if !reply.is_success() {
            return refused(
                format!("{} answers {}", reply.path(), reply.status()),
                reply,
            );
        }
        let has_moved = !is_same_page(reply.url(), on.url());
        if has_moved && Topic::SignIn.is_in(reply.url().path()) {
            return refused("the shop asks for a sign-in first".to_owned(), reply)
                .map_err(|refusal: Unavailable| refusal.because(Reason::SignInFirst));
        }
        let is_cart = !sent.redirects.is_empty()
            && has_moved
            && (Topic::Cart.is_in(reply.path()) || reply.page().is_checkout());
        let linked = || {
            self.probe
                .cart_link(on)
                .or_else(|| self.probe.cart_link(reply))
                .or_else(|| self.probe.cart_link(self.probe.home_page()?))
                .map(|(url, _)| url)
        };
        let shown = if is_cart {
            sent.clone()
        } else {
            self.visit(
                "cart",
                linked().unwrap_or_else(|| self.probe.scope.at("/cart")),
            )
            .await
        };
        let answer = match shown.page() {
            Err(unavailable) if unavailable.is_absent() && !is_cart && linked().is_none() => {
                return Ok(Cart {
                    answer: reply.clone(),
                    shows_item: false,
                });
            }
            page => page?,
        };
        match answer
            .page()
            .cart_holds(&product.name().unwrap_or_default(), on.url())
        {
            Some(false) => refused("the cart is still empty".to_owned(), answer),
            holds => Ok(Cart {
                answer: answer.clone(),
                shows_item: holds.is_some(),
            }),
        }
    }

    async fn checkout(&self, cart: &Cart) -> Known<Checkout> {
        let on = &cart.answer;
        let path = on.url().path();
        let may_send_a_form =
            Topic::Cart.is_in(path) || !(Topic::Checkout.is_in(path) || Topic::SignIn.is_in(path));
        // A cart may offer a choice of payment too, so a link onwards outranks the look of a checkout.
        let reached = match on.page().exit_to_checkout() {
            Some(WayToCheckout::Link(url)) => Some(self.visit("checkout", url).await),
            _ if on.page().is_checkout() || !may_send_a_form => None,
            Some(WayToCheckout::Form(form, control)) => {
                Some(self.submit("checkout", on, form, Some(control)).await)
            }
            None => Some(
                self.visit("checkout", self.probe.scope.at(&usual_checkout(path)))
                    .await,
            ),
        };
        // An authorization server on another site is not fetched, but being sent there says enough.
        if let Some(hop) = reached
            .as_ref()
            .filter(|fetch| fetch.answer().is_none())
            .and_then(redirect_to_oauth)
        {
            return Ok(Checkout {
                answer: hop.clone(),
                needs: Some(Obstacle::Account),
            });
        }
        let answer = reached.as_ref().map_or(Ok(on), Fetch::page)?;
        let page = answer.page();
        if let Some(captcha) = page.content_captcha() {
            return Err(
                Unavailable::hidden("the checkout has a CAPTCHA").at(answer.cite_node(captcha))
            );
        }
        let is_sent_back = (is_same_page(answer.url(), on.url())
            && answer.url().query() == on.url().query())
            || self.probe.scope.is_home(answer.url());
        if is_sent_back && may_send_a_form && !page.is_checkout() {
            return Err(Unavailable::absent(format!(
                "the checkout sends the buyer back to {}",
                answer.path()
            ))
            .at(answer.cite()));
        }
        let wants_account = || {
            page.asks_for_password()
                || Topic::SignIn.is_in(answer.url().path())
                || page.topics().has(Topic::AccountRequired)
        };
        let needs = (!page.admits_guests()).then(|| {
            if wants_account() {
                Obstacle::Account
            } else {
                Obstacle::Scripts
            }
        });
        Ok(Checkout {
            answer: answer.clone(),
            needs,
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

/// Where the checkout stands when only a script leads to it: under the cart's locale or folder.
fn usual_checkout(cart: &str) -> String {
    let ends_prefix = |segment: &str| Topic::Cart.is_in(segment) || Topic::Checkout.is_in(segment);
    let segments: Vec<&str> = cart
        .split('/')
        .filter(|segment| !segment.is_empty())
        .collect();
    let prefix = &segments[..segments
        .iter()
        .position(|segment| ends_prefix(segment))
        .unwrap_or(0)];
    prefix
        .iter()
        .chain(&["checkout"])
        .fold("/".to_owned(), |path, segment| path + segment + "/")
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_usual_checkout_keeps_the_carts_prefix() {
        let carts = [
            "/cart.php",
            "/de/checkout/cart/",
            "/shop/basket",
            "/products/mug",
        ];
        assert_eq!(
            carts.map(super::usual_checkout),
            [
                "/checkout/",
                "/de/checkout/",
                "/shop/checkout/",
                "/checkout/"
            ]
        );
    }
}
