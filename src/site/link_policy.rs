//! Links that are never followed, since a GET of them could change the site's state.

use percent_encoding::percent_decode_str;
use url::Url;

use super::urls::{changes_state, is_cart_action, is_product_url};
use crate::cassette::secrets::is_token_parameter;
use crate::cassette::{Environment, Options};
use crate::formats::html::Node;
use crate::site::extract::page::{Link, Page};
use crate::site::extract::words::{Topic, Topics};

/// A longer slug or name is a headline, which only happens to use a verb.
const MAX_COMMAND_WORDS: usize = 5;
const MAX_COMMAND_CHARS: usize = 48;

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
    /// A cassette of format 1 was made under a shorter rule, and holds the pages which that rule chose.
    is_short_rule: bool,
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
            is_short_rule: false,
        }
    }

    /// The policy that a cassette is recorded and replayed under.
    pub fn of_recording(options: &Options) -> Self {
        Self {
            is_folder: options.environment == Environment::Folder,
            is_short_rule: options.retries.is_none(),
            ..Self::new(
                &options.url,
                options.header_names.iter().map(String::as_str),
            )
        }
    }

    pub fn allows_url(&self, url: &Url, provenance: Provenance) -> bool {
        if self.is_short_rule {
            return !changes_state(url);
        }
        !(self.is_action(url, provenance) || has_token(url) || self.is_private(url))
    }

    /// The same for a link, whose name and attributes count too.
    pub fn allows_link(&self, link: &Link, page: &Page, provenance: Provenance) -> bool {
        let is_listed = provenance == Provenance::Listed;
        let is_for_a_list = link
            .topics(page)
            .has_any(&[Topic::AddToCart, Topic::Notify]);
        if (!is_listed && (is_for_a_list || link.topics(page).has(Topic::ChangesState)))
            || !self.allows_url(&link.url, provenance)
        {
            return false;
        }
        let node = link.node(page);
        self.is_short_rule
            || !(sends_a_command(node)
                || (self.has_credentials && node.lists("rel", "nofollow"))
                || (!is_listed && is_named_as_command(link.name(page), &link.url)))
    }

    /// Whether a crawl may follow a link.
    pub fn allows_crawling_link(&self, link: &Link, page: &Page) -> bool {
        self.is_folder
            || (self.allows_crawling(&link.url, Provenance::Linked)
                && self.allows_link(link, page, Provenance::Linked))
    }

    /// Whether a crawl may ask for it. It also leaves checkouts and wish lists alone, listed or not.
    pub fn allows_crawling(&self, url: &Url, provenance: Provenance) -> bool {
        if self.is_folder {
            return true;
        }
        let segments = self.segments(url);
        let is_till = |segment: &String| {
            Topics::of_whole(segment).has_any(&[Topic::Checkout, Topic::AddToCart, Topic::Notify])
                || segment == "checkouts"
        };
        self.allows_url(url, provenance)
            && !segments
                .iter()
                .take_while(|segment| !is_reading_folder(segment))
                .any(is_till)
    }

    /// Whether a file that a page loads may be asked for. In a folder of static files its name doesn't count:
    /// `/js/add-to-cart.js` does nothing, where Shopify's `/cart/clear.js` does.
    pub fn allows_asset(&self, url: &Url) -> bool {
        let mut judged = url.clone();
        if let Some(folder) = static_folder(url) {
            judged.set_path(folder);
        }
        self.allows_url(&judged, Provenance::Linked)
    }

    /// The last guard on any request, whoever chose its URL.
    pub fn allows_request(&self, url: &Url) -> bool {
        if self.is_short_rule {
            return !changes_state(url);
        }
        self.is_folder || !self.is_action(url, Provenance::Listed)
    }

    /// Whether a redirect may be followed. `errand` says what the chain is for.
    pub fn allows_redirect(&self, from: &Url, to: &Url, errand: Errand) -> bool {
        if self.is_folder {
            return true;
        }
        if self.is_short_rule {
            return errand == Errand::Form || !changes_state(to);
        }
        let (old, new) = (self.segments(from), self.segments(to));
        let is_reading = |path: &[String]| path.iter().any(|segment| is_reading_folder(segment));
        // A page that was fit to ask for stays so under a new folder, and anywhere within the docs.
        let has_moved = old.last() == new.last() || (is_reading(&old) && is_reading(&new));
        let provenance = if has_moved {
            Provenance::Listed
        } else {
            Provenance::Linked
        };
        let is_action = self.is_action(to, provenance);
        let is_on_the_way = || Topics::of(&new.join(" ")).has_any(&[Topic::Cart, Topic::Checkout]);
        match errand {
            Errand::Page => !(is_action || (has_token(to) && !has_moved) || self.is_private(to)),
            Errand::Document => !(is_action || self.is_private(to)),
            Errand::Asset => self.allows_asset(to),
            Errand::Named => !is_action,
            // It is followed only where `allows_repost` holds.
            Errand::ApiCall => true,
            Errand::Shopping => !is_action || (is_on_the_way() && !changes_state(to)),
            Errand::Form => !is_action || is_on_the_way() || !has_verb(&new),
        }
    }

    /// Whether a POST that a 307 or 308 sends on may be repeated there. The caller keeps it within the site.
    pub fn allows_repost(&self, from: &Url, to: &Url, errand: Errand) -> bool {
        let (old, new) = (self.segments(from), self.segments(to));
        if self.is_short_rule {
            return errand != Errand::Form || old == new;
        }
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
        let segments = below.unwrap_or(url.path()).split('/');
        segments
            .filter(|segment| !segment.is_empty())
            .map(|segment| {
                let segment = percent_decode_str(segment).decode_utf8_lossy();
                let is_extension = |end: &str| {
                    [
                        "html", "htm", "php", "asp", "aspx", "jsp", "do", "cgi", "md", "json",
                    ]
                    .contains(&end)
                };
                let stem = segment
                    .rsplit_once('.')
                    .filter(|(_, end)| is_extension(end));
                split_camel_case(stem.map_or(&segment, |(stem, _)| stem))
            })
            .collect()
    }

    fn is_action(&self, url: &Url, provenance: Provenance) -> bool {
        if is_cart_action(url) || has_command_in_query(url, provenance) {
            return true;
        }
        let segments = self.segments(url);
        match provenance {
            Provenance::Linked => {
                // A product may be a "clear vase", so in a catalogue only a bare verb counts.
                let is_in_catalogue = is_product_url(url)
                    || segments
                        .iter()
                        .rev()
                        .skip(1)
                        .any(|folder| is(Topic::Shop, folder));
                changes_state(url)
                    || segments.iter().any(|segment| {
                        is(Topic::Action, segment) || (!is_in_catalogue && is_command(segment))
                    })
            }
            // A listed `/cli/delete` is a manual's page, where `/orders/5/cancel` is the deed itself.
            Provenance::Listed => {
                let topics = (segments.iter().map(|segment| Topics::of_whole(segment)))
                    .fold(Topics::default(), Topics::with);
                let is_number =
                    |segment: &String| segment.bytes().all(|byte| byte.is_ascii_digit());
                let is_of_one_record =
                    topics.has(Topic::PrivateArea) || segments.iter().any(is_number);
                let is_deed = topics.has(Topic::ChangesState)
                    || (topics.has(Topic::Action) && is_of_one_record);
                let is_cart_verb = Topic::Cart.is_in(&segments.join(" ")) && changes_state(url);
                (is_deed || is_cart_verb)
                    && !segments.iter().any(|segment| is_reading_folder(segment))
            }
        }
    }

    /// Whether it is in an account or admin area that the user's credentials open. Its sign-in page is not.
    fn is_private(&self, url: &Url) -> bool {
        if !self.has_credentials {
            return false;
        }
        let segments = self.segments(url);
        let is_door = segments
            .last()
            .is_some_and(|last| is(Topic::SignIn, last) && !is(Topic::PrivateArea, last));
        let routes = url
            .query_pairs()
            .filter(|(name, _)| ["route", "controller", "page", "action"].contains(&&**name))
            .filter_map(|(_, route)| route.split('/').next().map(str::to_owned));
        !is_door
            && segments
                .into_iter()
                .take_while(|segment| !is_reading_folder(segment))
                .chain(routes)
                .any(|segment| is(Topic::PrivateArea, &segment))
    }
}

/// What a chain of redirects is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Errand {
    Page,
    /// A file or an endpoint, whose redirect may carry a token: a signed URL.
    Document,
    /// A style sheet, script, font or image.
    Asset,
    /// A URL that the user named.
    Named,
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

/// Whether a folder holds things to read, such as a manual or a blog.
fn is_reading_folder(segment: &str) -> bool {
    const FOLDERS: &str = "docs doc documentation help hilfe aide ayuda support guide guides manual reference \
        kb faq blog news articles learn tutorials wiki";
    FOLDERS
        .split(' ')
        .any(|folder| folder.eq_ignore_ascii_case(segment))
}

/// The folder of a file whose extension and place both say that it is served as it is.
fn static_folder(url: &Url) -> Option<&str> {
    const EXTENSIONS: &str = "css js mjs png jpg jpeg gif svg webp avif ico woff woff2 ttf otf";
    const FOLDERS: &str = "assets static js css scripts styles img images icons fonts media dist build themes \
        vendor cdn _next _nuxt _astro wp-content wp-includes";
    let is_among =
        |words: &str, text: &str| words.split(' ').any(|word| word.eq_ignore_ascii_case(text));
    let (folder, name) = url.path().rsplit_once('/')?;
    let is_static = is_among(EXTENSIONS, name.rsplit_once('.')?.1)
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
    let is_about_something_else = || {
        let policies = [
            Topic::Returns,
            Topic::Shipping,
            Topic::Terms,
            Topic::Privacy,
        ];
        is_product_url(url) || Topics::of(url.path()).has_any(&policies)
    };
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
            || name.starts_with("utm_")
            || ["q", "s"].contains(&&*name);
        is_verb(&name) || (!is_free_text && value.split(['/', '.']).any(is_verb))
    })
}

/// A link with a nonce or a token is made for one visitor to do one thing.
fn has_token(url: &Url) -> bool {
    url.path().contains("/form_key/")
        || (url.query_pairs()).any(|(name, value)| is_token_parameter(&name, &value))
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
    fn a_deed_is_left_alone_even_when_it_is_listed() {
        for path in [
            "/account/delete",
            "/orders/5/cancel",
            "/logout",
            "/cart/7:1",
            "/cart/add",
            "/?add-to-cart=7",
            "/posts?action=delete",
            "/welcome?token=1",
            "/konto/l%C3%B6schen",
        ] {
            assert!(!policy(&[]).allows_url(&url(path), Listed), "{path}");
            assert!(!policy(&[]).allows_url(&url(path), Linked), "{path}");
        }
    }

    #[test]
    fn a_page_about_a_deed_is_ordinary_when_it_is_listed() {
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
            "/account",
        ] {
            assert!(policy(&[]).allows_url(&url(path), Linked), "{path}");
        }
    }

    #[test]
    fn credentials_close_the_account_area_but_not_its_door() {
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
                policy(&[]).allows_repost(&url(from), &url(to), Errand::Form),
                is_repeated,
                "{from} to {to}"
            );
        }
    }
}
