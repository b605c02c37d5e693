//! Reachability and access: whether agents are let in.

pub(crate) mod crawlers;
pub(crate) mod page;
pub(crate) mod policy;
pub(crate) mod upkeep;

#[cfg(test)]
pub(crate) mod cases;
