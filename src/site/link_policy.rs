//! Links that are never followed, since a GET of them could change the site's state.

use percent_encoding::percent_decode_str;
use url::Url;

use super::page_id::is_visit_parameter;
use super::paths::{extension_of, is_among, segments_of};
use super::urls::{changes_state, is_cart_action, is_product_url};
use crate::cassette::secrets::is_token_parameter;
use crate::cassette::{Environment, Options};
use crate::formats::html::Node;
use crate::site::extract::page::{Link, Page};
use crate::site::extract::words::{Topic, Topics};

/// A longer slug or name is a headline, which only happens to use a verb.
const MAX_COMMAND_WORDS: usize = 5;
const MAX_COMMAND_CHARS: usize = 48;
const PAGE_EXTENSIONS: &str = "html htm php asp aspx jsp do cgi md json";

/// How the recorder came by a URL.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Provenance {
    /// A page links to it or loads it, or a client asks for it.
    Linked,
    /// A sitemap, llms.txt or the feed lists it. A page about deleting is then an ordinary page.
    Listed,
}

/// Which URLs may be fetched without being named by the user.
#[derive(Clone)]
pub(crate) struct LinkPolicy {
    /// The user's cookie or `Authorization` goes with every request.
    has_credentials: bool,
    /// The folder that the user named. What its own name suggests doesn't count.
    root: String,
    /// The site is a folder of files, which no request can change.
    is_folder: bool,
}

impl LinkPolicy {
    /// For fetching from the site at `start`, with headers of these names.
    pub fn new<'a>(start: &Url, header_names: impl IntoIterator<Item = &'a str>) -> Self {
        let is_credential = |name: &str| {
            name.eq_ignore_ascii_case("cookie") || name.eq_ignore_ascii_case("authorization")
        };
        Self {
            has_credentials: header_names.into_iter().any(is_credential),
            root: start.path().trim_end_matches('/').to_owned(),
            is_folder: false,
        }
    }

    /// The policy that a cassette is recorded and replayed under.
    pub fn of_recording(options: &Options) -> Self {
        Self {
            is_folder: options.environment == Environment::Folder,
            ..Self::new(
                &options.url,
                options.header_names.iter().map(String::as_str),
            )
        }
    }

    pub fn allows_url(&self, url: &Url, provenance: Provenance) -> bool {
        !(self.is_action(url, provenance) || has_token(url) || self.is_private(url))
    }

    /// The same for a link, whose name and attributes count too.
    pub fn allows_link(&self, link: &Link, page: &Page, provenance: Provenance) -> bool {
        let node = link.node(page);
        let is_nofollow_when_signed_in = self.has_credentials && node.lists("rel", "nofollow");
        let reads_as_command = || {
            let topics = [Topic::AddToCart, Topic::Notify, Topic::ChangesState];
            link.topics(page).has_any(&topics) || is_named_as_command(link.name(page), &link.url)
        };
        if sends_a_command(node) || is_nofollow_when_signed_in {
            return false;
        }
        self.allows_url(&link.url, provenance)
            && (provenance == Provenance::Listed || !reads_as_command())
    }

    /// Whether a crawl may follow a link.
    pub fn allows_crawling_link(&self, link: &Link, page: &Page) -> bool {
        self.is_folder
            || (self.allows_crawling(&link.url, Provenance::Linked)
                && self.allows_link(link, page, Provenance::Linked))
    }

    /// Whether a crawl may ask for it. It also leaves checkouts and wish lists alone, listed or not.
    pub fn allows_crawling(&self, url: &Url, provenance: Provenance) -> bool {
        let is_checkout_or_list = |segment: &String| {
            let topics = [Topic::Checkout, Topic::AddToCart, Topic::Notify];
            Topics::of_whole(segment).has_any(&topics) || segment == "checkouts"
        };
        let segments = self.segments(url);
        self.is_folder
            || (self.allows_url(url, provenance)
                && !outside_docs(&segments).any(is_checkout_or_list))
    }

    /// Whether a file that a page loads may be asked for. In a folder of static files its name doesn't count:
    /// `/js/add-to-cart.js` does nothing, where Shopify's `/cart/clear.js` does.
    pub fn allows_asset(&self, url: &Url) -> bool {
        let mut judged = url.clone();
        if let Some(folder) = static_folder(url) {
            judged.set_path(folder);
        }
        self.is_folder || self.allows_url(&judged, Provenance::Linked)
    }

    /// The last guard on any request, whoever chose its URL.
    pub fn allows_request(&self, url: &Url) -> bool {
        self.is_folder || !self.is_action(url, Provenance::Listed)
    }

    /// Whether a redirect may be followed, in a chain that has this purpose.
    pub fn allows_redirect(&self, from: &Url, to: &Url, purpose: Purpose) -> bool {
        if self.is_folder {
            return true;
        }
        let old = self.segments(from);
        let new = self.segments(to);
        // A page that was fit to ask for stays so under a new folder, and anywhere within the docs.
        let has_moved = old.last() == new.last() || (is_in_docs(&old) && is_in_docs(&new));
        let provenance = if has_moved {
            Provenance::Listed
        } else {
            Provenance::Linked
        };
        let is_harmless = !self.is_action(to, provenance);
        let is_public = !self.is_private(to);
        let gains_a_token = has_token(to) && !has_moved;
        let is_cart_or_checkout =
            || Topics::of(&new.join(" ")).has_any(&[Topic::Cart, Topic::Checkout]);
        match purpose {
            Purpose::Page => is_harmless && is_public && !gains_a_token,
            Purpose::Document => is_harmless && is_public,
            Purpose::Asset => self.allows_asset(to),
            Purpose::GivenByUser => is_harmless,
            // It is followed only where `allows_repost` holds.
            Purpose::ApiCall => true,
            Purpose::Shopping => is_harmless || (is_cart_or_checkout() && !changes_state(to)),
            Purpose::Form => is_harmless || is_cart_or_checkout() || !has_verb(&new),
        }
    }

    /// Whether a POST that a 307 or 308 sends on may be repeated there. The caller keeps it within the site.
    pub fn allows_repost(&self, from: &Url, to: &Url) -> bool {
        let old = self.segments(from);
        let new = self.segments(to);
        // Magento adds to its cart under /checkout, so only what the redirect brings in counts.
        let is_language = |segment: &str| segment.split(['-', '_']).all(|part| part.len() == 2);
        let action = match &old[..] {
            [first, rest @ ..] if is_language(first) => rest,
            whole => whole,
        };
        let added = new.strip_suffix(action).unwrap_or(&new);
        let commits = [
            Topic::Ordering,
            Topic::Checkout,
            Topic::Payment,
            Topic::SignIn,
        ];
        !Topics::of(&added.join(" ")).has_any(&commits) && !has_verb(added)
    }

    /// The path below the root, as words: decoded, with camelCase split and extensions dropped.
    fn segments(&self, url: &Url) -> Vec<String> {
        let below = url
            .path()
            .strip_prefix(&self.root)
            .filter(|rest| rest.is_empty() || rest.starts_with('/'));
        let words = |segment| {
            let segment = percent_decode_str(segment).decode_utf8_lossy();
            let split = segment.rsplit_once('.');
            let split = split.filter(|(_, extension)| is_among(PAGE_EXTENSIONS, extension));
            split_camel_case(split.map_or(&segment, |(stem, _)| stem))
        };
        Vec::from_iter(segments_of(below.unwrap_or(url.path())).map(words))
    }

    /// Whether a GET of it may make the site do something.
    fn is_action(&self, url: &Url, provenance: Provenance) -> bool {
        if is_cart_action(url) || has_command_in_query(url, provenance) {
            return true;
        }
        match provenance {
            Provenance::Linked => is_linked_action(url, &self.segments(url)),
            Provenance::Listed => is_listed_action(url, &self.segments(url)),
        }
    }

    /// Whether it is in an account or admin area that the user's credentials open. Its sign-in page is not.
    fn is_private(&self, url: &Url) -> bool {
        if !self.has_credentials {
            return false;
        }
        let segments = self.segments(url);
        let last = segments.last().map_or("", String::as_str);
        let is_sign_in = is(Topic::SignIn, last) && !is(Topic::PrivateArea, last);
        let is_private_route = url.query_pairs().any(|(name, route)| {
            let area = route.split('/').next().unwrap_or_default();
            is_among("route controller page action", &name) && is(Topic::PrivateArea, area)
        });
        let is_private_path =
            outside_docs(&segments).any(|segment| is(Topic::PrivateArea, segment));
        (is_private_path || is_private_route) && !is_sign_in
    }
}

/// A product may be a "clear vase", so in a catalogue only a bare verb counts.
fn is_linked_action(url: &Url, segments: &[String]) -> bool {
    let mut folders = segments.iter().rev().skip(1);
    let is_in_catalogue = is_product_url(url) || folders.any(|folder| is(Topic::Shop, folder));
    let is_verb =
        |segment: &String| is(Topic::Action, segment) || (!is_in_catalogue && is_command(segment));
    changes_state(url) || segments.iter().any(is_verb)
}

/// A listed `/cli/delete` is a manual's page, where `/orders/5/cancel` is the action itself.
fn is_listed_action(url: &Url, segments: &[String]) -> bool {
    let has = |topic| segments.iter().any(|segment| is(topic, segment));
    let is_number = |segment: &String| segment.bytes().all(|byte| byte.is_ascii_digit());
    let acts_on_a_record =
        has(Topic::Action) && (has(Topic::PrivateArea) || segments.iter().any(is_number));
    let acts_on_the_cart = Topic::Cart.is_in(&segments.join(" ")) && changes_state(url);
    (has(Topic::ChangesState) || acts_on_a_record || acts_on_the_cart) && !is_in_docs(segments)
}

/// What a chain of redirects is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    Page,
    /// A file or an endpoint, whose redirect may carry a token: a signed URL.
    Document,
    /// A style sheet, script, font or image.
    Asset,
    /// A URL that the user named, which is fetched whatever it looks like.
    GivenByUser,
    /// A shopper's visit, which may lead to the checkout.
    Shopping,
    /// A form that the journey sends.
    Form,
    /// A call of the journey through UCP. It is repeated at a redirect or ends there, and never becomes a GET.
    ApiCall,
}

/// Whether a phrase of the topic is all of the text.
fn is(topic: Topic, text: &str) -> bool {
    Topics::of_whole(text).has(topic)
}

fn has_verb(segments: &[String]) -> bool {
    segments
        .iter()
        .any(|segment| is_command(segment) || is(Topic::ChangesState, segment))
}

/// The segments before any folder that holds things to read, such as a manual or a blog.
fn outside_docs(segments: &[String]) -> impl Iterator<Item = &String> {
    const FOLDERS: &str = "docs doc documentation help hilfe aide ayuda support guide guides manual reference \
        kb faq blog news articles learn tutorials wiki";
    segments
        .iter()
        .take_while(|segment| !is_among(FOLDERS, segment))
}

fn is_in_docs(segments: &[String]) -> bool {
    outside_docs(segments).count() < segments.len()
}

/// The folder of a file whose extension and place both say that it is served as it is.
fn static_folder(url: &Url) -> Option<&str> {
    const EXTENSIONS: &str = "css js mjs png jpg jpeg gif svg webp avif ico woff woff2 ttf otf";
    const FOLDERS: &str = "assets static js css scripts styles img images icons fonts media dist build themes \
        vendor cdn _next _nuxt _astro wp-content wp-includes";
    let (folder, name) = url.path().rsplit_once('/')?;
    let is_static = is_among(EXTENSIONS, extension_of(name))
        && folder.split('/').any(|segment| is_among(FOLDERS, segment));
    is_static.then_some(folder)
}

fn split_camel_case(text: &str) -> String {
    let mut words = String::with_capacity(text.len());
    let mut previous = ' ';
    for c in text.chars() {
        if c.is_uppercase() && previous.is_lowercase() {
            words.push(' ');
        }
        words.push(c);
        previous = c;
    }
    words
}

/// Whether a slug or a name tells the site to do something: it is short and has such a verb, or starts with one.
fn is_command(text: &str) -> bool {
    let mut words = text.split([' ', '-', '_']).filter(|word| !word.is_empty());
    let is_short =
        words.clone().count() <= MAX_COMMAND_WORDS && text.chars().count() <= MAX_COMMAND_CHARS;
    if is_short {
        Topic::Action.is_in(text)
    } else {
        words.next().is_some_and(|first| is(Topic::Action, first))
    }
}

/// "Cancel or return an order" may lead to a policy, and "Clear vase" to a product.
fn is_named_as_command(name: &str, url: &Url) -> bool {
    const POLICIES: [Topic; 4] = [
        Topic::Returns,
        Topic::Shipping,
        Topic::Terms,
        Topic::Privacy,
    ];
    let is_about_something_else =
        || is_product_url(url) || Topics::of(url.path()).has_any(&POLICIES);
    is(Topic::Action, name) || (is_command(name) && !is_about_something_else())
}

fn has_command_in_query(url: &Url, provenance: Provenance) -> bool {
    let is_verb = |text: &str| {
        let text = split_camel_case(text);
        match provenance {
            Provenance::Linked => is_command(&text),
            Provenance::Listed => {
                Topics::of_whole(&text).has_any(&[Topic::Action, Topic::ChangesState])
            }
        }
    };
    url.query_pairs().any(|(name, value)| {
        // A colour may be "clear", and anything may be searched for.
        let is_free_text = Topics::of(&name).has_any(&[Topic::Variant, Topic::Search])
            || is_visit_parameter(&name)
            || ["q", "s"].contains(&&*name);
        is_verb(&name) || (!is_free_text && value.split(['/', '.']).any(is_verb))
    })
}

/// A link with a nonce or a token is made for one visitor to do one thing.
fn has_token(url: &Url) -> bool {
    // A site may put its session id on every link. Moodle's `sesskey` is a form's token, despite its name.
    let is_session_id = |name: &str| {
        let name = name.to_ascii_lowercase();
        is_visit_parameter(&name)
            || (name.contains("sess") && (name.ends_with("id") || name.ends_with("session")))
    };
    let is_token =
        |name: &str, value: &str| is_token_parameter(name, value) && !is_session_id(name);
    url.path().contains("/form_key/")
        || (url.query_pairs()).any(|(name, value)| is_token(&name, &value))
}

/// Whether a script would turn a click on it into another method, or ask before it goes.
fn sends_a_command(link: Node<'_>) -> bool {
    link.attributes().any(|(name, value)| {
        let name = name.trim_start_matches("data-");
        match name.rsplit(['-', ':']).next().unwrap_or_default() {
            "method" => !value.trim().eq_ignore_ascii_case("get"),
            "confirm" | "delete" | "put" | "patch" => true,
            "post" => name.starts_with("hx-") || value.starts_with('{'),
            "onclick" => value.contains("confirm("),
            "action" => is(Topic::Action, value),
            _ => false,
        }
    })
}

#[cfg(test)]
mod tests {
    use super::Provenance::{Linked, Listed};
    use super::*;

    fn url(path: &str) -> Url {
        format!("https://tea.example{path}").parse().unwrap()
    }

    fn policy(headers: &[&str]) -> LinkPolicy {
        LinkPolicy::new(&url("/"), headers.iter().copied())
    }

    #[test]
    fn an_action_is_left_alone_even_when_it_is_listed() {
        for path in [
            "/account/delete",
            "/orders/5/cancel",
            "/logout",
            "/cart/7:1",
            "/cart/add",
            "/?add-to-cart=7",
            "/posts?action=delete",
            "/welcome?token=1",
            "/course?sesskey=9f3c7ab1e5",
            "/konto/l%C3%B6schen",
        ] {
            assert!(!policy(&[]).allows_url(&url(path), Listed), "{path}");
            assert!(!policy(&[]).allows_url(&url(path), Linked), "{path}");
        }
    }

    #[test]
    fn a_page_about_an_action_is_ordinary_when_it_is_listed() {
        for path in [
            "/docs/delete-a-project",
            "/cli/remove",
            "/docs/auth/logout",
            "/deleteAccount",
        ] {
            assert!(policy(&[]).allows_crawling(&url(path), Listed), "{path}");
            assert!(!policy(&[]).allows_url(&url(path), Linked), "{path}");
        }
    }

    #[test]
    fn pages_with_like_names_are_ordinary() {
        for path in [
            "/cancellation-policy",
            "/products/clear-basket",
            "/collections/clear-glass",
            "/products/vase?color=clear",
            "/blog/why-we-will-never-delete-your-data",
            "/clearance",
            "/about?PHPSESSID=9f3c7ab1e5d2c4a8",
            "/talks?session_id=4",
            "/account",
        ] {
            assert!(policy(&[]).allows_url(&url(path), Linked), "{path}");
        }
    }

    #[test]
    fn credentials_close_the_account_area_but_not_its_sign_in() {
        let paths = [
            "/my-account/",
            "/de/admin/users",
            "/account/login",
            "/docs/account/plans",
        ];
        assert_eq!(
            paths.map(|path| policy(&["Cookie"]).allows_url(&url(path), Listed)),
            [false, false, true, true]
        );
        let named = LinkPolicy::new(&url("/admin/"), ["cookie"]);
        assert!(named.allows_url(&url("/admin/users"), Linked));
    }

    #[test]
    fn a_crawl_stays_out_of_the_checkout() {
        assert_eq!(
            ["/checkout", "/wishlist/", "/docs/checkout"]
                .map(|path| policy(&[]).allows_crawling(&url(path), Listed)),
            [false, false, true]
        );
    }

    #[test]
    fn a_post_is_repeated_only_where_it_commits_to_nothing_more() {
        for (from, to, is_repeated) in [
            ("/cart/add", "/en/cart/add", true),
            ("/checkout/cart/add", "/de/checkout/cart/add/", true),
            ("/mcp", "/api/mcp/v2", true),
            ("/cart", "/checkout", false),
            ("/checkout/cart", "/checkout/", false),
            ("/cart/add", "/account/login", false),
            ("/cart/add", "/orders", false),
            ("/checkout-sessions", "/checkout-sessions/1/complete", false),
            ("/mcp", "/things/delete", false),
            ("/en/checkout/cart/add", "/de-de/checkout/cart/add", true),
            ("/en/checkout/cart/add", "/en/checkout", false),
        ] {
            assert_eq!(
                policy(&[]).allows_repost(&url(from), &url(to)),
                is_repeated,
                "{from} to {to}"
            );
        }
    }
}
