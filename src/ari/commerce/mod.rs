//! Operability and commerce: whether an agent can search, choose and buy.

mod buying;
mod protocols;

pub(super) const GROUPS: &[&[super::Check]] = &[protocols::CHECKS, buying::CHECKS];
