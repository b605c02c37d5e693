//! Adding the item, and seeing whether the cart has it.

use url::Url;

use super::{Shopper, price};
use crate::formats::cart::{CartItem, CartState};
use crate::formats::html::Node;
use crate::formats::json::Loose;
use crate::probe::platform;
use crate::site::extract::page::{CartContents, Form, Wanted};
use crate::site::extract::route::{is_same_route, route};
use crate::site::extract::words::Topic;
use crate::site::journey::Cart;
use crate::site::{Answer, Cite, Fetch, Known, ProductPage, Reason, Unavailable};

impl Shopper<'_> {
    pub(super) async fn add_to_cart(&self, product: &ProductPage) -> Known<Cart> {
        let on = product.buying_page();
        let page = on.page();
        if product.is_sold_out() {
            return Err(
                Unavailable::not_applicable("every sampled product is sold out").at(on.cite()),
            );
        }
        let (form, submitter) = page.buying().form(page).ok_or_else(|| why_no_form(on))?;
        if form.could_place_an_order(page) {
            let why = "the add-to-cart form asks about the buyer, so it is not sent";
            return Err(Unavailable::not_applicable(why).at(on.cite_node(form.node(page))));
        }
        let values = platform::form_values(page, form, submitter);
        let sent = self.submit("add", on, form, submitter, &values).await;
        let reply = sent.unwalled(&[on])?;
        let cart = match refusal_in(reply, on) {
            Some(refusal) => Err(refusal),
            None => self.look_in_cart(product, form, &sent, reply).await,
        };
        cart.map_err(|stop| {
            // What a script would have sent may well be accepted. A server's error is a fault either way.
            let is_incomplete = form.leaves_a_variant_blank(page, &values)
                || (form.is_for_a_script(page, submitter, reply.status())
                    && new_error(reply, on).is_none());
            if stop.reason == Reason::Refused && is_incomplete && reply.status() < 500 {
                needs_scripts("its form doesn't work as it is served", on, form.node(page))
            } else {
                stop
            }
        })
    }

    async fn look_in_cart(
        &self,
        product: &ProductPage,
        form: &Form,
        sent: &Fetch,
        reply: &Answer,
    ) -> Known<Cart> {
        let on = product.buying_page();
        let wanted = wanted(product);
        let shown = self.cart_page(on, sent, reply).await?;
        let answer = shown.as_ref().unwrap_or(reply);
        let contents = shown.as_ref().map_or(CartContents::Unknown, |shown| {
            shown.page().cart_contents(&wanted)
        });
        let preloaded = shown
            .as_ref()
            .and_then(|shown| Some((shown.page().preloaded().cart.clone()?, shown.clone())));
        let state = match (&contents, preloaded) {
            (CartContents::Empty | CartContents::Unknown, None) => {
                self.cart_from_api(on, form).await
            }
            (_, preloaded) => preloaded,
        };
        let mut cart = Cart {
            answer: answer.clone(),
            item: None,
            price: None,
            state: state.clone(),
        };
        let error = new_error(reply, on);
        let still_empty = |cite| {
            let refusal = refused("the cart is still empty");
            match error {
                Some(error) => refusal.quoting(reply, error).at(cite),
                None => saying_in_json(refusal.at(cite), reply),
            }
        };
        match (contents, state) {
            (CartContents::Item(line), _) => {
                cart.item = Some(
                    line.as_ref()
                        .map_or(answer.cite(), |line| answer.cite_node(line.node)),
                );
                cart.price = line.and_then(|line| price::of_line(product, &line, answer.page()));
            }
            (_, Some((state, source))) => {
                // The persona's cart was empty before, so what is in it now came from the form.
                let is_wanted = |item: &&_| is_wanted(item, &wanted, &source);
                let Some(item) = state.items.iter().find(is_wanted).or(state.items.first()) else {
                    return Err(still_empty(cite_count(&source)));
                };
                cart.item = Some(cite_count(&source));
                cart.price = price::of_item(product, item);
            }
            (CartContents::Empty, None) => return Err(still_empty(answer.cite())),
            (CartContents::Unknown, None) => {
                if let Some(error) = error {
                    return Err(refused("the shop answers with an error").quoting(reply, error));
                }
            }
        }
        Ok(cart)
    }

    /// `None` when the shop names no cart, and the usual address has none.
    async fn cart_page(&self, on: &Answer, sent: &Fetch, reply: &Answer) -> Known<Option<Answer>> {
        let scope = &self.probe.scope;
        if let Some(named) = &self.probe.options.cart {
            return self
                .visit("cart", scope.at(named))
                .await
                .page()
                .cloned()
                .map(Some);
        }
        let was_sent_to_cart = !sent.redirects.is_empty()
            && !is_same_route(reply.url(), on.url())
            && (Topic::Cart.is_in(reply.path()) || reply.page().is_checkout());
        if was_sent_to_cart {
            return sent.page().cloned().map(Some);
        }
        let pages = [Some(on), Some(reply), self.probe.home_page()];
        match pages
            .into_iter()
            .flatten()
            .find_map(|page| self.probe.cart_link(page))
        {
            Some((url, _)) => self.visit("cart", url).await.page().cloned().map(Some),
            None => {
                // A guess that leads nowhere is no fault of the shop's.
                let guessed = self.visit("cart", scope.at("/cart")).await;
                Ok(guessed
                    .page()
                    .ok()
                    .filter(|page| !scope.is_home(page.url()))
                    .cloned())
            }
        }
    }

    /// Reads the platform's own account of the cart. Without an answer, the page's is all there is.
    async fn cart_from_api(&self, on: &Answer, form: &Form) -> Option<(CartState, Answer)> {
        let url = platform::cart_api(on, form).filter(|url| self.probe.scope.contains(url))?;
        let ask = self
            .ask("cart-state", url)
            .header("accept", "application/json");
        let fetch = self.probe.client.follow(ask).await;
        let answer = fetch.ok(&[]).ok()?;
        Some((CartState::parse(answer.json().ok()?)?, answer.clone()))
    }
}

fn wanted(product: &ProductPage) -> Wanted {
    let on = product.buying_page();
    let (names, mut pages): (Vec<String>, Vec<Url>) = on.page().group_members().into_iter().unzip();
    pages.push(on.url().clone());
    Wanted::new(names.into_iter().chain(product.name()), pages)
}

fn is_wanted(item: &CartItem, wanted: &Wanted, source: &Answer) -> bool {
    let link = item
        .link
        .as_ref()
        .and_then(|link| source.url().join(link).ok());
    wanted.is_named_in(&item.name) || link.is_some_and(|link| wanted.is_at(&link))
}

/// Where a cart's JSON counts its items, in either platform's spelling.
fn cite_count(source: &Answer) -> Cite {
    let is_woocommerce = source.text().contains("items_count");
    source.cite_text(if is_woocommerce {
        "items_count"
    } else {
        "item_count"
    })
}

fn refused(why: impl std::fmt::Display) -> Unavailable {
    Unavailable::absent(format!("the item was refused: {why}")).because(Reason::Refused)
}

fn needs_scripts(why: &str, on: &Answer, node: Node<'_>) -> Unavailable {
    Unavailable::absent(format!("adding to the cart needs scripts, since {why}"))
        .because(Reason::NeedsScripts)
        .at(on.cite_node(node))
}

fn why_no_form(on: &Answer) -> Unavailable {
    let page = on.page();
    if let Some(words) = page.sentence_on(Topic::AccountRequired) {
        return Unavailable::absent("the shop sells only after a sign-in")
            .because(Reason::SignInFirst)
            .quoting(on, words);
    }
    if let Some(control) = page.sold_elsewhere() {
        return Unavailable::absent(format!(
            "{} is sold on another site, and has no cart here",
            on.path()
        ))
        .at(on.cite_node(control));
    }
    match page
        .buying()
        .control(page)
        .filter(|control| control.runs_a_script())
    {
        Some(button) => needs_scripts("its button sends no form", on, button),
        None => Unavailable::absent(format!("{} has no add-to-cart form", on.path())).at(on.cite()),
    }
}

/// The refusal that the answer to the form is, whatever the cart holds.
fn refusal_in(reply: &Answer, on: &Answer) -> Option<Unavailable> {
    let page = reply.page();
    let in_its_words = |refusal: Unavailable, words: Option<Node<'_>>| match words {
        Some(words) => refusal.at(reply.cite()).quoting(reply, words),
        None => saying_in_json(refusal.at(reply.cite()), reply),
    };
    if !reply.is_success() {
        let refusal = refused(format_args!("{} answers {}", reply.path(), reply.status()));
        return Some(in_its_words(
            refusal,
            new_error(reply, on).or(page.headline()),
        ));
    }
    if is_same_route(reply.url(), on.url()) || Topic::Cart.is_in(&route(reply.url())) {
        return None;
    }
    let headline = page.headline();
    if headline.is_some_and(|headline| Topic::SessionLost.is_in(&headline.text())) {
        let refusal = refused(format_args!(
            "the shop keeps no session for it, and sends it to {}",
            reply.path()
        ));
        return Some(in_its_words(refusal.because(Reason::Other), headline));
    }
    Topic::SignIn.is_in(&route(reply.url())).then(|| {
        let refusal = refused("the shop asks for a sign-in first").because(Reason::SignInFirst);
        in_its_words(refusal, new_error(reply, on))
    })
}

/// With the message of an answer that was meant for a script, if it is one.
fn saying_in_json(refusal: Unavailable, reply: &Answer) -> Unavailable {
    let document = reply.json().ok();
    let members = ["description", "message", "error", "errors"]
        .into_iter()
        .filter_map(|name| document?.get(name));
    match members.flat_map(Loose::walk).find_map(Loose::text) {
        Some(words) => refusal.saying(words),
        None => refusal,
    }
}

/// An error that the answer to the form shows, and that the product's page didn't.
fn new_error<'a>(reply: &'a Answer, on: &Answer) -> Option<Node<'a>> {
    let standing: Vec<String> = on.page().errors().map(Node::text).collect();
    reply
        .page()
        .errors()
        .find(|error| !standing.contains(&error.text()))
}
