//! Which form adds the product to the cart.
//!
//! A form is known by what it holds: a product's id or a quantity, in the product's part of the page. Words rank the
//! candidates and may rule one out, but none is required.

use percent_encoding::percent_decode_str;
use url::Url;

use crate::formats::html::Node;
use crate::formats::{contains_any_case, has_word};
use crate::site::extract::page::{Form, Page};
use crate::site::extract::words::{Topic, Topics, fold};

/// A page has few forms for its own product, and a form few buttons.
const MAX_BUTTONS: usize = 20;

/// A form, with one way to send it.
#[derive(Clone, Copy)]
pub(super) struct AddForm {
    /// Among the page's forms.
    pub index: usize,
    /// The node of the control that sends it, by itself or through a script.
    pub button: Option<usize>,
    /// Its own words say that it adds to a cart.
    pub is_named: bool,
    rank: Rank,
}

/// The least is the best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    is_unnamed: bool,
    /// Themes add a second form without a button, for instalments.
    has_no_button: bool,
    has_unnamed_button: bool,
    /// "Buy" may skip the cart.
    says_buy: bool,
    has_no_quantity: bool,
    needs_script: bool,
    is_hidden: bool,
    is_before_heading: bool,
}

/// The ways to add the page's own product, the best first.
pub(super) fn candidates(page: &Page) -> Vec<AddForm> {
    let forms = page.forms().iter().enumerate();
    let mut all = Vec::from_iter(forms.flat_map(|(index, form)| ways_to_send(page, index, form)));
    all.sort_by_key(|candidate| candidate.rank);
    all
}

/// Whether another candidate is as good as the best and would send something else, with no word to tell them apart.
pub(super) fn is_ambiguous(page: &Page, candidates: &[AddForm]) -> bool {
    let Some(best) = candidates.first().filter(|best| !best.is_named) else {
        return false;
    };
    let request = |candidate: &AddForm| {
        let form = &page.forms()[candidate.index];
        let submitter = candidate.submitter(page);
        (form.target(page, submitter), form.values(page, submitter))
    };
    let as_good = candidates.iter().filter(|other| other.rank == best.rank);
    (as_good.take(MAX_BUTTONS)).any(|other| request(other) != request(best))
}

impl AddForm {
    pub fn submitter(self, page: &Page) -> Option<Node<'_>> {
        let button = page.dom.node(self.button?);
        button.is_submit().then_some(button)
    }
}

fn ways_to_send(page: &Page, index: usize, form: &Form) -> Vec<AddForm> {
    let node = form.node(page);
    let heading = page.product_heading();
    if form.has_password(page)
        || !form.action.scheme().starts_with("http")
        || node.is_in_neighbour(heading)
    {
        return Vec::new();
    }
    let is_shaped = form.is_post
        && form.action.host() == page.url.host()
        && form.is_for_the_product(page)
        && !form.takes_free_text(page)
        && !is_about_something_else(&unseen_words(form, page));
    let buttons = buttons_of(form, page);
    let candidate = |button: Option<Node<'_>>| {
        let submitter = button.filter(|button| button.is_submit());
        let words = Words::of(page, &form.target(page, submitter), button);
        let rank = Rank {
            is_unnamed: !words.say_add(),
            has_no_button: button.is_none(),
            has_unnamed_button: !(says_add(&words.label) || says_add(&words.name)),
            says_buy: Topic::Buy.is_in(&words.label),
            has_no_quantity: !form.controls(page).any(Node::is_quantity_field),
            needs_script: submitter.is_none(),
            is_hidden: node.is_hidden(),
            is_before_heading: heading.is_some_and(|heading| node.end() < heading.index),
        };
        // A script that goes to another page makes a link of a button.
        let onclick = button.and_then(|button| button.attr("onclick"));
        let is_link = onclick.is_some_and(|script| script.contains("location")) && !words.say_add();
        (!words.rule_it_out() && !is_link).then_some(AddForm {
            index,
            button: button.map(|button| button.index),
            is_named: words.say_add(),
            rank,
        })
    };
    if buttons.is_empty() {
        return Vec::from_iter(candidate(None).filter(|only| only.is_named));
    }
    let mut ways = Vec::from_iter(buttons.iter().filter_map(|button| candidate(Some(*button))));
    // A script sends the form as it is, so beside a wish list's button a nameless one proves nothing.
    let has_other_use = ways.len() < buttons.len();
    ways.retain(|way| {
        let is_doubtful = has_other_use && way.rank.needs_script && way.rank.has_unnamed_button;
        (way.is_named || is_shaped) && !is_doubtful
    });
    ways
}

/// What a buyer could press to send the form, but for the steppers of its quantity.
fn buttons_of<'a>(form: &'a Form, page: &'a Page) -> Vec<Node<'a>> {
    let own = form.controls(page);
    let buttons = own.filter(|control| control.is_button() && !control.lists("type", "reset"));
    let links = form
        .node(page)
        .find("a")
        .filter(|link| link.runs_a_script());
    let is_stepper = |button: &Node<'_>| matches!(button.name().as_str(), "+" | "-" | "−" | "–");
    let pressed = buttons.chain(links).filter(|button| !is_stepper(button));
    let mut all = Vec::from_iter(pressed.take(10 * MAX_BUTTONS));
    all.sort_by_key(|button| !says_add(&button.name()));
    all.truncate(MAX_BUTTONS);
    all
}

/// What says what pressing a button does.
struct Words {
    /// What a buyer reads on it, or else the classes of its icon.
    label: String,
    /// What it sends.
    name: String,
    action: String,
}

impl Words {
    fn of(page: &Page, target: &Url, button: Option<Node<'_>>) -> Self {
        let icon = |button: Node<'_>| {
            let parts = std::iter::once(button).chain(button.descendants());
            Vec::from_iter(parts.filter_map(|part| part.attr("class"))).join(" ")
        };
        let label = |button: Node<'_>| match button.name() {
            name if name.contains(char::is_alphabetic) => name,
            _ => icon(button),
        };
        let sent = ["name", "value"].map(|name| button.and_then(|button| button.attr(name)));
        Self {
            label: button.map(label).unwrap_or_default(),
            name: Vec::from_iter(sent.into_iter().flatten()).join(" "),
            action: action_words(target, &page.url),
        }
    }

    fn say_add(&self) -> bool {
        [&self.label, &self.name, &self.action]
            .into_iter()
            .any(|words| says_add(words))
    }

    /// Whether they suggest a wish list, an order or one-click buying.
    fn rule_it_out(&self) -> bool {
        // "Buy" alone is how many shops say "add". With more, as in "Buy now", the form must name the cart.
        let may_buy_at_once = Topic::Buy.is_in(&self.label)
            && !Topics::of_whole(&self.label).has(Topic::Buy)
            && !self.say_add();
        let button_orders = [&self.label, &self.name]
            .into_iter()
            .any(|words| !says_add(words) && has_topic(words, &["buy", "kaufen"], &ORDER_TOPICS));
        // Several platforms keep their cart under /checkout.
        let is_at_cart = Topic::Cart.is_in(&self.action) || says_add(&self.action);
        let action_orders = Topic::Ordering.is_in(&self.action)
            || (!is_at_cart && has_topic(&self.action, &[], &ORDER_TOPICS));
        // "Add to cart and save 10%" is no list, where "Add to my wish list" is one.
        let label_is_other = is_about_something_else(&self.label)
            && !(says_add(&self.label) && Topic::Cart.is_in(&self.label));
        may_buy_at_once
            || button_orders
            || action_orders
            || label_is_other
            || is_about_something_else(&format!("{} {}", self.name, self.action))
    }
}

const ORDER_TOPICS: [Topic; 3] = [Topic::Ordering, Topic::Checkout, Topic::Payment];

/// Whether the words touch one of the topics, apart from `ignored` and from "submit", which any button may be called.
fn has_topic(words: &str, ignored: &[&str], topics: &[Topic]) -> bool {
    let folded = fold(words);
    let kept = folded
        .split(' ')
        .filter(|word| *word != "submit" && !ignored.contains(word));
    Topics::of(&Vec::from_iter(kept).join(" ")).has_any(topics)
}

fn says_add(words: &str) -> bool {
    let topics = Topics::of(words);
    (topics.says_add_to_cart() && !topics.has(Topic::Buy))
        || (topics.has_any(&[Topic::Cart, Topic::Checkout]) && has_word(words, &["add"]))
}

pub(super) fn is_about_something_else(words: &str) -> bool {
    Topics::of(words).has_any(&[Topic::Notify, Topic::NotACart, Topic::Action])
}

/// A form's address, without what only repeats the page's own, such as the product's name.
fn action_words(target: &Url, page: &Url) -> String {
    fn parts(url: &Url) -> impl Iterator<Item = &str> {
        (url.path().split('/')).chain(url.query().unwrap_or_default().split('&'))
    }
    let own = parts(target).filter(|part| !parts(page).any(|other| other == *part));
    let words = Vec::from_iter(own).join(" ");
    percent_decode_str(&words).decode_utf8_lossy().into_owned()
}

/// The form's own names, and those of its hidden fields with the commands that they carry.
fn unseen_words(form: &Form, page: &Page) -> String {
    let own = ["id", "name", "class"].map(|name| form.node(page).attr(name));
    let hidden = form.controls(page).filter(|it| it.lists("type", "hidden"));
    let sent = hidden.flat_map(|field| {
        let is_command = |value: &&str| !value.contains(['/', ' ', '-']);
        [field.attr("name"), field.attr("value").filter(is_command)]
    });
    Vec::from_iter(own.into_iter().chain(sent).flatten()).join(" ")
}

impl Form {
    /// Whether it holds a quantity or a product's id, in the product's part of the page.
    pub(super) fn is_for_the_product(&self, page: &Page) -> bool {
        let sku = || page.product()?.offer()?.sku.as_deref();
        let is_product_id = |control: Node<'_>| {
            let name = control.attr("name").unwrap_or_default();
            let is_named_so = name == "id"
                || contains_any_case(name, "product")
                || has_word(name, &["pid", "sku", "item", "variant"]);
            let is_own_id = |value: &str| {
                let is_number = value.len() > 1 && value.bytes().all(|byte| byte.is_ascii_digit());
                (is_number && has_word(page.url.path(), &[value])) || sku() == Some(value)
            };
            control.tag() == "select" && is_named_so
                || (control.value("value")).is_some_and(|value| is_named_so || is_own_id(value))
        };
        let node = self.node(page);
        page.product_heading().is_some()
            && node.is_content()
            && !node.is_in_neighbour(page.product_heading())
            && (self.controls(page)).any(|it| it.is_quantity_field() || is_product_id(it))
    }

    /// Whether a buyer could write into it. A plain field that is hidden is a trap for spam, and nobody's to fill.
    pub fn takes_free_text(&self, page: &Page) -> bool {
        self.controls(page).any(|control| {
            let takes_text = match control.control_type().as_str() {
                "text" | "search" | "tel" | "url" => {
                    !control.is_quantity_field() && !control.is_hidden()
                }
                "email" => true,
                _ => control.tag() == "textarea",
            };
            takes_text && !control.has("readonly")
        })
    }
}
