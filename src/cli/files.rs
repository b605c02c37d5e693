//! `verify`, `import` and `export`.

use std::io::Write;
use std::path::{Path, PathBuf};

use super::config::Config;
use super::{Exit, io};
use crate::cassette::write_atomically;
use crate::error::{Error, Result};
use crate::{Cassette, Import};

pub(super) fn verify(config: &Config, names: &[PathBuf]) -> Result<Exit> {
    let mut exit = Exit::Done;
    for path in io::expand_folders(config, names)? {
        match io::open(config, &path)
            .and_then(|cassette| cassette.verify().map_err(|error| error.about(path.display())))
        {
            Ok(bodies) => drop(io::print(&format!(
                "{}: ok, {bodies} bodies match their hashes\n",
                crate::render::plain(&path.to_string_lossy())
            ))?),
            Err(error) => exit = Exit::report(&error),
        }
    }
    Ok(exit)
}

pub(super) fn import(file: &Path, output: &Path, url: Option<String>, redact: &[String]) -> Result<()> {
    let cassette = redact
        .iter()
        .map(String::as_str)
        .fold(url.into_iter().fold(Import::new(), Import::url), Import::redact)
        .open(file)?;
    cassette.save(output)?;
    io::tell(format!(
        "Imported {} exchanges of {} into {}",
        cassette.exchanges.len(),
        cassette.url(),
        output.display()
    ));
    Ok(())
}

pub(super) fn export(cassette: &Cassette, output: &Path) -> Result<()> {
    let name = output.to_string_lossy().to_ascii_lowercase();
    let bytes = match name.rsplit('.').collect::<Vec<_>>()[..] {
        ["har", ..] => cassette.to_har(),
        ["warc", ..] => cassette.to_warc(),
        ["gz", "warc", ..] => {
            gzip_records(&cassette.to_warc()).map_err(|cause| Error::io("compress", output, &cause))?
        }
        _ => {
            return Err(Error::invalid("the format goes by the name; end it in .har, .warc or .warc.gz")
                .about(output.display()));
        }
    };
    write_atomically(output, &bytes)
}

/// Readers seek to a record, so each is a gzip member of its own.
fn gzip_records(mut warc: &[u8]) -> std::io::Result<Vec<u8>> {
    let mut members = Vec::new();
    while let Some(head) = memchr::memmem::find(warc, b"\r\n\r\n") {
        // Our records end their headers with the block's length.
        let length =
            String::from_utf8_lossy(&warc[..head]).rsplit(' ').next().and_then(|digits| digits.parse::<usize>().ok());
        let record =
            length.and_then(|length| warc.split_off(..head + length + 8)).ok_or(std::io::ErrorKind::InvalidData)?;
        let mut encoder = flate2::write::GzEncoder::new(&mut members, flate2::Compression::default());
        encoder.write_all(record)?;
        encoder.finish()?;
    }
    Ok(members)
}
