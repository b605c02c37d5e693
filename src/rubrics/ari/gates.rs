//! The two gates, which take a domain's checks out of the score when the site has no such part.

use crate::checks::interfaces::developer_sign;
use crate::site::{Cite, Known, Site};

pub(crate) struct Gate {
    /// What shows that the site has the part, in words and as a place. Absent when the gate applies.
    pub sign: fn(&Site) -> Known<(String, Cite)>,
    /// Whether the part is really there. A stray word or link also lifts a gate, and losing that loses nothing.
    pub has_substance: fn(&Site) -> bool,
}

pub(super) const INTERFACES: Gate = Gate {
    sign: developer_sign,
    has_substance: has_interface,
};

pub(super) const COMMERCE: Gate = Gate {
    sign: Site::shop_sign,
    has_substance: |_| true,
};

fn has_interface(site: &Site) -> bool {
    let found = &site.interfaces;
    let documents = [
        &found.openapi,
        &found.mcp_card,
        &found.a2a_card,
        &found.api_catalog,
    ];
    documents.iter().any(|document| document.is_ok()) || found.mcp.is_ok()
}
