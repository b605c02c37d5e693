//! The flags that say how to reach a site, and what to keep out of its cassette. `record` and `serve` share them.

use std::net::SocketAddr;
use std::path::PathBuf;

use clap::Args;

use crate::config::RecordKeys;

#[derive(Args, Clone)]
pub(in crate::cli) struct ConnectionFlags {
    /// A header for the target alone; its value is never stored
    #[arg(short = 'H', long, value_name = "NAME: VALUE")]
    header: Vec<String>,
    /// More text to keep out of the cassette
    #[arg(long, value_name = "TEXT")]
    redact: Vec<String>,
    /// Another host that may be fetched
    #[arg(long, value_name = "HOST")]
    allow_host: Vec<String>,
    /// Seconds for one request, body included [default: 10]
    #[arg(long, value_name = "SECS")]
    timeout: Option<f64>,
    /// Requests a second
    #[arg(long, value_name = "N")]
    rate: Option<f64>,
    /// Also trust the authorities in this PEM file
    #[arg(long, value_name = "FILE")]
    ca_cert: Vec<PathBuf>,
    /// Connect elsewhere for one host and port, as in curl
    #[arg(long, value_name = "HOST:PORT:ADDR:PORT")]
    connect_to: Vec<String>,
    /// Send every request through this HTTP proxy
    #[arg(long, value_name = "URL")]
    proxy: Option<String>,
    /// The resolver to ask
    #[arg(long, value_name = "ADDR:PORT")]
    dns_server: Option<SocketAddr>,
}

impl From<ConnectionFlags> for RecordKeys {
    fn from(flags: ConnectionFlags) -> Self {
        Self {
            header: flags.header,
            redact: flags.redact,
            allow_host: flags.allow_host,
            timeout: flags.timeout,
            rate: flags.rate,
            ca_cert: flags.ca_cert,
            connect_to: flags.connect_to,
            proxy: flags.proxy,
            dns_server: flags.dns_server,
            ..Self::default()
        }
    }
}
