//! `api` and `mcp`.

use std::net::{IpAddr, SocketAddr};
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;

use super::io;
use crate::Server;
use crate::config::Config;
use crate::error::{Error, ErrorKind, Result};

#[derive(Args)]
pub(super) struct ApiArgs {
    /// 0 picks a free port
    #[arg(long, default_value_t = 8100)]
    port: u16,
    /// The address to listen on; beyond loopback it needs a token
    #[arg(long, default_value = "127.0.0.1")]
    listen: IpAddr,
    /// The token that clients must send
    #[arg(long, env = "SITETAPE_TOKEN", hide_env_values = true)]
    token: Option<String>,
    #[command(flatten)]
    flags: ServerFlags,
}

#[derive(Args)]
pub(super) struct ServerFlags {
    /// Where scans are kept; no cassette outside it is read
    #[arg(long, default_value = "cassettes", value_name = "FOLDER")]
    dir: PathBuf,
    /// How long a scan is reused: seconds, or a duration such as 30m
    #[arg(long, default_value = "6h")]
    ttl: String,
    /// Also scan loopback and private addresses
    #[arg(long)]
    allow_private: bool,
}

fn block_on(work: impl Future<Output = Result<()>>) -> Result<()> {
    tokio::runtime::Runtime::new()
        .map_err(|cause| {
            Error::new(ErrorKind::Io, format!("cannot start a thread: {cause}")).caused_by(cause)
        })?
        .block_on(work)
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
        .config(config.clone())
        .allow_private(flags.allow_private || config.allow_private))
}

pub(super) fn api(config: &Config, args: ApiArgs) -> Result<()> {
    let address = SocketAddr::from((args.listen, args.port));
    let server = server(config, args.flags)?.token(args.token.unwrap_or_default());
    block_on(server.serve_http(address, |bound| {
        drop(io::print(&format!("http://{bound}\n")))
    }))
}

pub(super) fn mcp(config: &Config, flags: ServerFlags) -> Result<()> {
    block_on(server(config, flags)?.serve_stdio())
}
