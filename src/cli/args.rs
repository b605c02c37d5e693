//! The commands and their flags.

use std::net::{IpAddr, SocketAddr};
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use serde::Deserialize;

use crate::{JourneyVerdict, Persona};

/// Record what a website tells AI agents, score it offline, and see which bytes moved the score.
#[derive(Parser)]
#[command(
    name = "sitetape",
    version,
    after_help = "Exit status: 0 done, 1 an expectation didn't hold, 2 it couldn't be done."
)]
pub(super) struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// The file of named sites and defaults [default: sitetape.toml, if there is one]
    #[arg(long, global = true, value_name = "FILE")]
    pub config: Option<PathBuf>,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Probe a site, write a cassette, and print its scores
    #[command(
        after_help = "Example: sitetape record http://127.0.0.1:8001 --as https://tea.example --journey -o shop.cassette"
    )]
    Record {
        /// A URL, a bare host, a built folder, or a site in sitetape.toml
        target: String,
        /// The cassette to write [default: cassettes/HOST.cassette]
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
        #[command(flatten)]
        flags: Box<RecordFlags>,
        #[command(flatten)]
        show: Show,
    },
    /// Score cassettes offline, on both rubrics
    #[command(
        after_help = "Example: sitetape score cassettes/shop.cassette --format html > report.html"
    )]
    Score {
        /// Cassettes, folders of them, sites in sitetape.toml, or - for standard input
        #[arg(required = true)]
        cassettes: Vec<PathBuf>,
        /// Replay through a wiremock server, which gives the same report
        #[arg(long)]
        via: Option<Via>,
        #[command(flatten)]
        show: Show,
    },
    /// Say which checks moved, by how many points, and because of which bytes
    #[command(
        after_help = "Example: git show HEAD:cassettes/shop.cassette | sitetape diff - cassettes/shop.cassette"
    )]
    Diff {
        /// The earlier cassette, or - for standard input
        old: PathBuf,
        /// The later cassette
        new: PathBuf,
        #[command(flatten)]
        verdict: DiffFlags,
    },
    /// Diff a cassette against itself with local edits: a fix, proved before it is deployed
    #[command(
        after_help = "Example: sitetape try shop.cassette --put /robots.txt=public/robots.txt --header 'X-Robots-Tag:'"
    )]
    Try {
        /// The cassette to edit
        cassette: PathBuf,
        /// Serve a local file at a path
        #[arg(long, value_name = "PATH=FILE")]
        put: Vec<String>,
        /// Answer a path with 404
        #[arg(long, value_name = "PATH")]
        drop: Vec<String>,
        /// Set a header on every response, or with no value remove it
        #[arg(long, value_name = "NAME: VALUE")]
        header: Vec<String>,
        /// Save the edited cassette
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
        #[command(flatten)]
        verdict: DiffFlags,
    },
    /// Show both scores over time, with the checks behind each step
    #[command(after_help = "Example: sitetape history releases/")]
    History {
        /// Cassettes, or folders of them
        #[arg(required = true)]
        cassettes: Vec<PathBuf>,
        #[command(flatten)]
        show: Show,
    },
    /// Fail unless the expectations hold
    #[command(
        after_help = "Example: sitetape assert shop.cassette --min-ari 85 --expect llms-txt=pass --baseline main.cassette"
    )]
    Assert {
        /// A cassette, or a site in sitetape.toml [default: every site there]
        cassette: Option<PathBuf>,
        #[command(flatten)]
        flags: AssertFlags,
        /// Make this cassette the baseline, unless only noise changed
        #[arg(long)]
        update: bool,
        #[command(flatten)]
        show: Show,
    },
    /// Replay a cassette over HTTP on loopback; the first line printed is its URL
    #[command(after_help = "Example: sitetape serve shop.cassette --port 8080")]
    Serve {
        /// The cassette to replay
        cassette: PathBuf,
        /// 0 picks a free port
        #[arg(long, default_value_t = 0)]
        port: u16,
    },
    /// List a cassette's exchanges, or show those of one URL
    #[command(after_help = "Example: sitetape inspect shop.cassette /robots.txt")]
    Inspect {
        /// The cassette to read
        cassette: PathBuf,
        /// A URL or a path
        url: Option<String>,
    },
    /// Check every hash
    #[command(after_help = "Example: sitetape verify cassettes/")]
    Verify {
        /// Cassettes, or folders of them
        #[arg(required = true)]
        cassettes: Vec<PathBuf>,
    },
    /// Give a check's rule, reason and fix, or list the checks
    #[command(after_help = "Example: sitetape explain llms-txt")]
    Explain {
        /// A check's id
        check: Option<String>,
        /// text, json or markdown
        #[arg(long, default_value = "text", hide_possible_values = true)]
        format: Format,
    },
    /// Store a model's verdict on a persona's journey
    #[command(
        after_help = "Example: sitetape verdict shop.cassette --persona assistant partial --reason 'wrong size'"
    )]
    Verdict {
        /// The cassette to change
        cassette: PathBuf,
        /// achieved, partial or not-achieved
        verdict: JourneyVerdict,
        /// browser or assistant
        #[arg(long)]
        persona: Persona,
        /// The model's reason
        #[arg(long)]
        reason: Option<String>,
        /// The model's name
        #[arg(long)]
        model: Option<String>,
    },
    /// Make a cassette from a HAR or WARC file
    #[command(after_help = "Example: sitetape import session.har -o shop.cassette")]
    Import {
        /// A HAR or WARC file, gzipped or not
        file: PathBuf,
        /// The cassette to write
        #[arg(short, long, value_name = "FILE")]
        output: PathBuf,
        /// The home page [default: the first page in the file]
        #[arg(long)]
        url: Option<String>,
        /// More text to keep out of the cassette
        #[arg(long, value_name = "TEXT")]
        redact: Vec<String>,
    },
    /// Write a cassette as HAR or WARC
    #[command(after_help = "Example: sitetape export shop.cassette -o shop.warc.gz")]
    Export {
        /// The cassette to read
        cassette: PathBuf,
        /// A .har, .warc or .warc.gz file
        #[arg(short, long, value_name = "FILE")]
        output: PathBuf,
    },
    /// Serve the engine to a coding agent, as MCP over standard input and output
    #[command(after_help = "Example: sitetape mcp --dir cassettes")]
    Mcp(ServerFlags),
    /// Serve the engine over HTTP; the first line printed is its URL
    #[command(after_help = "Example: sitetape api --port 8100 --dir scans")]
    Api {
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
    },
    /// Print the JSON Schema of a report or a diff
    #[command(after_help = "Example: sitetape schema report")]
    Schema {
        /// Whose schema
        #[arg(value_parser = ["report", "diff"])]
        of: String,
    },
    /// Print shell completions
    #[command(
        after_help = "Example: sitetape completions bash > ~/.local/share/bash-completion/completions/sitetape"
    )]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Args, Clone, Copy)]
pub(super) struct Show {
    /// text, json, markdown or html; score adds jsonl, sarif and prompt; assert adds junit and github
    #[arg(long, default_value = "text", hide_possible_values = true)]
    pub format: Format,
    /// Show everything, not only what matters most
    #[arg(short, long)]
    pub verbose: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(super) enum Format {
    Text,
    Json,
    Markdown,
    Html,
    Jsonl,
    Sarif,
    Prompt,
    Junit,
    Github,
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum Via {
    Http,
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum FailOn {
    Regression,
    Change,
}

#[derive(Args)]
pub(super) struct DiffFlags {
    /// Exit with 1 on a regression, or on any move but timing
    #[arg(long)]
    pub fail_on: Option<FailOn>,
    #[command(flatten)]
    pub show: Show,
}

#[derive(Args)]
pub(super) struct ServerFlags {
    /// Where scans are kept; no cassette outside it is read
    #[arg(long, default_value = "cassettes", value_name = "FOLDER")]
    pub dir: PathBuf,
    /// How long a scan is reused: seconds, or a duration such as 30m
    #[arg(long, default_value = "6h")]
    pub ttl: String,
    /// Also scan loopback and private addresses
    #[arg(long)]
    pub allow_private: bool,
}

/// In sitetape.toml these are the keys of `[sites.NAME.record]`.
#[derive(Args, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct RecordFlags {
    /// The target is a preview or a build of this public site
    #[arg(long = "as", value_name = "URL")]
    #[serde(rename = "as")]
    pub public_url: Option<String>,
    /// Also walk the shopping journey, which puts an item in two baskets
    #[arg(long)]
    pub journey: bool,
    /// A product page, by URL or path
    #[arg(long, value_name = "URL")]
    pub product: Vec<String>,
    /// The merchant feed, by URL or path
    #[arg(long, value_name = "URL")]
    pub feed: Option<String>,
    /// A header for the target alone; its value is never stored
    #[arg(short = 'H', long, value_name = "NAME: VALUE")]
    pub header: Vec<String>,
    /// More text to keep out of the cassette
    #[arg(long, value_name = "TEXT")]
    pub redact: Vec<String>,
    /// Another host that may be fetched
    #[arg(long, value_name = "HOST")]
    pub allow_host: Vec<String>,
    /// Seconds for one request, body included [default: 10]
    #[arg(long, value_name = "SECS")]
    pub timeout: Option<f64>,
    /// Requests in flight [default: 8]
    #[arg(long, value_name = "N")]
    pub concurrency: Option<usize>,
    /// Requests a second
    #[arg(long, value_name = "N")]
    pub rate: Option<f64>,
    /// Also trust the authorities in this PEM file
    #[arg(long, value_name = "FILE")]
    pub ca_cert: Vec<PathBuf>,
    /// Connect elsewhere for one host and port, as in curl
    #[arg(long, value_name = "HOST:PORT:ADDR:PORT")]
    pub connect_to: Vec<String>,
    /// An HTTP proxy
    #[arg(long, value_name = "URL")]
    pub proxy: Option<String>,
    /// The resolver to ask
    #[arg(long, value_name = "ADDR:PORT")]
    pub dns_server: Option<SocketAddr>,
    /// Use that recording's options and sampled pages
    #[arg(long, value_name = "CASSETTE")]
    pub like: Option<PathBuf>,
    /// A commit or release name, shown by diff and history
    #[arg(long, value_name = "TEXT")]
    pub label: Option<String>,
}

/// In sitetape.toml these are the keys of `[sites.NAME.assert]`.
#[derive(Args, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct AssertFlags {
    /// The lowest ARI-100 score that passes
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=100))]
    pub min_ari: Option<u32>,
    /// The lowest readiness-v2 score that passes
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=100))]
    pub min_readiness: Option<u32>,
    /// The lowest grade that passes, from F to A+
    #[arg(long, value_name = "G")]
    pub min_grade: Option<String>,
    /// The lowest level that passes, from L0 to L5
    #[arg(long, value_name = "LN")]
    pub min_level: Option<String>,
    /// The least coverage that passes [default: 50]
    #[arg(long, value_name = "PERCENT", value_parser = clap::value_parser!(u32).range(..=100))]
    pub min_coverage: Option<u32>,
    /// A check's state, such as llms-txt=pass
    #[arg(long, value_name = "CHECK=STATE")]
    pub expect: Vec<String>,
    /// Fail on any regression since this cassette
    #[arg(long, value_name = "OLD")]
    pub baseline: Option<PathBuf>,
}
