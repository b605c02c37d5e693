//! What differs between any two UCP carts or checkouts of an unchanged shop.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use crate::cassette::{Agent, Key, Persona};
use crate::formats::ucp_shopping::UcpCall;

/// A member and its value. The quotes may be escaped, since MCP repeats the JSON inside a text.
static PER_BASKET: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#""(id|cart_id|continue_url|expires_at|created_at|updated_at)\\?"[ ]*:[ ]*(\\?"[^"]*"|[0-9]+)"#;
    Regex::new(pattern).expect("the pattern is valid")
});

pub(super) fn is_ucp_basket(key: &Key) -> bool {
    let is_search = |step: &String| step.starts_with(UcpCall::SearchCatalog.tool());
    key.agent == Agent::Persona(Persona::Protocol) && !key.step.iter().any(is_search)
}

/// The text without the ids of the basket and its lines, its link and its times.
pub(super) fn without_ids(text: &str) -> Cow<'_, str> {
    PER_BASKET.replace_all(text, "$1")
}
