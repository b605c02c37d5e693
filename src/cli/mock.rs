//! `serve`.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use clap::{Arg, Args};

use super::io;
use crate::config::Config;
use crate::error::{Error, ErrorKind, Result};
use crate::record::options::RecordOptions;
use crate::record::recorder::source_of;
use crate::{Miss, MockSite, Recorder};

#[derive(Args)]
#[command(mut_args(for_record_missing))]
pub(super) struct ServeArgs {
    /// The cassette to replay, or a site in sitetape.toml
    pub cassette: PathBuf,
    /// 0 picks a free port
    #[arg(long, default_value_t = 0)]
    port: u16,
    /// The status of a request that the cassette lacks
    #[arg(long, default_value_t = 502, value_name = "STATUS")]
    miss_status: u16,
    /// Write each miss to a new file as it happens, as a line of JSON
    #[arg(long, value_name = "FILE")]
    misses: Option<PathBuf>,
    /// Give no stand-in for a client or a form that wasn't recorded
    #[arg(long)]
    strict: bool,
    /// Fetch what the cassette lacks from the site, and save it in the cassette
    #[arg(long)]
    pub record_missing: bool,
    #[command(flatten, next_help_heading = "With --record-missing")]
    connection: Box<RecordOptions>,
}

/// Of the flags of `record`, `serve` takes those that a cassette can't remember.
fn for_record_missing(flag: Arg) -> Arg {
    match flag.get_id().as_str() {
        _ if flag.get_help_heading().is_none() => flag,
        "header" | "redact" | "allow_host" | "timeout" | "rate" | "ca_cert" | "connect_to"
        | "proxy" | "dns_server" => flag.requires("record_missing"),
        _ => flag.hide(true).conflicts_with("cassette"),
    }
}

pub(super) fn run(config: &Config, args: ServeArgs) -> Result<()> {
    if args.record_missing && args.cassette == Path::new("-") {
        return Err(Error::invalid(
            "--record-missing saves the cassette, so name its file in place of -",
        ));
    }
    let cassette = io::open(config, &args.cassette)?;
    let mut mock = MockSite::new(&cassette)
        .strict(args.strict)
        .miss_status(args.miss_status)
        .log(|line| io::tell(line));
    if let Some(path) = &args.misses {
        mock = mock.on_miss(miss_writer(path)?);
    }
    if args.record_missing {
        let recorder = match io::site(config, &args.cassette) {
            Some(site) => site.recorder_with(&args.connection)?,
            None => Recorder::new(source_of(&cassette).as_str()).with_options(*args.connection)?,
        };
        mock = mock.record_missing_with(io::cassette_path(config, &args.cassette), recorder);
    }
    drop(cassette);

    let cannot_wait = |cause: std::io::Error| {
        Error::new(ErrorKind::Io, format!("cannot wait for a signal: {cause}")).caused_by(cause)
    };
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .map_err(cannot_wait)?;
    let _entered = runtime.enter();
    // Whoever has read the URL may stop us at once, so the signals are caught first.
    let stop = stop_signal().map_err(cannot_wait)?;
    let running = mock.start(args.port)?;
    io::print(&format!("{}\n", running.url()))?;
    runtime.block_on(stop);
    running.stop()?.to_string().lines().for_each(io::tell);
    Ok(())
}

/// The file must be new, so that a slip can't overwrite a cassette, and an earlier run's misses can't count.
fn miss_writer(path: &Path) -> Result<impl Fn(&Miss) + use<>> {
    let opened = File::options().append(true).create_new(true).open(path);
    let file = opened.map_err(|cause| {
        let message = format!(
            "cannot create {}: {cause}; give --misses a new file",
            path.display()
        );
        Error::new(ErrorKind::Io, message).caused_by(cause)
    })?;
    Ok(move |miss: &Miss| {
        if let Err(cause) = (&file).write_all(io::json_line(miss).as_bytes()) {
            io::tell(format!("warning: a miss is not in the file: {cause}"));
        }
    })
}

#[cfg(unix)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(windows)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
    })
}
