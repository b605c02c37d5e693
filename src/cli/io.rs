//! Reading the cassettes that a command names, and printing its result.

use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};

use crate::cassette::{Cassette, write_atomically};
use crate::config::{Config, SiteConfig};
use crate::error::{Error, Result};
use crate::formats::prose::list;
use crate::project::keep_out_of_git;
use crate::render::plain;

/// The site of this name, unless a file has the name.
pub(super) fn site<'a>(config: &'a Config, name: &Path) -> Option<&'a SiteConfig> {
    config.sites.get(name.to_str()?).filter(|_| !name.is_file())
}

pub(super) fn cassette_path(config: &Config, name: &Path) -> PathBuf {
    site(config, name)
        .map_or(name, SiteConfig::cassette)
        .to_owned()
}

pub(super) fn open(config: &Config, name: &Path) -> Result<Cassette> {
    if is_standard_stream(name) {
        return Cassette::read(std::io::stdin().lock())
            .map_err(|error| error.about("standard input"));
    }
    let path = cassette_path(config, name);
    let site = config
        .sites
        .iter()
        .find(|(_, site)| site.cassette() == path);
    let advice = match site {
        _ if path.exists() => None,
        Some((site, _)) => Some(format!(
            "{} is not recorded yet; run `sitetape record {site}`",
            path.display()
        )),
        None if name.to_string_lossy().contains("://") => {
            Some("that is a URL, not a cassette; make one with `sitetape record URL`".to_owned())
        }
        None if name.extension().is_none() && !config.sites.is_empty() => Some(format!(
            "there is no file or site {}; sitetape.toml has {}",
            name.display(),
            list(config.sites.keys())
        )),
        None => None,
    };
    advice.map_or_else(
        || Cassette::open(path),
        |advice| Err(Error::invalid(advice)),
    )
}

/// The names, with each folder's cassettes in its place, sorted.
pub(super) fn expand_folders(config: &Config, names: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for path in names.iter().map(|name| cassette_path(config, name)) {
        if !path.is_dir() {
            paths.push(path);
            continue;
        }
        let entries = std::fs::read_dir(&path).map_err(|cause| Error::io("read", &path, &cause))?;
        let mut found: Vec<PathBuf> = entries
            .flatten()
            .map(|entry| entry.path())
            .filter(|file| {
                file.extension()
                    .is_some_and(|extension| extension == "cassette")
            })
            .collect();
        if found.is_empty() {
            return Err(Error::invalid(
                "there is no .cassette file in this folder; `sitetape record` makes one, also from a built site",
            )
            .about(path.display()));
        }
        found.sort();
        paths.extend(found);
    }
    Ok(paths)
}

/// `-` in place of a file.
pub(super) fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

/// Writes a cassette to a file, or for `-` to standard output.
pub(super) fn save(cassette: &Cassette, path: &Path) -> Result<()> {
    if !is_standard_stream(path) {
        keep_out_of_git(path)?;
        return cassette.save(path);
    }
    refuse_terminal()?;
    write_out(std::io::stdout().lock(), &cassette.to_bytes()?).map(drop)
}

pub(super) fn refuse_terminal() -> Result<()> {
    if std::io::stdout().is_terminal() {
        return Err(Error::invalid(
            "a cassette is not text; pipe it to a program, or give -o a file",
        ));
    }
    Ok(())
}

/// A name for a stream that this process has open. Whatever file is behind it is not ours to replace.
pub(super) fn is_open_stream(path: &Path) -> bool {
    let names = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"];
    names.iter().any(|name| path.starts_with(name))
}

/// Writes a text file whole or not at all, and the folders above it.
pub(super) fn write(path: &Path, text: &str) -> Result<()> {
    if !is_open_stream(path) {
        return write_atomically(path, text.as_bytes());
    }
    let stream = std::fs::OpenOptions::new().append(true).open(path);
    (stream.and_then(|mut stream| stream.write_all(text.as_bytes())))
        .map_err(|cause| Error::io("write", path, &cause))
}

/// Says whether anyone is still reading. A closed pipe is no error.
pub(super) fn print(text: &str) -> Result<bool> {
    write_out(anstream::stdout().lock(), text.as_bytes())
}

/// Prints a report, on standard error if the cassette has gone to standard output.
pub(super) fn print_beside(cassette: Option<&Path>, report: &str) -> Result<bool> {
    if cassette.is_some_and(is_standard_stream) {
        write_out(anstream::stderr().lock(), report.as_bytes())
    } else {
        print(report)
    }
}

/// Prints whatever `write` writes, as it comes.
pub(super) fn stream(write: impl FnOnce(&mut dyn Write) -> std::io::Result<()>) -> Result<()> {
    is_still_read(write(&mut std::io::stdout().lock())).map(drop)
}

fn write_out(mut stream: impl Write, bytes: &[u8]) -> Result<bool> {
    is_still_read(stream.write_all(bytes).and_then(|()| stream.flush()))
}

fn is_still_read(written: std::io::Result<()>) -> Result<bool> {
    match written {
        Err(cause) if cause.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(Error::io("write", Path::new("standard output"), &cause))
        }
        written => Ok(written.is_ok()),
    }
}

pub(super) fn tell(message: impl std::fmt::Display) {
    let _ = writeln!(std::io::stderr(), "{}", plain(&message.to_string()));
}

pub(super) fn json(value: &impl serde::Serialize) -> String {
    for_terminal(serde_json::to_string_pretty(value))
}

pub(super) fn json_line(value: &impl serde::Serialize) -> String {
    for_terminal(serde_json::to_string(value))
}

/// JSON leaves the C1 controls raw, and a terminal would obey them.
fn for_terminal(json: serde_json::Result<String>) -> String {
    let text = json.expect("reports have only string keys") + "\n";
    let is_control = |c: char| ('\u{7f}'..='\u{9f}').contains(&c);
    if text.contains(is_control) {
        text.chars()
            .map(|c| {
                if is_control(c) {
                    format!("\\u{:04x}", u32::from(c))
                } else {
                    c.to_string()
                }
            })
            .collect()
    } else {
        text
    }
}
