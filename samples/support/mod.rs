//! Our two sample sites, and a loopback server for them. Tests, benchmarks and the
//! `record_samples` example share this module, and each uses a part of it.
#![allow(dead_code, unused_imports)]

mod http;
pub mod pages;
mod server;
mod site;

pub use http::{Reply, Request, gzip};
pub use server::Server;
pub use site::SampleSite;
