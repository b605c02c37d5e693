//! The stage that each of readiness-v2's checks and steps counts toward. Reports list them in this order.

use super::{ReadinessEntry, advisory, scored};
use crate::checks::shopping::{
    advisory, feed, files, injection, journey, markup, protocol, reach, services, truth,
};
use crate::report::Stage::{
    Auth, Cart, Checkout, Discovery, Inventory, Payment, Price, ProductData, Refund,
};

/// What the scanner observes.
pub(crate) const CHECKS: &[ReadinessEntry] = &[
    scored(&reach::NOOP, Discovery),
    scored(&reach::AUTHENTICATION_BOT_BLOCK, Discovery),
    scored(&reach::DISCOVERY_AGENT_POLICY, Discovery),
    scored(&files::DISCOVERY_LLMS_TXT, Discovery),
    scored(&reach::DISCOVERY_PRODUCT_PAGE, Discovery),
    scored(&files::DISCOVERY_SITEMAP, Discovery),
    scored(&reach::DISCOVERY_TRANSPORT_SECURITY, Discovery),
    scored(&files::DISCOVERY_UCP_PROFILE, Discovery),
    scored(&feed::DISCOVERY_MERCHANT_FEED, Discovery),
    scored(&truth::TRUTH_TITLE, ProductData),
    scored(&markup::SCHEMA_PRODUCT, ProductData),
    scored(&truth::TRUTH_PRICE, Price),
    scored(&markup::SCHEMA_OFFER_PRICE, Price),
    scored(&truth::TRUTH_AVAILABILITY, Inventory),
    scored(&markup::SCHEMA_AVAILABILITY, Inventory),
    advisory(&injection::SECURITY_PROMPT_INJECTION, Discovery),
    advisory(&advisory::DISCOVERY_ACCESS, Discovery),
    advisory(&advisory::ACCESSIBILITY_AGENT_OVERLAP, ProductData),
    advisory(&advisory::SCHEMA_MERCHANT_LISTING, ProductData),
    advisory(&advisory::PRICING_PARITY, Price),
    advisory(&services::PROMOTIONS_AGENT_FLOWS, Price),
    advisory(&services::PAYMENTS_RAILS, Payment),
    advisory(&services::POSTPURCHASE_SELF_SERVICE, Refund),
];

/// What each shopper observes.
pub(crate) const STEPS: &[ReadinessEntry] = &[
    scored(&journey::DISCOVERY, Discovery),
    scored(&journey::PRODUCT_DATA, ProductData),
    scored(&journey::PRICE, Price),
    scored(&journey::INVENTORY, Inventory),
    scored(&journey::CART, Cart),
    scored(&journey::CHECKOUT, Checkout),
    scored(&journey::PAYMENT, Payment),
    scored(&journey::REFUND, Refund),
    scored(&journey::AUTH, Auth),
];

/// What the `protocol` persona observes.
pub(crate) const PROTOCOL_STEPS: &[ReadinessEntry] = &[
    scored(&protocol::DISCOVERY, Discovery),
    scored(&protocol::PRODUCT_DATA, ProductData),
    scored(&protocol::PRICE, Price),
    scored(&protocol::INVENTORY, Inventory),
    scored(&protocol::CART, Cart),
    scored(&protocol::CHECKOUT, Checkout),
    scored(&protocol::PAYMENT, Payment),
];
