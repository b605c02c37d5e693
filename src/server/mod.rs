//! The engine over HTTP and MCP.

mod access;
mod app;
mod briefs;
mod folder;
mod http;
mod links;
mod mcp;
mod problem;
mod store;

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use rmcp::ServiceExt;

use self::store::Store;
use crate::error::{Error, ErrorKind, Result};

/// Scans sites on request, and keeps each scan as a cassette. It never walks a journey.
#[derive(Clone)]
#[must_use]
pub struct Server {
    folder: PathBuf,
    ttl: Duration,
    allows_private: bool,
    token: Option<String>,
}

fn stopped(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Io, format!("the server stopped: {cause}"))
}

impl Server {
    /// Keeps scans in `folder`, and reads no cassette outside it.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self {
            folder: folder.into(),
            ttl: Duration::from_secs(6 * 3600),
            allows_private: false,
            token: None,
        }
    }

    /// How long a scan is reused. The default is 6 hours.
    pub fn ttl(self, ttl: Duration) -> Self {
        Self { ttl, ..self }
    }

    /// Also scans loopback and private addresses.
    pub fn allow_private(self, allows_private: bool) -> Self {
        Self {
            allows_private,
            ..self
        }
    }

    /// Demands this token over HTTP. Listening beyond loopback needs one.
    pub fn token(self, token: impl Into<String>) -> Self {
        Self {
            token: Some(token.into()).filter(|token| !token.is_empty()),
            ..self
        }
    }

    /// Serves HTTP, with MCP at `/mcp`, until the future is dropped. `on_listen` gets the bound address.
    pub async fn serve_http(
        self,
        address: SocketAddr,
        on_listen: impl FnOnce(SocketAddr),
    ) -> Result<()> {
        if !address.ip().is_loopback() && self.token.is_none() {
            return Err(Error::invalid(format!(
                "listening on {} needs a token; set SITETAPE_TOKEN",
                address.ip()
            )));
        }
        let listener = tokio::net::TcpListener::bind(address)
            .await
            .map_err(|cause| {
                Error::new(
                    ErrorKind::Io,
                    format!("cannot listen on {address}: {cause}; choose another --port"),
                )
            })?;
        on_listen(listener.local_addr().map_err(stopped)?);
        axum::serve(
            listener,
            http::router(
                Store::new(self.folder, self.ttl, self.allows_private),
                self.token,
            ),
        )
        .await
        .map_err(stopped)
    }

    /// Serves MCP over standard input and output, until the input ends.
    pub async fn serve_stdio(self) -> Result<()> {
        let session = mcp::Tools::new(Store::new(self.folder, self.ttl, self.allows_private))
            .serve(rmcp::transport::stdio())
            .await
            .map_err(stopped)?;
        session.waiting().await.map(drop).map_err(stopped)
    }
}
