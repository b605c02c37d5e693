//! What each check asks, and what to fix first.

mod catalog;
mod fixes;

#[cfg(test)]
mod tests;

pub(crate) use catalog::{action, title};
pub(crate) use fixes::{Row, fixes, readiness_fixes, rows, shut_outs};
