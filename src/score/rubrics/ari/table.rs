//! ARI-100's domains, and the weight and tier of each check. Reports list them in this order.

use super::gates::{COMMERCE, INTERFACES};
use super::{AriEntry, Domain, entry};
use crate::checks::Target::{Home, Subject};
use crate::checks::{access, commerce, data, discovery, interfaces, render, structure, trust};
use crate::report::Tier::{Bonus, Essential, Optional, Recommended};

pub(crate) const DOMAINS: [Domain; 8] = [
    Domain {
        id: "access",
        name: "Reachability & Access",
        weight: 20,
        gate: None,
        entries: ACCESS_CHECKS,
    },
    Domain {
        id: "render",
        name: "Render & Delivery",
        weight: 10,
        gate: None,
        entries: RENDER_CHECKS,
    },
    Domain {
        id: "structure",
        name: "Structure & Semantics",
        weight: 12,
        gate: None,
        entries: STRUCTURE_CHECKS,
    },
    Domain {
        id: "data",
        name: "Structured Data",
        weight: 12,
        gate: None,
        entries: DATA_CHECKS,
    },
    Domain {
        id: "discovery",
        name: "Discovery Files",
        weight: 14,
        gate: None,
        entries: DISCOVERY_CHECKS,
    },
    Domain {
        id: "interfaces",
        name: "Agent Interfaces",
        weight: 14,
        gate: Some(&INTERFACES),
        entries: INTERFACES_CHECKS,
    },
    Domain {
        id: "commerce",
        name: "Operability & Commerce",
        weight: 10,
        gate: Some(&COMMERCE),
        entries: COMMERCE_CHECKS,
    },
    Domain {
        id: "trust",
        name: "Trust & Authority",
        weight: 8,
        gate: None,
        entries: TRUST_CHECKS,
    },
];

const ACCESS_CHECKS: &[AriEntry] = &[
    entry(&access::crawlers::ROBOTS_VALID, 3, Essential),
    entry(&access::crawlers::AI_SEARCH_BOTS, 5, Essential),
    entry(&access::crawlers::AI_USER_AGENTS, 4, Essential),
    entry(&access::crawlers::SEARCH_ENGINES, 5, Essential),
    entry(&access::crawlers::NO_EDGE_BLOCK, 5, Essential),
    entry(&access::crawlers::NO_BLANKET_DISALLOW, 3, Essential),
    entry(&access::policy::BOT_POLICY_DELIBERATE, 2, Recommended),
    entry(&access::policy::TRAINING_POLICY, 1, Recommended),
    entry(&access::page::NO_CAPTCHA, 3, Essential),
    entry(&access::page::NO_GATE, 3, Essential),
    entry(&access::page::INDEXABLE, 5, Essential).on(Home),
    entry(&access::page::SNIPPETS_ALLOWED, 2, Essential).on(Home),
    entry(&access::upkeep::ROBOTS_COHERENT, 2, Recommended),
    entry(&access::upkeep::CRAWL_BUDGET, 1, Recommended),
    entry(&access::upkeep::WEB_BOT_AUTH, 1, Optional),
];

const RENDER_CHECKS: &[AriEntry] = &[
    entry(&render::SSR_HOME, 5, Essential).on(Home),
    entry(&render::SSR_INNER, 4, Essential),
    entry(&render::STATUS_200, 4, Essential),
    entry(&render::REAL_404, 3, Essential),
    entry(&render::CONTENT_TYPE, 2, Essential),
    entry(&render::TTFB, 3, Recommended),
    entry(&render::PAGE_WEIGHT, 2, Recommended),
    entry(&render::COMPRESSION, 1, Recommended),
    entry(&render::TEXT_RATIO, 2, Recommended).on(Home),
    entry(&render::NO_JS_ONLY, 3, Essential).on(Home),
    entry(&render::STREAMING_STABLE, 1, Recommended).on(Home),
];

const STRUCTURE_CHECKS: &[AriEntry] = &[
    entry(&structure::head::TITLE, 3, Essential).on(Home),
    entry(&structure::head::META_DESCRIPTION, 3, Essential).on(Home),
    entry(&structure::body::ONE_H1, 3, Essential).on(Home),
    entry(&structure::body::HEADING_ORDER, 2, Recommended).on(Home),
    entry(&structure::head::CANONICAL, 3, Essential).on(Home),
    entry(&structure::head::LANG, 2, Essential).on(Home),
    entry(&structure::head::OG_TAGS, 2, Recommended).on(Home),
    entry(&structure::head::TWITTER_CARD, 1, Recommended).on(Home),
    entry(&structure::head::VIEWPORT, 1, Optional).on(Home),
    entry(&structure::body::LANDMARKS, 2, Recommended).on(Home),
    entry(&structure::body::A11Y_NAMES, 3, Essential).on(Home),
    entry(&structure::body::LINK_TEXT, 1, Recommended).on(Home),
    entry(&structure::head::HREF_LANG, 1, Optional).on(Home),
    entry(&structure::body::IMG_ALT, 2, Recommended).on(Home),
];

const DATA_CHECKS: &[AriEntry] = &[
    entry(&data::page::JSONLD, 4, Essential).on(Subject),
    entry(&data::page::JSONLD_TYPE, 3, Recommended).on(Subject),
    entry(&data::page::ORG_ENTITY, 3, Recommended),
    entry(&data::page::DATES, 2, Recommended).on(Subject),
    entry(&data::page::BREADCRUMB, 1, Recommended).on(Subject),
    entry(&data::product::PRODUCT_FACTS, 4, Recommended),
    entry(&data::product::PRODUCT_VARIANTS, 2, Recommended),
    entry(&data::product::OFFER_TERMS, 2, Recommended),
    entry(&data::page::FAQ_HOWTO, 1, Optional).on(Subject),
    entry(&data::product::JSONLD_TRUTHFUL, 2, Recommended),
    entry(&data::page::REVIEWS, 1, Optional).on(Subject),
    entry(&data::page::JSONLD_VALID, 4, Essential).on(Subject),
];

const DISCOVERY_CHECKS: &[AriEntry] = &[
    entry(&discovery::sitemaps::SITEMAP, 4, Essential),
    entry(&discovery::sitemaps::SITEMAP_LASTMOD, 2, Recommended),
    entry(&discovery::sitemaps::SITEMAP_SEGMENTED, 1, Recommended),
    entry(&discovery::sitemaps::SITEMAP_MD, 1, Optional),
    entry(&discovery::llms::LLMS_TXT, 3, Essential),
    entry(&discovery::llms::LLMS_CONFORM, 2, Recommended),
    entry(&discovery::llms::LLMS_FULL, 1, Optional),
    entry(&discovery::markdown::MD_MIRROR, 2, Recommended),
    entry(&discovery::markdown::MD_NEGOTIATION, 3, Recommended),
    entry(&discovery::markdown::MD_ALTERNATE, 1, Recommended).on(Home),
    entry(&discovery::markdown::LINK_HEADERS, 2, Recommended),
    entry(&discovery::markdown::DNS_AID, 1, Bonus),
    entry(&discovery::guides::AGENTS_MD, 2, Recommended),
    entry(&discovery::guides::AGENTS_MD_DEPTH, 1, Recommended),
    entry(&discovery::guides::CONTENT_SIGNAL, 2, Recommended),
    entry(&discovery::guides::LLMS_INDEXES_AGENTS, 1, Recommended),
    entry(&discovery::guides::DESCRIBEDBY, 1, Optional).on(Home),
    entry(&discovery::guides::DISCOVERY_FILE_404, 1, Optional),
];

const INTERFACES_CHECKS: &[AriEntry] = &[
    entry(&interfaces::description::OPENAPI, 4, Essential),
    entry(&interfaces::description::API_CATALOG, 2, Recommended),
    entry(
        &interfaces::description::OAUTH_PROTECTED_RESOURCE,
        2,
        Recommended,
    ),
    entry(&interfaces::description::OAUTH_AS, 2, Recommended),
    entry(&interfaces::description::SCOPES, 2, Recommended),
    entry(&interfaces::description::AUTH_MD, 2, Recommended),
    entry(&interfaces::mcp::MCP_CARD, 3, Essential),
    entry(&interfaces::mcp::MCP_CARD_FIELDS, 2, Recommended),
    entry(&interfaces::mcp::MCP_LIVE, 3, Essential),
    entry(&interfaces::agents::A2A_CARD, 2, Recommended),
    entry(&interfaces::agents::AGENT_SKILLS, 1, Bonus),
    entry(&interfaces::agents::WEBMCP, 1, Bonus).on(Home),
    entry(&interfaces::agents::ARD, 1, Bonus),
    entry(&interfaces::conventions::AGENTS_JSON, 1, Optional),
    entry(&interfaces::conventions::AGENT_PERMISSIONS, 1, Optional),
    entry(&interfaces::conventions::PAP, 1, Optional),
    entry(&interfaces::conventions::NLWEB_ASK, 1, Optional),
    entry(&interfaces::conventions::A2UI, 1, Optional),
    entry(&interfaces::api::JSON_ERRORS, 2, Recommended),
    entry(&interfaces::api::RATE_LIMIT_HEADERS, 1, Recommended),
    entry(&interfaces::api::FC_FRIENDLY, 2, Recommended),
    entry(&interfaces::guidance::DEV_PORTAL, 2, Recommended),
    entry(&interfaces::api::PUBLIC_API, 3, Recommended),
    entry(&interfaces::guidance::AGENT_INSTRUCTION, 2, Recommended),
    entry(&interfaces::api::IDEMPOTENCY, 1, Optional),
    entry(&interfaces::guidance::AGENT_DISCOVERY_PATH, 1, Optional),
    entry(&interfaces::api::PAYMENT_NEGOTIATION, 1, Optional),
];

const COMMERCE_CHECKS: &[AriEntry] = &[
    entry(&commerce::protocols::UCP_PROFILE, 3, Recommended),
    entry(&commerce::protocols::AGENT_ENDPOINT, 3, Recommended),
    entry(&commerce::protocols::CHECKOUT_PERMALINK, 2, Recommended),
    entry(&commerce::protocols::X402, 1, Bonus),
    entry(&commerce::protocols::AP2, 1, Bonus),
    entry(&commerce::protocols::ACP_PROFILE, 1, Bonus),
    entry(&commerce::buying::ADD_TO_CART, 3, Essential),
    entry(&commerce::buying::VARIANT_CONTROLS, 3, Essential).on(Subject),
    entry(&commerce::buying::SITE_SEARCH, 3, Essential).ungated(),
    entry(&commerce::buying::PDP_FACTS_HTML, 4, Essential).on(Subject),
    entry(&commerce::buying::GUEST_CHECKOUT, 2, Recommended),
    entry(&commerce::buying::CHECKOUT_DOCS, 2, Recommended),
    entry(&commerce::buying::POLICY_LINKS, 2, Recommended).on(Home),
];

const TRUST_CHECKS: &[AriEntry] = &[
    entry(&trust::authority::AUTHOR, 3, Recommended).on(Home),
    entry(&trust::authority::VISIBLE_DATE, 2, Recommended).on(Home),
    entry(&trust::authority::SOURCES, 2, Recommended).on(Home),
    entry(&trust::authority::ABOUT_CONTACT, 2, Recommended),
    entry(&trust::authority::ORG_COMPLETENESS, 2, Recommended),
    entry(&trust::authority::ENTITY_CONSISTENCY, 2, Recommended).on(Home),
    entry(&trust::connection::HTTPS, 2, Essential),
    entry(&trust::connection::MIXED_CONTENT, 1, Recommended),
    entry(&trust::connection::SECURITY_HEADERS, 1, Optional),
    entry(&trust::connection::NO_BROKEN_LINKS, 1, Recommended),
];

/// The checks that add a bonus point when they pass, gated or not.
pub(crate) const SIGNALS: [&str; 9] = [
    "webmcp",
    "a2a-card",
    "ard",
    "x402",
    "dns-aid",
    "agent-skills",
    "md-negotiation",
    "llms-full",
    "ucp-profile",
];

/// The check on a file, and the checks that fail with it when the file is missing.
pub(super) const FOLLOWERS: [(&str, &[&str]); 7] = [
    (
        "robots-valid",
        &["bot-policy-deliberate", "training-policy", "content-signal"],
    ),
    (
        "sitemap",
        &["sitemap-lastmod", "sitemap-segmented", "discovery-file-404"],
    ),
    (
        "llms-txt",
        &["llms-conform", "llms-indexes-agents", "discovery-file-404"],
    ),
    ("agents-md", &["agents-md-depth"]),
    ("jsonld", &["jsonld-type", "jsonld-valid"]),
    ("openapi", &["fc-friendly", "idempotency"]),
    ("mcp-card", &["mcp-card-fields"]),
];
