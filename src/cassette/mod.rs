//! Everything that a site answered, and the files that it is kept in.

mod archive;
mod body;
pub(crate) mod built_files;
mod capture;
pub(crate) mod coding;
mod crawl;
mod delta;
mod exchange;
mod failing;
mod har;
mod har_content;
mod headers;
pub(crate) mod import;
mod index;
mod json_limit;
mod limits;
mod meta;
pub(crate) mod redact;
mod retry;
mod rewrite;
pub(crate) mod secrets;
mod spill;
pub(crate) mod store;
mod update;
mod view;
mod warc;

use std::collections::BTreeMap;
use std::io::{Read, Write};
use std::path::Path;
use std::sync::Arc;

pub(crate) use body::{Body, sha256_hex};
pub use crawl::PageLimit;
pub(crate) use crawl::{CrawlOptions, CrawlRecord, LimitSource, MAX_PAGES};
pub(crate) use exchange::{
    Agent, Cut, Exchange, ExchangeResult, Failure, FailureKind, Key, Response,
};
pub(crate) use headers::{Headers, media_type_of_file};
pub(crate) use index::Exchanges;
pub(crate) use meta::{
    DnsAnswer, DnsQuestion, Environment, Meta, Options, Sample, StoredVerdict, UcpOptions, UcpRun,
};
pub use meta::{JourneyVerdict, Persona};
pub use redact::{ScrubbedSecrets, SecretPlace};
pub(crate) use retry::{Control, Retry};
pub(crate) use rewrite::Rewriter;
pub(crate) use update::{CassetteFile, FileHash};
pub use view::{RecordedExchange, RecordedResponse};

use crate::error::{Error, Result};

/// Fields with their default value are left out of the manifest.
fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Clone, Copy)]
pub(crate) enum ExportFormat {
    Har,
    Warc,
    WarcGz,
}

/// One recording of a site: every request, every answer and every failure.
///
/// Cloning is cheap, since clones share their exchanges.
#[derive(Clone, Debug, PartialEq)]
pub struct Cassette {
    pub(crate) meta: Meta,
    pub(crate) exchanges: Arc<Exchanges>,
    pub(crate) dns: BTreeMap<DnsQuestion, DnsAnswer>,
}

impl Cassette {
    pub(crate) fn new(meta: Meta) -> Self {
        Self {
            meta,
            exchanges: Arc::default(),
            dns: BTreeMap::new(),
        }
    }

    pub(crate) fn insert(&mut self, exchange: impl Into<Arc<Exchange>>) {
        self.exchanges_mut().insert(exchange.into());
    }

    /// They are copied first if a clone shares them.
    pub(crate) fn exchanges_mut(&mut self) -> &mut Exchanges {
        Arc::make_mut(&mut self.exchanges)
    }

    /// Reads a cassette file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        if path.is_dir() {
            return Err(
                Error::invalid("this is a folder; name a cassette in it").about(path.display())
            );
        }
        let file = std::fs::File::open(path).map_err(|cause| Error::io("read", path, &cause))?;
        Self::read(file).map_err(|error| error.about(path.display()))
    }

    /// Reads a cassette from a stream, or from bytes. One that an older release wrote may hold secrets, which are
    /// scrubbed from this copy.
    pub fn read(reader: impl Read) -> Result<Self> {
        let stored = archive::read(reader)?;
        if stored.meta.scrubbed >= secrets::FINDER_VERSION {
            return Ok(stored);
        }
        // A scrubbed body gets a new hash, which would hide damage.
        stored.verify()?;
        Ok(redact::Secrets::default().redact(stored))
    }

    /// The cassette as the bytes of its file.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        archive::prepare(self, archive::Packing::Small)?.to_bytes()
    }

    /// Writes the cassette, creating its folder. The file is replaced whole or not at all, after any
    /// [`update`](Self::update) of it that is under way.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        CassetteFile::lock(path.as_ref())?.write(self)
    }

    /// Checks every body against its SHA-256, and returns how many there are.
    pub fn verify(&self) -> Result<usize> {
        archive::verify(self)
    }

    /// The cassette as a HAR 1.2 document.
    pub fn to_har(&self) -> Vec<u8> {
        self.exported(ExportFormat::Har)
    }

    /// The cassette as an uncompressed WARC 1.1 file.
    pub fn to_warc(&self) -> Vec<u8> {
        self.exported(ExportFormat::Warc)
    }

    /// The cassette as a `.warc.gz` file. Readers seek to a record, so each is compressed on its own.
    pub fn to_warc_gz(&self) -> Vec<u8> {
        self.exported(ExportFormat::WarcGz)
    }

    fn exported(&self, format: ExportFormat) -> Vec<u8> {
        let mut bytes = Vec::new();
        (self.export(format, &mut bytes)).expect("a vector takes any bytes");
        bytes
    }

    /// Writes it an exchange at a time.
    pub(crate) fn export(
        &self,
        format: ExportFormat,
        output: &mut dyn Write,
    ) -> std::io::Result<()> {
        match format {
            ExportFormat::Har => har::write(self, output),
            ExportFormat::Warc => warc::write(self, &mut |record| output.write_all(record)),
            ExportFormat::WarcGz => {
                warc::write(self, &mut |record| output.write_all(&coding::gzip(record)))
            }
        }
    }

    /// The address that the recording started from.
    pub fn url(&self) -> &str {
        self.meta.options.url.as_str()
    }

    /// When the recording was made, in RFC 3339 form.
    pub fn recorded_at(&self) -> String {
        self.meta.recorded_at.to_string()
    }

    /// The commit or release name given to the recording.
    pub fn label(&self) -> Option<&str> {
        self.meta.label.as_deref()
    }

    pub(crate) fn needs_journey(&self) -> Result<()> {
        if self.meta.options.journey {
            return Ok(());
        }
        Err(Error::invalid(
            "the cassette holds no journey to judge; record it again with --journey",
        ))
    }

    /// Stores a model's verdict on one persona's journey, in place of any earlier one.
    pub fn set_verdict(
        &mut self,
        persona: Persona,
        verdict: JourneyVerdict,
        reason: Option<&str>,
        model: Option<&str>,
    ) -> Result<()> {
        self.needs_journey()?;
        if persona == Persona::Protocol && self.meta.options.ucp.is_none() {
            return Err(Error::invalid(
                "the cassette holds no journey through UCP; record it again with --journey --ucp",
            ));
        }
        let stored = StoredVerdict {
            verdict,
            reason: reason.map(str::to_owned),
            model: model.map(str::to_owned),
        };
        self.meta.verdicts.insert(persona, stored);
        Ok(())
    }
}

/// Replaces `path` by way of a synced file beside it, so a crash leaves the old one whole.
pub(crate) fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    stream_atomically(path, |file| file.write_all(bytes))
}

/// The same, with whatever `write` writes.
pub(crate) fn stream_atomically(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> std::io::Result<()>,
) -> Result<()> {
    let attempt = || -> std::io::Result<()> {
        // Through a link, it is the linked file that is replaced.
        let path = std::fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let existing = std::fs::metadata(&path).ok();
        if existing.as_ref().is_some_and(|old| !old.is_file()) {
            // A device or a pipe can't be replaced, only written to.
            return write(&mut std::fs::File::create(&path)?);
        }
        let folder = path
            .parent()
            .filter(|folder| !folder.as_os_str().is_empty())
            .unwrap_or(Path::new("."));
        std::fs::create_dir_all(folder)?;
        // `create_new` honours the umask, where tempfile's own files are private.
        let mut file = tempfile::Builder::new()
            .prefix(".sitetape-")
            .make_in(folder, |name| std::fs::File::create_new(name))?;
        write(&mut file)?;
        if let Some(old) = existing {
            file.as_file().set_permissions(old.permissions())?;
        }
        file.as_file().sync_all()?;
        file.persist(&path).map(drop).map_err(|failed| failed.error)
    };
    attempt().map_err(|cause| Error::io("write", path, &cause))
}
