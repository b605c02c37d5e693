//! Adding the item, and seeing whether the cart has it.

use url::Url;

use super::find_cart::Add;
use super::{Shopper, price};
use crate::formats::cart::{CartItem, CartState};
use crate::formats::has_word;
use crate::formats::html::Node;
use crate::formats::json::Loose;
use crate::probe::platform;
use crate::site::extract::page::{CartContents, Form, Link, Page, Wanted};
use crate::site::extract::route::{is_same_route, route};
use crate::site::extract::words::Topic;
use crate::site::journey::Cart;
use crate::site::{Answer, Cite, Known, ProductPage, Reason, Unavailable};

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
        if let Some(why) = self.why_not_to_send(page, form) {
            let why = format!("the add-to-cart form is not sent, since {why}");
            return Err(Unavailable::not_applicable(why).at(on.cite_node(form.node(page))));
        }
        let values = platform::form_values(page, form, submitter);
        let sent = self.submit(on, form, submitter, &values).await;
        let reply = sent.unwalled(&[on])?;
        let add = Add {
            on,
            sent: &sent,
            reply,
            wanted: wanted(product),
        };
        let mut cart = match refusal_in(reply, on) {
            Some(refusal) => Err(refusal),
            None => self.look_in_cart(product, form, &add).await,
        };
        if let (Ok(cart), None) = (&mut cart, submitter) {
            let button = page.buying().control(page).unwrap_or(form.node(page));
            cart.script_button = Some(on.cite_node(button));
        }
        cart.map_err(|stop| {
            // What a script would have sent may well be accepted. A server's error is a fault either way.
            let is_incomplete = form.leaves_a_variant_blank(page, &values)
                || (form.is_for_a_script(page, submitter, reply.status())
                    && words_of_refusal(&add).is_none());
            if stop.reason == Reason::Refused && is_incomplete && reply.status() < 500 {
                needs_scripts("its form doesn't work as it is served", on, form.node(page))
            } else {
                stop
            }
        })
    }

    fn why_not_to_send(&self, page: &Page, form: &Form) -> Option<&'static str> {
        if form.asks_about_the_buyer(page) {
            Some("it asks about the buyer; name a product without that with --product")
        } else if form.takes_free_text(page) {
            Some("it takes free text; name a product without that with --product")
        } else if self.is_signed_in() && !page.buying().has_named_form() {
            Some(
                "none of its words says that it adds to a cart; record without the credentials of -H",
            )
        } else {
            None
        }
    }

    async fn look_in_cart(&self, product: &ProductPage, form: &Form, add: &Add<'_>) -> Known<Cart> {
        let reply = add.reply;
        let refusal = words_of_refusal(add);
        let mut cart = Cart {
            answer: reply.clone(),
            reply: reply.clone(),
            added: (line_in_reply(add).or_else(|| success_in_reply(add)))
                .filter(|_| new_error(reply, add.on).is_none()),
            item: None,
            unread: None,
            price: None,
            state: None,
            script_button: None,
            said: news_in(add).first().map(|words| reply.quote(*words)),
        };
        let shown = match self.find_cart(add).await {
            // The answer has shown the item or refused it, so the journey needn't end here.
            Err(why) if !why.is_shops_failure() && (cart.added.is_some() || refusal.is_some()) => {
                cart.unread = Some(why);
                None
            }
            found => found?,
        };
        let contents = match &shown {
            Some(shown) => self.contents_of(shown, &add.wanted).await,
            None => CartContents::Unknown,
        };
        let answer = shown.as_ref().unwrap_or(reply);
        cart.answer = answer.clone();
        let preloaded = shown
            .as_ref()
            .and_then(|shown| Some((shown.page().preloaded().cart.clone()?, shown.clone())));
        cart.state = match (&contents, preloaded) {
            (CartContents::Empty | CartContents::Unknown, None) => {
                self.cart_from_api(add.on, form).await
            }
            (_, preloaded) => preloaded,
        };
        let still_empty = |cite| {
            let stop = refused("the cart is still empty");
            match refusal.or(news_in(add).first().copied()) {
                Some(words) => stop.quoting(reply, words).at(cite),
                None => saying_in_json(stop.at(cite), reply),
            }
        };
        match (contents, &cart.state) {
            (CartContents::Item(line), _) => {
                let cite = line.as_ref().map(|line| answer.cite_node(line.node));
                cart.item = Some(cite.unwrap_or_else(|| answer.cite()));
                cart.price = line.and_then(|line| price::of_line(product, &line, answer.page()));
            }
            (_, Some((state, source))) => {
                // The persona's cart was empty before, so what is in it now came from the form.
                let is_wanted = |item: &&_| is_wanted(item, &add.wanted, source);
                let Some(item) = state.items.iter().find(is_wanted).or(state.items.first()) else {
                    return Err(still_empty(cite_count(source)));
                };
                cart.item = Some(cite_count(source));
                cart.price = price::of_item(product, item);
            }
            (CartContents::Empty, None) => return Err(still_empty(answer.cite())),
            (CartContents::Unknown, None) => {
                if let Some(words) = refusal.filter(|_| cart.added.is_none()) {
                    return Err(refused("the shop answers with an error").quoting(reply, words));
                }
            }
        }
        cart.added = cart.added.or(cart.item.clone());
        Ok(cart)
    }

    /// A cart's page may name the item among its best sellers, so a mention without a quantity must be new.
    async fn contents_of<'a>(&self, cart: &'a Answer, wanted: &Wanted) -> CartContents<'a> {
        let contents = cart.page().cart_contents(wanted);
        let count = |answer: &Answer| answer.page().mentions(wanted).len();
        if matches!(contents, CartContents::Item(_))
            && cart.page().counted_lines(wanted).is_empty()
            && let Some(bare) = self.for_a_newcomer(cart).await
            && (1..=count(&bare)).contains(&count(cart))
        {
            return CartContents::Unknown;
        }
        contents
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
    let control = page.buying().control(page);
    if let Some(button) =
        control.filter(|it| it.runs_a_script() && !(it.is_submit() && it.form().is_some()))
    {
        return needs_scripts("its button sends no form", on, button);
    }
    match (control.filter(|it| !it.is_disabled())).or_else(|| page.unknown_way_to_buy()) {
        Some(control) => {
            let why = format!(
                "no form on {} is sure to do no more than add to the cart, so none is sent; name another product with --product",
                on.path()
            );
            Unavailable::not_applicable(why).at(on.cite_node(control))
        }
        None => Unavailable::absent(format!("{} has no add-to-cart form", on.path())).at(on.cite()),
    }
}

/// A line for the item that the product's page has gained, as in a basket in its header.
fn line_in_reply(add: &Add<'_>) -> Option<Cite> {
    let before = add.on.page().priced_lines(&add.wanted);
    let after = add.reply.page().priced_lines(&add.wanted);
    let is_new = |line: &&Node<'_>| before.iter().all(|old| old.text() != line.text());
    let line = after.iter().find(is_new).or(after.first())?;
    (add.came_back() && after.len() > before.len()).then(|| add.reply.cite_node(*line))
}

/// Where the product's page, without naming the item, has gained a message of success or another count on its cart's link.
fn success_in_reply(add: &Add<'_>) -> Option<Cite> {
    let page = add.reply.page();
    let is_success = |words: &Node<'_>| {
        let mut around = std::iter::once(*words).chain(words.ancestors()).take(3);
        around.any(|node| node.is_styled_as(&["success"]))
    };
    let new_count = || {
        let gained = add.came_back().then(|| page.links_gained(add.on.page()))?;
        let mut links = gained
            .into_iter()
            .filter(|link| link.topics(page).has(Topic::Cart));
        let counts_one = |link: &&Link| has_word(link.name(page), &["1"]);
        Some(links.find(counts_one)?.node(page))
    };
    let shown_by = news_in(add)
        .into_iter()
        .find(is_success)
        .or_else(new_count)?;
    Some(add.reply.cite_node(shown_by))
}

/// What the product's page says after the add, and didn't before.
fn news_in<'a>(add: &Add<'a>) -> Vec<Node<'a>> {
    if add.came_back() {
        add.reply.page().new_sentences(add.on.page())
    } else {
        Vec::new()
    }
}

fn words_of_refusal<'a>(add: &Add<'a>) -> Option<Node<'a>> {
    let is_about_stock = |words: &Node<'_>| Topic::OutOfStock.is_in(&words.text());
    new_error(add.reply, add.on).or_else(|| news_in(add).into_iter().find(is_about_stock))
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
    reply.page().new_error(on.page())
}
