//! A response body, shared between exchanges and rebuilt or read from disk only when something reads it.

use std::any::Any;
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::{self, Write};
use std::io;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use sha2::{Digest, Sha256};
use url::Url;

use super::delta::Delta;
use super::redact::found::Found;
use super::spill::SpillFile;

#[derive(Clone)]
pub(crate) struct Body(Arc<Stored>);

struct Stored {
    len: usize,
    content: Content,
    /// What `bytes` rebuilt or read from disk.
    kept: OnceLock<Vec<u8>>,
    /// For a loaded body this is the manifest's claim, which `verify` tests.
    sha256: OnceLock<String>,
    may_refresh: OnceLock<bool>,
    /// What the finder of secrets saw in it.
    secrets: OnceLock<Vec<Found>>,
    /// What one reader made of it at each of its URLs, for the next.
    left: Mutex<Leftovers>,
}

type Leftovers = BTreeMap<Box<str>, Box<dyn Any + Send>>;

enum Content {
    Bytes(Arc<Vec<u8>>),
    NearCopy(Body, Delta),
    /// With its offset.
    OnDisk(Arc<SpillFile>, u64),
}

impl Body {
    fn of(content: Content, len: usize) -> Self {
        Self(Arc::new(Stored {
            len,
            content,
            kept: OnceLock::new(),
            sha256: OnceLock::new(),
            may_refresh: OnceLock::new(),
            secrets: OnceLock::new(),
            left: Mutex::default(),
        }))
    }

    pub fn new(bytes: Vec<u8>) -> Self {
        let len = bytes.len();
        Self::of(Content::Bytes(bytes.into()), len)
    }

    pub(super) fn near_copy(base: Body, delta: Delta) -> Self {
        let len = delta.output_len();
        Self::of(Content::NearCopy(base, delta), len)
    }

    /// The same body, once its bytes are written to that place. Its hash goes along, if that is known.
    pub(super) fn moved_to(&self, file: Arc<SpillFile>, offset: u64) -> Self {
        let moved = Self::of(Content::OnDisk(file, offset), self.len());
        match self.0.sha256.get() {
            Some(sha256) => moved.claiming(sha256.clone()),
            None => moved,
        }
    }

    pub(super) fn claiming(self, sha256: String) -> Self {
        self.0.sha256.get_or_init(|| sha256);
        self
    }

    /// The bytes, which then stay in memory for as long as the body lives. Whatever goes through a crawl's pages
    /// uses `read`.
    pub fn bytes(&self) -> &[u8] {
        match &self.0.content {
            Content::Bytes(bytes) => bytes,
            _ => self.0.kept.get_or_init(|| self.read().into_owned()),
        }
    }

    /// The bytes, for one look. They are empty if the temporary file fails, which `try_read` reports.
    pub fn read(&self) -> Cow<'_, [u8]> {
        self.try_read().unwrap_or_default()
    }

    pub fn try_read(&self) -> io::Result<Cow<'_, [u8]>> {
        self.read_up_to(self.len())
    }

    /// The bytes, for a reader who keeps them. Those that are in memory are not copied.
    pub fn share(&self) -> io::Result<Arc<Vec<u8>>> {
        match &self.0.content {
            Content::Bytes(bytes) => Ok(Arc::clone(bytes)),
            _ => Ok(self.try_read()?.into_owned().into()),
        }
    }

    /// The first `len` bytes, or all of a shorter body, without rebuilding the rest.
    pub fn prefix(&self, len: usize) -> Vec<u8> {
        self.read_up_to(len.min(self.len()))
            .unwrap_or_default()
            .into_owned()
    }

    /// Shows its bytes as consecutive pieces, so that a near copy need not be put together.
    pub fn with_pieces<T>(&self, look: impl FnOnce(&[&[u8]]) -> T) -> T {
        if let Content::NearCopy(base, delta) = &self.0.content
            && let Ok(base) = base.try_read()
        {
            return look(&Vec::from_iter(delta.pieces(&base)));
        }
        look(&[&self.read()])
    }

    fn read_up_to(&self, len: usize) -> io::Result<Cow<'_, [u8]>> {
        Ok(match (&self.0.content, self.0.kept.get()) {
            (Content::Bytes(bytes), _) => Cow::Borrowed(&bytes[..len]),
            (_, Some(bytes)) => Cow::Borrowed(&bytes[..len]),
            (Content::NearCopy(base, delta), None) => {
                delta.apply_up_to(&base.try_read()?, len).into()
            }
            (Content::OnDisk(file, offset), None) => file.read(*offset, len)?.into(),
        })
    }

    pub fn len(&self) -> usize {
        self.0.len
    }

    pub fn sha256(&self) -> &str {
        self.0.sha256.get_or_init(|| sha256_hex(&self.read()))
    }

    /// Whether it may have a refresh tag, as `search` says the first time. Every fetch of a page asks this, and
    /// would otherwise read the whole body again.
    pub fn may_refresh(&self, search: impl FnOnce() -> bool) -> bool {
        // The search may ask another body, so it runs outside the lock, where two threads can't wait for each other.
        self.0.may_refresh.get().copied().unwrap_or_else(|| {
            let found = search();
            *self.0.may_refresh.get_or_init(|| found)
        })
    }

    /// The secrets in it, as `search` gives them the first time.
    pub(super) fn secrets(&self, search: impl FnOnce() -> Vec<Found>) -> &[Found] {
        self.0.secrets.get_or_init(search)
    }

    /// Spares it the search for secrets. The echoes of those that are found elsewhere are still scrubbed from it.
    pub fn mark_clean(&self) {
        self.secrets(Vec::new);
    }

    fn left(&self) -> MutexGuard<'_, Leftovers> {
        self.0.left.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Keeps what was parsed from it at a URL until someone takes that. A body never changes, so that is never stale.
    pub fn leave(&self, url: &Url, parsed: impl Any + Send) {
        self.left().insert(url.as_str().into(), Box::new(parsed));
    }

    pub fn take_left<T: Any>(&self, url: &Url) -> Option<T> {
        let mut left = self.left();
        let parsed = left.remove(url.as_str())?;
        if left.is_empty() {
            // A map keeps its last node until it is cleared.
            left.clear();
        }
        Some(*parsed.downcast().ok()?)
    }

    /// Whether it has a living clone.
    pub fn is_shared(&self) -> bool {
        Arc::strong_count(&self.0) > 1
    }

    /// Equal for clones of one body, while one of them lives.
    pub fn identity(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }
}

impl PartialEq for Body {
    fn eq(&self, other: &Self) -> bool {
        match (self.0.sha256.get(), other.0.sha256.get()) {
            (Some(own), Some(theirs)) if own != theirs => false,
            _ => {
                self.identity() == other.identity()
                    || (self.len() == other.len() && self.read() == other.read())
            }
        }
    }
}

impl fmt::Debug for Body {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Body({} bytes)", self.len())
    }
}

pub(crate) fn sha256_hex(bytes: &[u8]) -> String {
    Sha256::digest(bytes)
        .iter()
        .fold(String::with_capacity(64), |mut hex, byte| {
            let _ = write!(hex, "{byte:02x}");
            hex
        })
}
