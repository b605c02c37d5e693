//! The recorder against real sockets. Every server is on loopback, and started by its test.
#![cfg(all(feature = "record", feature = "mock"))]

#[path = "../../samples/support/mod.rs"]
mod support;

#[cfg(target_os = "linux")]
mod capped;
mod dns;
mod dns_server;
mod documents;
mod elsewhere;
mod faults;
mod folder;
mod har_file;
#[cfg(feature = "cli")]
mod harm;
mod https;
mod import;
mod inspect;
#[cfg(feature = "cli")]
mod leaks;
mod mock;
mod options;
mod planted;
mod raw_server;
mod replay;
#[cfg(all(feature = "cli", unix))]
mod saving;
mod scope;
mod secrets;
mod tls_quirks;
mod tls_server;
mod ucp;
