//! The list of commands. Each one's flags are in its own file.

use std::path::PathBuf;

use clap::{Parser, Subcommand};

use super::{
    accept, assert, check, compare, describe, explain, files, init, inspect, io, judge, mock, read,
    record, score, serve, verdict,
};
use crate::config::Config;

/// Fail a build when AI agents lose something on your site, and see the line that did it.
#[derive(Parser)]
#[command(
    name = "sitetape",
    version,
    after_help = "Exit status: 0 done, 1 an expectation didn't hold, 2 it couldn't be done."
)]
pub(super) struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// The file of named sites and defaults [default: the nearest sitetape.toml, here or above]
    #[arg(long, global = true, value_name = "FILE")]
    pub config: Option<PathBuf>,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Set the gate up: write a first sitetape.toml
    #[command(
        after_help = "Example: sitetape init http://localhost:3000 --as https://tea.example --start 'npm start'"
    )]
    Init(Box<init::InitArgs>),
    /// Build and record a site, fail if agents lost something, and show the line that did it
    #[command(
        after_help = "Example: sitetape check dist --start 'npm run build' --setup 'npm ci' --base origin/main"
    )]
    Check(Box<check::CheckArgs>),
    /// Accept the last check's errors in sitetape.toml, and drop the acceptances that match nothing
    #[command(after_help = "Example: sitetape accept page.served --reason 'The beta has ended'")]
    Accept(accept::AcceptArgs),
    /// Probe a site, write a cassette, and print its scores
    #[command(
        after_help = "Example: sitetape record http://127.0.0.1:8001 --as https://tea.example --journey -o shop.cassette"
    )]
    Record(record::RecordArgs),
    /// Score cassettes offline, on both rubrics
    #[command(
        after_help = "Example: sitetape score cassettes/shop.cassette --format html > report.html"
    )]
    Score(score::ScoreArgs),
    /// Say which checks moved, by how many points, and because of which bytes
    #[command(
        after_help = "Example: git show HEAD:cassettes/shop.cassette | sitetape diff - cassettes/shop.cassette"
    )]
    Diff(compare::DiffArgs),
    /// Diff a cassette against itself with local edits: a fix, proved before it is deployed
    #[command(
        after_help = "Example: sitetape try shop.cassette --put /robots.txt=public/robots.txt --header 'X-Robots-Tag:'"
    )]
    Try(compare::TryArgs),
    /// Show both scores over time, with the checks behind each step
    #[command(after_help = "Example: sitetape history releases/")]
    History(compare::HistoryArgs),
    /// Fail unless the expectations hold
    #[command(
        after_help = "Example: sitetape assert shop.cassette --min-ari 85 --expect llms-txt=pass --baseline main.cassette"
    )]
    Assert(assert::AssertArgs),
    /// Replay a cassette over HTTP on loopback; the first line printed is its URL
    #[command(after_help = "Example: sitetape serve shop.cassette --port 8080")]
    Serve(mock::ServeArgs),
    /// Print what an agent reads of a page, or list the pages with their sizes
    #[command(after_help = "Example: sitetape read shop.cassette /products/oolong")]
    Read(read::ReadArgs),
    /// List a cassette's exchanges, or show those of one URL
    #[command(after_help = "Example: sitetape inspect shop.cassette /robots.txt")]
    Inspect(inspect::InspectArgs),
    /// Check every hash
    #[command(after_help = "Example: sitetape verify cassettes/")]
    Verify(files::VerifyArgs),
    /// Give a check's rule, reason and fix, or list the checks
    #[command(after_help = "Example: sitetape explain llms-txt")]
    Explain(explain::ExplainArgs),
    /// Ask a model for its verdict on each journey, and store it
    #[command(
        after_help = "The key, if the server needs one, is read from SITETAPE_MODEL_KEY.\n\nExample: sitetape judge shop.cassette --model qwen3-8b --base-url http://127.0.0.1:8080/v1"
    )]
    Judge(judge::JudgeArgs),
    /// Store a model's verdict on a persona's journey
    #[command(
        after_help = "Example: sitetape verdict shop.cassette --persona assistant partial --reason 'wrong size'"
    )]
    Verdict(verdict::VerdictArgs),
    /// Make a cassette from a HAR or WARC file
    #[command(after_help = "Example: sitetape import session.har -o shop.cassette")]
    Import(files::ImportArgs),
    /// Write a cassette as HAR or WARC
    #[command(after_help = "Example: sitetape export shop.cassette -o shop.warc.gz")]
    Export(files::ExportArgs),
    /// Serve the engine to a coding agent, as MCP over standard input and output
    #[command(after_help = "Example: sitetape mcp --dir cassettes")]
    Mcp(serve::ServerFlags),
    /// Serve the engine over HTTP; the first line printed is its URL
    #[command(after_help = "Example: sitetape api --port 8100 --dir scans")]
    Api(serve::ApiArgs),
    /// Print the JSON Schema of a result, or of sitetape.toml
    #[command(after_help = "Example: sitetape schema report")]
    Schema(describe::SchemaArgs),
    /// Print shell completions
    #[command(
        after_help = "Example: sitetape completions bash > ~/.local/share/bash-completion/completions/sitetape"
    )]
    Completions(describe::CompletionsArgs),
}

impl Command {
    /// The files that its arguments tell it to write. `check` guards its own, since a flag may name its baseline.
    pub fn outputs(&self, config: &Config) -> Vec<PathBuf> {
        let in_place = |name| vec![io::cassette_path(config, name)];
        match self {
            Self::Record(args) => Vec::from_iter(args.output.clone()),
            Self::Try(args) => Vec::from_iter(args.output.clone()),
            Self::Import(args) => vec![args.output.clone()],
            Self::Export(args) => vec![args.output.clone()],
            Self::Serve(args) if args.record_missing => in_place(&args.cassette),
            Self::Judge(args) => in_place(&args.cassette),
            Self::Verdict(args) => in_place(&args.cassette),
            _ => Vec::new(),
        }
    }
}
