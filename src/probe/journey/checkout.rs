//! From the cart to the checkout's first page, where the journey ends.

use std::cmp::Reverse;

use url::Url;

use super::{Shopper, redirect_to_oauth};
use crate::formats::html::Node;
use crate::probe::distinct;
use crate::site::extract::page::{CheckoutPage, Form, Page, WayToCheckout};
use crate::site::extract::route::{is_same_route, route};
use crate::site::extract::words::{Topic, Topics};
use crate::site::journey::{Cart, Checkout, Obstacle, Quote};
use crate::site::{
    Answer, Fetch, Known, ProductPage, Provenance, Reason, Unavailable, is_product_url, segments_of,
};

/// How many of the cart's links and buttons are tried where none is named as the checkout.
const MAX_TRIED: usize = 4;

/// Where the cart leads.
enum Onward {
    To(Box<Fetch>),
    /// The cart's page is the checkout too.
    Here,
    Nowhere,
}

impl Shopper<'_> {
    pub(super) async fn checkout(&self, cart: &Cart, product: &ProductPage) -> Known<Checkout> {
        let on = &cart.answer;
        if let Some(refusal) = refusal_in(cart) {
            return Err(refusal);
        }
        let stopped_at = |answer: &Answer, obstacle| Checkout {
            answer: answer.clone(),
            needs: Some(obstacle),
            guest_evidence: None,
            no_payment: no_payment_in_state(cart),
        };
        let fetch = match self.leave(cart, product).await? {
            Onward::To(fetch) => *fetch,
            Onward::Here => return read_checkout(on, cart),
            Onward::Nowhere => {
                return Ok(match guest_setting(on).filter(|(is_on, _)| !is_on) {
                    Some((_, quote)) => Checkout {
                        guest_evidence: Some(quote),
                        ..stopped_at(on, Obstacle::Account)
                    },
                    None => stopped_at(on, Obstacle::NoWayOn),
                });
            }
        };
        // An authorization server on another site is not fetched, but being sent there says enough.
        if let Some(hop) = redirect_to_oauth(&fetch).filter(|_| fetch.answer().is_none()) {
            return Ok(stopped_at(hop, Obstacle::Account));
        }
        let answer = fetch.page()?;
        if self.is_sent_back(answer, on) {
            let stop = Unavailable::absent(format!(
                "the checkout sends the buyer back to {}",
                answer.path()
            ))
            .at(answer.cite());
            let said = answer.page().new_error(on.page());
            return Err(
                match said
                    .or(answer.page().complaints().next())
                    .or_else(|| news_on(answer, on))
                {
                    Some(words) => refusal(stop, answer, words),
                    None => stop,
                },
            );
        }
        let checkout = read_checkout(answer, cart)?;
        if checkout.needs == Some(Obstacle::Account)
            && let Some(next) = self.past_sign_in(answer, on).await
        {
            return read_checkout(&next, cart);
        }
        Ok(checkout)
    }

    /// A sign-in page may let a guest go on by a link that doesn't say so. It is one to the checkout that the cart lacks.
    async fn past_sign_in(&self, wall: &Answer, cart: &Answer) -> Option<Answer> {
        let page = wall.page();
        let mut links = page.links_gained(cart.page());
        links.retain(|link| {
            let topics = link.topics(page);
            topics.has(Topic::Checkout)
                && !topics.has(Topic::SignIn)
                && link.node(page).is_content()
        });
        let url = self.safe_to_try(page, links, 1).pop()?;
        let next = self.visit("checkout", url).await.page().ok()?.clone();
        (next.page().is_checkout() && next.page().admits_guests()).then_some(next)
    }

    async fn leave(&self, cart: &Cart, product: &ProductPage) -> Known<Onward> {
        let on = &cart.answer;
        let page = cart.answer.page();
        let visit = async |url| Ok(Onward::To(Box::new(self.visit("checkout", url).await)));
        if let Some(named) = &self.probe.options.checkout {
            return visit(self.probe.scope.at(named)).await;
        }
        // A cart may offer a choice of payment too, so a link onwards outranks the look of a checkout.
        match (page.exit_to_checkout(), &page.preloaded().checkout_page) {
            (Some(WayToCheckout::Link(url)), _) => visit(url).await,
            _ if page.is_checkout() || !is_before_checkout(on) => Ok(Onward::Here),
            (Some(WayToCheckout::Form(form, button)), _) => {
                let fetch = self.around_form(cart, product, form, button).await?;
                Ok(Onward::To(Box::new(fetch)))
            }
            (None, Some(CheckoutPage::At(url))) => visit(url.clone()).await,
            (None, Some(CheckoutPage::Unpublished)) => Err(Unavailable::absent(
                "the shop's settings name no checkout page",
            )
            .at(on.cite_text("storePages"))),
            (None, None) => match &cart.unread {
                Some(why) => Err(why.clone()),
                None => Ok(match self.find_checkout(cart, product).await {
                    Some(fetch) => Onward::To(Box::new(fetch)),
                    None => self.guess(on).await,
                }),
            },
        }
    }

    /// The checkout's button would post a second form. A GET of its address, or of the usual one, mostly leads there too.
    async fn around_form(
        &self,
        cart: &Cart,
        product: &ProductPage,
        form: &Form,
        button: Node<'_>,
    ) -> Known<Fetch> {
        let on = &cart.answer;
        let scope = &self.probe.scope;
        // The basket in the header of other pages may have a link, where the cart itself has none.
        if let Some(link) = cart.reply.page().link_to_checkout() {
            return Ok(self.visit("checkout", Url::clone(&link.url)).await);
        }
        let address = form.address(on.page(), button);
        let names_a_step =
            Topic::Checkout.is_in(&route(&address)) && !Topic::Cart.is_in(&route(&address));
        let is_link = form.is_link(on.page());
        let is_harmless = scope.links.allows_url(&address, Provenance::Linked);
        if is_harmless && (is_link || names_a_step) && address != *on.url() {
            let fetch = self.visit("checkout", address).await;
            // What an address for a POST says against a GET is not said against the buyer.
            let is_content = |next: &Answer| {
                next.page().errors().next().is_none() && !self.is_sent_back(next, on)
            };
            if is_link || fetch.page().is_ok_and(is_content) || redirect_to_oauth(&fetch).is_some()
            {
                return Ok(fetch);
            }
        }
        let mut usual = usual_checkout(on.url().path());
        if !on.url().path().ends_with('/') {
            usual.pop();
        }
        let fetch = self.visit("checkout", scope.at(&usual)).await;
        // The cart says that there is a checkout, so an error here is the shop's own.
        let is_missing = fetch.answer().is_some_and(|next| {
            matches!(next.status(), 404 | 405 | 410) || self.is_sent_back_in_silence(next, on)
        });
        if !is_missing {
            return Ok(fetch);
        }
        self.find_checkout(cart, product).await.ok_or_else(|| {
            let why = "the cart leads on only by a second form, which is not sent; name the checkout with --checkout";
            Unavailable::not_applicable(why).at(on.cite_node(button))
        })
    }

    /// Tries the filled cart's own links and buttons, for one that leads to a page which asks about the buyer.
    async fn find_checkout(&self, cart: &Cart, product: &ProductPage) -> Option<Fetch> {
        cart.item.as_ref()?;
        let page = cart.answer.page();
        let mut sign_in_wall = None;
        for url in self.ways_on(page, product.buying_page()) {
            let fetch = self.visit("checkout", url).await;
            let Ok(next) = fetch.page().map(|answer| answer.page()) else {
                continue;
            };
            if next.is_checkout() {
                return Some(fetch);
            }
            if next.asks_for_password() && !page.asks_for_password() {
                sign_in_wall.get_or_insert(fetch);
            }
        }
        sign_in_wall
    }

    /// The last comes first, since the way on stands after the lines. `before` is the product's page.
    fn ways_on(&self, cart: &Page, before: &Answer) -> Vec<Url> {
        let may_lead_on = |url: &Url, topics: Topics| {
            // The cart's own address with something more is a command on it.
            let edits_cart = url.path() == cart.url.path()
                && (cart.url.query_pairs()).all(|pair| url.query_pairs().any(|it| it == pair));
            !edits_cart
                && url != before.url()
                && !is_product_url(url)
                && !topics.has_any(&[Topic::Contact, Topic::SignIn])
        };
        let mut links = cart.links_gained(before.page());
        links.retain(|link| {
            may_lead_on(&link.url, link.topics(cart)) && self.is_safe_link(cart, link)
        });
        let mut buttons = cart.buttons_with_addresses();
        buttons.retain(|(button, url)| {
            let topics = Topics::of(&format!("{} {}", button.name(), route(url)));
            may_lead_on(url, topics) && self.is_safe_address(cart, url, topics)
        });
        let links = links
            .into_iter()
            .map(|link| (link.node(cart), Url::clone(&link.url)));
        let mut ways = Vec::from_iter(links.chain(buttons));
        ways.sort_by_key(|(control, _)| Reverse(control.index));
        distinct(
            ways.into_iter()
                .map(|(_, url)| self.probe.scope.normalize(url)),
            MAX_TRIED,
        )
    }

    /// A guess that leads nowhere is no fault of the shop's.
    async fn guess(&self, cart: &Answer) -> Onward {
        let usual = self.probe.scope.at(&usual_checkout(cart.url().path()));
        let fetch = self.visit("checkout", usual).await;
        let leads_on = fetch
            .page()
            .is_ok_and(|answer| !self.is_sent_back_in_silence(answer, cart));
        if leads_on || redirect_to_oauth(&fetch).is_some() {
            Onward::To(Box::new(fetch))
        } else {
            Onward::Nowhere
        }
    }

    /// To be sent back with a new error is the shop's own answer.
    fn is_sent_back_in_silence(&self, answer: &Answer, cart: &Answer) -> bool {
        self.is_sent_back(answer, cart) && answer.page().new_error(cart.page()).is_none()
    }

    fn is_sent_back(&self, answer: &Answer, cart: &Answer) -> bool {
        // A step of the checkout may differ from the cart by a parameter alone.
        let is_cart = is_same_route(answer.url(), cart.url())
            && (answer.url().query() == cart.url().query()
                || answer.page().exit_to_checkout().is_some());
        (is_cart || self.probe.scope.is_home(answer.url()))
            && is_before_checkout(cart)
            && !answer.page().is_checkout()
    }
}

/// What the cart says on the way back, and didn't before.
fn news_on<'a>(answer: &'a Answer, cart: &Answer) -> Option<Node<'a>> {
    let news = answer.page().new_sentences(cart.page());
    (news.first().copied()).filter(|_| is_same_route(answer.url(), cart.url()))
}

/// Whether it is neither a checkout nor a sign-in page, by its address.
fn is_before_checkout(on: &Answer) -> bool {
    let route = route(on.url());
    Topic::Cart.is_in(&route) || !(Topic::Checkout.is_in(&route) || Topic::SignIn.is_in(&route))
}

/// The shop's word that it won't take the order in this cart.
fn refusal_in(cart: &Cart) -> Option<Unavailable> {
    let on = &cart.answer;
    let page = cart.answer.page();
    if let Some((state, source)) = &cart.state
        && let Some(error) = &state.error
    {
        let stop = Unavailable::absent(why_refused(error)).because(reason_of(error));
        return Some(stop.at(source.cite_text("errors")).saying(error));
    }
    let control = page.disabled_exit();
    let is_closed_off =
        control.is_some() || (page.exit_to_checkout().is_none() && !page.is_checkout());
    let explains = |words: &Node<'_>| control.is_some() || Topic::MinimumOrder.is_in(&words.text());
    let words = page
        .complaints()
        .find(explains)
        .or_else(|| control.and(page.sentence_on(Topic::MinimumOrder)));
    let words = words.filter(|_| is_closed_off)?;
    Some(refused_with(on, words))
}

fn refused_with(answer: &Answer, words: Node<'_>) -> Unavailable {
    let stop = Unavailable::absent(why_refused(&words.text()));
    refusal(stop, answer, words)
}

fn refusal(stop: Unavailable, answer: &Answer, words: Node<'_>) -> Unavailable {
    stop.because(reason_of(&words.text()))
        .quoting(answer, words)
}

fn reason_of(words: &str) -> Reason {
    if Topic::MinimumOrder.is_in(words) {
        Reason::MinimumOrder
    } else {
        Reason::Refused
    }
}

fn why_refused(words: &str) -> &'static str {
    match reason_of(words) {
        Reason::MinimumOrder => "one item is under the shop's minimum order",
        _ => "the shop won't take the order",
    }
}

/// What a guest without scripts finds on the checkout's page.
fn read_checkout(answer: &Answer, cart: &Cart) -> Known<Checkout> {
    let page = answer.page();
    if let Some(captcha) = page.content_captcha() {
        return Err(Unavailable::hidden("the checkout has a CAPTCHA").at(answer.cite_node(captcha)));
    }
    if let Some(words) = page.sentence_on(Topic::NoShipping) {
        let stop = Unavailable::absent("the shop has no way to deliver the order");
        return Err(refusal(stop, answer, words));
    }
    let in_hidden_steps = || {
        let admits = page.hidden_steps_admit_guests()?;
        (!page.is_checkout() && !page.admits_guests()).then(|| (admits, answer.cite().into()))
    };
    let (admits_guests, in_setting) = guest_setting(answer)
        .or_else(|| guest_setting(&cart.answer))
        .or_else(in_hidden_steps)
        .unzip();
    let in_words = || {
        page.sentence_on(Topic::AccountRequired)
            .map(|words| answer.quote(words))
    };
    let asks_to_sign_in = || {
        page.asks_for_password()
            || Topic::SignIn.is_in(&route(answer.url()))
            || page.topics().has(Topic::AccountRequired)
    };
    let (needs, guest_evidence) = if admits_guests == Some(false) {
        // The form may look like a guest's, and make an account all the same.
        (Some(Obstacle::Account), in_words().or(in_setting))
    } else if page.admits_guests() {
        (None, Some(answer.cite().into()))
    } else if admits_guests.is_none() && asks_to_sign_in() {
        let headline = page
            .headline()
            .filter(|headline| Topic::SignIn.is_in(&headline.text()));
        (
            Some(Obstacle::Account),
            in_words().or(headline.map(|headline| answer.quote(headline))),
        )
    } else if let Some(stop) = error_instead_of_form(answer, cart) {
        return Err(stop);
    } else {
        (Some(Obstacle::Scripts), in_setting)
    };
    let preloaded = page.preloaded().cart.as_ref();
    let no_payment = match preloaded {
        Some(state) => state
            .has_no_payment
            .then(|| answer.cite_text("payment_methods").into()),
        None => no_payment_in_state(cart),
    };
    let in_words = page
        .sentence_on(Topic::NoPayment)
        .filter(|_| page.payment_fields().is_empty());
    Ok(Checkout {
        answer: answer.clone(),
        needs,
        guest_evidence,
        no_payment: in_words.map(|words| answer.quote(words)).or(no_payment),
    })
}

/// Whether the page's settings admit guests, and where they say so.
fn guest_setting(answer: &Answer) -> Option<(bool, Quote)> {
    let setting = answer.page().preloaded().guests?;
    Some((setting.is_on, answer.cite_text(setting.name).into()))
}

/// A checkout without a form is waiting for its scripts, unless it or the cart says what is wrong with the order.
fn error_instead_of_form(answer: &Answer, cart: &Cart) -> Option<Unavailable> {
    let is_minimum = |words: &Node<'_>| Topic::MinimumOrder.is_in(&words.text());
    let in_cart = cart
        .answer
        .page()
        .errors()
        .find(is_minimum)
        .map(|words| (&cart.answer, words));
    let (source, words) = answer
        .page()
        .errors()
        .next()
        .map(|words| (answer, words))
        .or(in_cart)?;
    Some(refused_with(source, words))
}

fn no_payment_in_state(cart: &Cart) -> Option<Quote> {
    let (state, source) = cart.state.as_ref()?;
    state
        .has_no_payment
        .then(|| source.cite_text("payment_methods").into())
}

/// Where the checkout stands when only a script leads to it: under the cart's locale or folder.
fn usual_checkout(cart: &str) -> String {
    let ends_prefix = |segment: &str| Topic::Cart.is_in(segment) || Topic::Checkout.is_in(segment);
    let prefix_len = segments_of(cart).position(ends_prefix).unwrap_or(0);
    let prefix = segments_of(cart).take(prefix_len);
    String::from_iter(prefix.flat_map(|segment| ["/", segment])) + "/checkout/"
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
