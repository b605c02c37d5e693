//! Whether a site passes. Every command, server and library decides here.
//!
//! A [`Policy`] holds a site's rules, noise and acceptances, and [`Policy::decide`] turns a diff into passed, failed
//! or undecided. [`Expectations`] add what a recording must be by itself, and a [`Baseline`] is the file that it is
//! compared with.

mod accepted;
mod alerts;
mod assessment;
mod baseline;
mod checks;
mod decide;
mod expectations;
mod faults;
mod floors;
mod health;
mod history;
mod options;
mod policy;
mod rules;

pub(crate) use self::accepted::{Accepted, split as split_acceptance};
pub use self::alerts::{Alert, Alerts};
pub use self::assessment::{Assessment, Expectation};
pub(crate) use self::baseline::{Baseline, Gate};
pub use self::expectations::Expectations;
pub(crate) use self::health::Unhealthy;
pub(crate) use self::options::AssertOptions;
pub(crate) use self::policy::{FailOn, Policy};
