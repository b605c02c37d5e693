//! The recorder against real sockets. Every server is on loopback, and started by its test.
#![cfg(all(feature = "record", feature = "mock"))]

#[path = "../../samples/support/mod.rs"]
mod support;

mod dns;
mod dns_server;
mod faults;
mod folder;
mod https;
mod inspect;
mod options;
mod raw_server;
mod replay;
mod scope;
mod secrets;
mod tls_server;
