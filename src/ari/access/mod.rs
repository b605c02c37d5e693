//! Reachability and access: whether agents are let in.

mod crawlers;
mod page;
mod policy;
mod upkeep;

pub(super) const GROUPS: &[&[super::Check]] = &[crawlers::CHECKS, policy::CHECKS, page::CHECKS, upkeep::CHECKS];
