//! What each check asks, and what to fix first.

mod catalog;
mod fixes;
mod generators;
mod urgency;
mod wording;

#[cfg(test)]
mod tests;

pub(crate) use catalog::{action, severity, title};
pub(crate) use fixes::{Row, fixes, readiness_fixes, rows, shut_outs, site_kind};
pub(crate) use generators::{generator_of, place_in};
pub(crate) use urgency::{Urgency, fault_of};
pub(crate) use wording::{
    SiteKind, Wording, domain_name, fitting_fix, gravity, is_about_selling, page_harm,
};
