//! The checks on how far a shopping agent gets. They report findings, whose severities decide the verdict.

pub(crate) mod advisory;
pub(crate) mod feed;
pub(crate) mod files;
pub(crate) mod injection;
pub(crate) mod journey;
mod listings;
pub(crate) mod markup;
mod products;
pub(crate) mod protocol;
pub(crate) mod reach;
pub(crate) mod services;
pub(crate) mod truth;

#[cfg(test)]
pub(crate) mod cases;
