//! The engine over HTTP and MCP.

mod access;
mod app;
mod briefs;
mod folder;
mod http;
mod links;
mod mcp;
mod problem;
mod progress;
mod store;
mod workspace;

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use rmcp::ServiceExt;

use self::folder::ScanFolder;
use self::store::Store;
use crate::config::Config;
use crate::error::{Error, ErrorKind, Result};

/// Scans sites on request, and keeps each scan as a cassette. It never walks a journey.
#[derive(Clone)]
#[must_use]
pub struct Server {
    folder: PathBuf,
    ttl: Duration,
    allows_private: bool,
    token: Option<String>,
    config: Config,
}

fn stopped(cause: impl std::error::Error + Send + Sync + 'static) -> Error {
    Error::new(ErrorKind::Io, format!("the server stopped: {cause}")).caused_by(cause)
}

impl Server {
    /// Keeps scans in `folder`, and reads no cassette outside it.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self {
            folder: folder.into(),
            ttl: Duration::from_secs(6 * 3600),
            allows_private: false,
            token: None,
            config: Config::default(),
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

    /// Applies the rules, the accepted failures and the noise patterns of a `sitetape.toml` to every report and diff.
    /// The file's options for recording, such as its headers, are never used for a scan.
    pub fn config(self, config: Config) -> Self {
        Self { config, ..self }
    }

    fn into_store(self) -> Arc<Store> {
        let folder = ScanFolder::new(self.folder, self.config);
        Store::new(folder, self.ttl, self.allows_private)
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
                .caused_by(cause)
            })?;
        on_listen(listener.local_addr().map_err(stopped)?);
        let token = self.token.clone();
        axum::serve(listener, http::router(self.into_store(), token))
            .await
            .map_err(stopped)
    }

    /// Serves MCP over standard input and output, until the input ends. That client may also record the project's
    /// folders, and check the configured sites with their start commands and options.
    pub async fn serve_stdio(self) -> Result<()> {
        let session = mcp::Tools::in_project(self.into_store())
            .serve(rmcp::transport::stdio())
            .await
            .map_err(stopped)?;
        session.waiting().await.map(drop).map_err(stopped)
    }
}
