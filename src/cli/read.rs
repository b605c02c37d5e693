//! `read`: what an agent reads of a page.

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::io;
use crate::config::Config;
use crate::error::Result;
use crate::render::plain;
use crate::report::{Length, PageSize};
use crate::site::path_of;

#[derive(Args)]
pub(super) struct ReadArgs {
    /// The cassette, or a site's name
    cassette: PathBuf,
    /// A page's path or URL [default: list the pages, with their sizes]
    path: Option<String>,
    /// How to print it
    #[arg(long, default_value = "text")]
    format: ReadFormat,
}

#[derive(Clone, Copy, ValueEnum)]
enum ReadFormat {
    #[value(alias = "markdown")]
    Text,
    Json,
}

pub(super) fn run(config: &Config, args: &ReadArgs) -> Result<()> {
    let cassette = io::open(config, &args.cassette)?;
    let shown = match (&args.path, args.format) {
        (Some(path), ReadFormat::Json) => io::json(&cassette.read_page(path)?),
        (Some(path), ReadFormat::Text) => {
            let markdown = cassette.read_page(path)?.markdown;
            // A tab is a part of code, and can't act on a terminal.
            let line = |line: &str| Vec::from_iter(line.split('\t').map(plain)).join("\t") + "\n";
            markdown.lines().map(line).collect()
        }
        (None, ReadFormat::Json) => io::json(&cassette.page_sizes()),
        (None, ReadFormat::Text) => table(&cassette.page_sizes()),
    };
    io::print(&shown).map(drop)
}

fn table(pages: &[PageSize]) -> String {
    let cell = |length: Option<Length>| {
        length.map_or("-".to_owned(), |length| {
            format!("{} ({})", length.characters, length.tokens)
        })
    };
    let row = |page: &PageSize| {
        let path = url::Url::parse(&page.url)
            .map_or_else(|_| page.url.clone(), |url| path_of(&url).to_owned());
        let [html, reading, twin] = [Some(page.html), Some(page.reading), page.twin].map(cell);
        format!("{html:>17}{reading:>17}{twin:>17}  {}\n", plain(&path))
    };
    let heading = format!("{:>17}{:>17}{:>17}  Page\n", "HTML", "Reading", "Twin");
    format!(
        "Characters (and estimated tokens)\n{heading}{}",
        String::from_iter(pages.iter().map(row))
    )
}
