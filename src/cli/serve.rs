//! `serve`, `api` and `mcp`.

use std::net::SocketAddr;
use std::time::Duration;

use super::apply::Apply;
use super::args::ServerFlags;
use super::config::Config;
use super::io;
use crate::error::{Error, ErrorKind, Result};
use crate::{Cassette, Server};

fn block_on(work: impl Future<Output = Result<()>>) -> Result<()> {
    tokio::runtime::Runtime::new()
        .map_err(|cause| Error::new(ErrorKind::Io, format!("cannot start a thread: {cause}")))?
        .block_on(work)
}

pub(super) fn replay(cassette: &Cassette, port: u16) -> Result<()> {
    let listener = std::net::TcpListener::bind(("127.0.0.1", port)).map_err(|cause| {
        Error::new(
            ErrorKind::Io,
            format!("cannot listen on port {port}: {cause}; choose another --port"),
        )
    })?;
    block_on(async {
        let server = wiremock::MockServer::builder()
            .listener(listener)
            .disable_request_recording()
            .start()
            .await;
        cassette.mount(&server).await;
        io::print(&format!("{}\n", server.uri()))?;
        std::future::pending().await
    })
}

fn server(config: &Config, flags: ServerFlags) -> Result<Server> {
    let spelled = || Duration::try_from(flags.ttl.parse::<jiff::SignedDuration>().ok()?).ok();
    let ttl = flags
        .ttl
        .parse()
        .ok()
        .map(Duration::from_secs)
        .or_else(spelled)
        .ok_or_else(|| Error::invalid("--ttl is not a duration; write seconds, or 30m or 6h"))?;
    Ok(Server::new(flags.dir)
        .ttl(ttl)
        .allow_private(flags.allow_private || config.allow_private))
}

pub(super) fn api(
    config: &Config,
    address: SocketAddr,
    token: Option<String>,
    flags: ServerFlags,
) -> Result<()> {
    let server = server(config, flags)?.apply(token, Server::token);
    block_on(server.serve_http(address, |bound| {
        drop(io::print(&format!("http://{bound}\n")))
    }))
}

pub(super) fn mcp(config: &Config, flags: ServerFlags) -> Result<()> {
    block_on(server(config, flags)?.serve_stdio())
}
