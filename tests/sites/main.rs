//! Recording whole sites over loopback: real third-party servers, and small shops in each platform's manner.
#![cfg(all(feature = "record", feature = "mock"))]

#[path = "../../samples/support/mod.rs"]
mod support;

mod deploys;
mod ladder;
mod platforms;
mod reading;
mod real;
mod shops;
