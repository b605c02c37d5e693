//! The `.cassette` file: a tar archive in a zstd frame. `docs/cassette.md` describes it.

use std::collections::{BTreeMap, HashSet};
use std::io::{self, BufRead, BufReader, Read};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::body::sha256_hex;
use super::delta::{Base, Delta};
use super::limits::{Limits, WITH_PAGES, WITHOUT_PAGES};
use super::store::BodyStore;
use super::{Body, Cassette, DnsAnswer, DnsQuestion, Exchange, Meta, PageLimit};
use crate::error::{Error, ErrorKind, Result};

/// Format 2 has the list of pages, and larger limits for them. A manifest of format 1 reads as one without a list.
const FORMAT: u64 = 2;
const ZSTD_MAGIC: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];
const MANIFEST: &str = "manifest.json";
/// Smaller bodies are always stored whole, where `tar` shows them as they are.
const MIN_NEAR_COPY: usize = 32 << 10;
/// Loading hashes this many bytes of bodies. Hashing them all would cost more than scoring.
const HASHED_ON_LOAD: usize = 256 << 10;
/// Above this many bytes of bodies, a quicker level of compression is used. The best would cost more than the crawl.
const LARGE: usize = 32 << 20;
/// What may follow the last entry. tar pads an archive with a few blocks.
const MAX_PADDING: u64 = 16 << 20;

/// The whole cassette but for the bytes of its bodies.
#[derive(Serialize, Deserialize)]
struct Manifest {
    format: u64,
    #[serde(flatten)]
    meta: Meta,
    exchanges: Vec<Exchange<String>>,
    dns: Vec<(DnsQuestion, DnsAnswer)>,
    bodies: Vec<BodyEntry>,
}

#[derive(Serialize, Deserialize)]
struct BodyEntry {
    sha256: String,
    size: u64,
    /// The earlier, whole body that this one is stored as a difference from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    base: Option<String>,
}

impl BodyEntry {
    fn path(&self) -> String {
        format!(
            "bodies/{}{}",
            self.sha256,
            if self.base.is_some() { ".delta" } else { "" }
        )
    }
}

/// What a file is packed for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Packing {
    /// It may be committed or archived.
    Small,
    /// The next run replaces it. It gets up to a third larger, in a fifth of the time.
    Quick,
}

/// A cassette that is within the limits, and ready to be written. Its bodies are read one at a time as it is.
pub(super) struct Archive<'a> {
    manifest: Vec<u8>,
    /// Each body's path, and the difference that is stored in its place if it is a near copy.
    files: Vec<(String, &'a Body, Option<Vec<u8>>)>,
    level: i32,
}

pub(super) fn prepare(cassette: &Cassette, packing: Packing) -> Result<Archive<'_>> {
    let bodies = distinct_bodies(cassette);
    let (entries, deltas): (Vec<_>, Vec<_>) = plan_storage(cassette, &bodies).into_iter().unzip();
    let by_hash = |exchange: &Exchange| {
        exchange.clone().with_body(
            exchange
                .response()
                .map(|response| response.body.sha256().to_owned())
                .unwrap_or_default(),
        )
    };
    let manifest = Manifest {
        format: FORMAT,
        meta: cassette.meta.clone(),
        exchanges: cassette
            .exchanges
            .values()
            .map(|exchange| by_hash(exchange))
            .collect(),
        dns: cassette.dns.clone().into_iter().collect(),
        bodies: entries,
    };
    let json = serde_json::to_vec(&manifest).map_err(|cause| cannot_pack(cause.into()))?;
    Limits::of(&json)?.check(manifest.bodies.iter().map(|body| body.size))?;

    let is_large = bodies.iter().map(|body| body.len()).sum::<usize>() > LARGE;
    let is_quick = is_large || packing == Packing::Quick;
    let files = manifest.bodies.iter().zip(bodies).zip(deltas);
    Ok(Archive {
        manifest: json,
        files: Vec::from_iter(files.map(|((entry, body), delta)| (entry.path(), body, delta))),
        level: if is_quick { 2 } else { 9 },
    })
}

impl Archive<'_> {
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.write(&mut bytes).map_err(cannot_pack)?;
        Ok(bytes)
    }

    pub fn write(&self, output: &mut dyn io::Write) -> io::Result<()> {
        let mut encoder = zstd::Encoder::new(output, self.level)?;
        encoder.include_checksum(true)?;
        // The window must reach back to the page before, which shares its template.
        encoder.window_log(22)?;
        let mut archive = tar::Builder::new(encoder);
        let mut append = |path: &str, bytes: &[u8]| {
            let mut header = tar::Header::new_ustar();
            header.set_size(bytes.len() as u64);
            header.set_mode(0o644);
            archive.append_data(&mut header, path, bytes)
        };
        append(MANIFEST, &self.manifest)?;
        for (path, body, delta) in &self.files {
            match delta {
                Some(delta) => append(path, delta)?,
                None => append(path, &body.try_read()?)?,
            }
        }
        archive.into_inner()?.finish().map(drop)
    }
}

fn cannot_pack(cause: io::Error) -> Error {
    Error::new(ErrorKind::Io, format!("cannot pack the cassette: {cause}")).caused_by(cause)
}

/// In the order of the exchanges, which puts the copies of one URL side by side.
fn distinct_bodies(cassette: &Cassette) -> Vec<&Body> {
    let mut seen = HashSet::new();
    let bodies = cassette
        .exchanges
        .values()
        .filter_map(|exchange| Some(&exchange.response()?.body));
    bodies.filter(|body| seen.insert(body.sha256())).collect()
}

/// The bodies of a crawl's pages and files. Near copies come from the URLs that many clients ask for, such as home,
/// and looking for them among thousands of pages would cost more than it saves.
fn crawled_bodies(cassette: &Cassette) -> HashSet<&str> {
    const MANY_CLIENTS: usize = 3;
    if cassette
        .meta
        .crawl
        .as_ref()
        .is_none_or(|crawl| crawl.options.limit == PageLimit::Count(0))
    {
        return HashSet::new();
    }
    let exchanges: Vec<_> = cassette.exchanges.values().collect();
    let by_url = exchanges.chunk_by(|a, b| a.key.url == b.key.url);
    let crawled = by_url
        .filter(|same_url| same_url.len() < MANY_CLIENTS)
        .flatten();
    crawled
        .filter_map(|exchange| Some(exchange.response()?.body.sha256()))
        .collect()
}

fn plan_storage(cassette: &Cassette, bodies: &[&Body]) -> Vec<(BodyEntry, Option<Vec<u8>>)> {
    let crawled = crawled_bodies(cassette);
    let mut bases: Vec<(&Body, Option<Base<'_>>)> = Vec::new();
    let mut plan = Vec::new();
    for &body in bodies {
        let is_candidate = !crawled.contains(body.sha256());
        let budget = body.len() / 32;
        let alike = bases
            .iter_mut()
            .rev()
            .filter(|(base, _)| base.len().abs_diff(body.len()) <= budget);
        let near_copy = alike
            .take(if is_candidate { 4 } else { 0 })
            .find_map(|(base, index)| {
                let delta = index
                    .get_or_insert_with(|| Base::new(base.bytes()))
                    .encode(&body.read(), budget)?;
                Some((base.sha256().to_owned(), delta))
            });
        if is_candidate && near_copy.is_none() && body.len() >= MIN_NEAR_COPY {
            bases.push((body, None));
        }
        let (base, delta) = near_copy.unzip();
        plan.push((
            BodyEntry {
                sha256: body.sha256().to_owned(),
                size: body.len() as u64,
                base,
            },
            delta,
        ));
    }
    plan
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::new(
        ErrorKind::Damaged,
        format!(
            "the cassette is damaged ({cause}); restore it from version control, or record it again"
        ),
    )
}

fn unreadable(cause: io::Error) -> Error {
    damaged(&cause).caused_by(cause)
}

pub(super) fn read(reader: impl Read) -> Result<Cassette> {
    let mut reader = BufReader::with_capacity(128 << 10, reader);
    check_magic(reader.fill_buf().map_err(unreadable)?)?;
    // Room for tar's headers and padding, on top of the limit.
    let decoder = zstd::Decoder::with_buffer(reader)
        .map_err(unreadable)?
        .take(WITH_PAGES.unpacked + (2 << 30));
    let mut archive = tar::Archive::new(decoder);
    // Raw entries: tar would otherwise buffer a long-name record of any size.
    let mut entries = archive.entries().map_err(unreadable)?.raw(true);
    let mut next_file = |expected: &str, limit: u64| -> Result<Vec<u8>> {
        let mut entry = entries
            .next()
            .ok_or_else(|| damaged(format!("{expected} is missing")))?
            .map_err(unreadable)?;
        if !entry.header().entry_type().is_file() || *entry.path_bytes() != *expected.as_bytes() {
            return Err(damaged(format!(
                "{:?} stands where the file {expected} should",
                String::from_utf8_lossy(&entry.path_bytes())
            )));
        }
        if entry.size() > limit {
            return Err(if expected == MANIFEST {
                WITH_PAGES.exceeded()
            } else {
                damaged(format!("{expected} is larger than the manifest says"))
            });
        }
        let mut bytes = Vec::with_capacity(entry.size() as usize);
        entry.read_to_end(&mut bytes).map_err(unreadable)?;
        Ok(bytes)
    };

    let json = next_file(MANIFEST, WITH_PAGES.manifest)?;
    let limits = Limits::of(&json)?;
    let manifest = parse_manifest(&json)?;
    drop(json);
    limits.check(manifest.bodies.iter().map(|body| body.size))?;
    let bodies = read_bodies(&manifest.bodies, next_file)?;
    if entries.next().transpose().map_err(unreadable)?.is_some() {
        return Err(damaged("it has an entry that the manifest doesn't list"));
    }
    // tar stops before the end of the frame, where zstd's checksum is.
    let mut rest = archive.into_inner();
    let padding =
        io::copy(&mut rest.by_ref().take(MAX_PADDING), &mut io::sink()).map_err(unreadable)?;
    if padding == MAX_PADDING {
        return Err(limits.exceeded());
    }
    assemble(manifest, &bodies)
}

fn check_magic(start: &[u8]) -> Result<()> {
    let problem = match start {
        [] => "the file is empty; record it again",
        // A stream may give fewer bytes than the magic number has.
        _ if start
            .iter()
            .zip(ZSTD_MAGIC)
            .all(|(own, expected)| *own == expected) =>
        {
            return Ok(());
        }
        _ if start.starts_with(b"version https://git-lfs") => {
            "this is a Git LFS pointer, not a cassette; run `git lfs pull`"
        }
        _ => {
            "this is not a cassette; make one with `sitetape record`, or from HAR or WARC with `sitetape import`"
        }
    };
    Err(Error::new(ErrorKind::Damaged, problem))
}

fn parse_manifest(json: &[u8]) -> Result<Manifest> {
    #[derive(Deserialize)]
    struct Version {
        format: u64,
    }
    let parsed = serde_json::from_slice::<Manifest>(json);
    let format = match &parsed {
        Ok(manifest) => manifest.format,
        Err(_) => serde_json::from_slice::<Version>(json).map_or(FORMAT, |version| version.format),
    };
    match format {
        1..=FORMAT => {
            parsed.map_err(|cause| damaged(format!("{MANIFEST}: {cause}")).caused_by(cause))
        }
        0 => Err(damaged("there is no format 0")),
        _ => Err(Error::new(
            ErrorKind::NewerFormat,
            format!(
                "the cassette has format {format}, newer than the {FORMAT} that this sitetape reads; upgrade sitetape"
            ),
        )),
    }
}

fn read_bodies(
    entries: &[BodyEntry],
    mut next_file: impl FnMut(&str, u64) -> Result<Vec<u8>>,
) -> Result<BTreeMap<String, Body>> {
    let mut bodies = BTreeMap::<String, Body>::new();
    let mut whole = HashSet::new();
    let stored_whole = entries.iter().filter(|entry| entry.base.is_none());
    let sizes = Vec::from_iter(stored_whole.map(|entry| entry.size as usize));
    let mut store = BodyStore::for_sizes(&sizes);
    let mut hash_budget = HASHED_ON_LOAD;
    for entry in entries {
        let path = entry.path();
        let bytes = next_file(&path, entry.size.min(WITHOUT_PAGES.unpacked))?;
        let body = match &entry.base {
            None => {
                whole.insert(&entry.sha256);
                store.keep(Body::new(bytes).claiming(entry.sha256.clone()))?
            }
            Some(base) => {
                let base = bodies
                    .get(base)
                    .filter(|_| whole.contains(base))
                    .ok_or_else(|| damaged(format!("{path} has no base")))?;
                let delta = Delta::parse(bytes, base.len())
                    .ok_or_else(|| damaged(format!("{path} is malformed")))?;
                Body::near_copy(base.clone(), delta)
            }
        };
        if body.len() as u64 != entry.size {
            return Err(damaged(format!("{path} has the wrong size")));
        }
        let body = body.claiming(entry.sha256.clone());
        if let Some(left) = hash_budget.checked_sub(body.len()) {
            hash_budget = left;
            check_hash(&body)?;
        }
        if bodies.insert(entry.sha256.clone(), body).is_some() {
            return Err(damaged(format!("{path} is there twice")));
        }
    }
    Ok(bodies)
}

fn assemble(manifest: Manifest, bodies: &BTreeMap<String, Body>) -> Result<Cassette> {
    let mut cassette = Cassette::new(manifest.meta);
    if !matches!(cassette.meta.options.url.scheme(), "http" | "https") {
        return Err(damaged("its URL is not HTTP"));
    }
    let listed = manifest.exchanges.len();
    let with_body = |exchange: Exchange<String>| {
        let exchange = exchange.map_body(|hash| {
            let body = bodies.get(&hash).cloned();
            body.ok_or_else(|| damaged(format!("the body {hash} is missing")))
        })?;
        Ok(Arc::new(exchange))
    };
    let exchanges = manifest.exchanges.into_iter().map(with_body);
    cassette.exchanges = Arc::new(exchanges.collect::<Result<_>>()?);
    if cassette.exchanges.len() != listed {
        return Err(damaged("it lists a request twice"));
    }
    cassette.dns = manifest.dns.into_iter().collect();
    Ok(cassette)
}

fn check_hash(body: &Body) -> Result<()> {
    if sha256_hex(&body.read()) == body.sha256() {
        return Ok(());
    }
    Err(damaged(format!(
        "the body {} doesn't match its SHA-256 hash",
        body.sha256()
    )))
}

pub(super) fn verify(cassette: &Cassette) -> Result<usize> {
    let bodies = distinct_bodies(cassette);
    bodies.iter().try_for_each(|body| check_hash(body))?;
    Ok(bodies.len())
}

#[cfg(test)]
mod tests;
