//! The two gates, which take a domain's checks out of the score when the site has no such part.

use crate::checks::interfaces::{developer_sign, has_interface_or_docs};
use crate::site::{Cite, Known, Site};

pub(crate) struct Gate {
    /// What shows that the site has the part, in words and as a place. Absent when the gate applies.
    pub sign: fn(&Site) -> Known<(String, Cite)>,
    /// Whether the part is really there. A stray word also lifts a gate, and losing that loses nothing.
    pub has_substance: fn(&Site) -> bool,
    /// In a diff, the first of these that earns points while the gate is open stands for it, or else the last.
    pub stand_ins: &'static [&'static str],
}

pub(super) const INTERFACES: Gate = Gate {
    sign: developer_sign,
    has_substance: has_interface_or_docs,
    stand_ins: &[
        "openapi",
        "mcp-card",
        "mcp-live",
        "a2a-card",
        "api-catalog",
        "dev-portal",
    ],
};

pub(super) const COMMERCE: Gate = Gate {
    sign: Site::shop_sign,
    has_substance: |_| true,
    stand_ins: &["add-to-cart", "ucp-profile", "pdp-facts-html"],
};
