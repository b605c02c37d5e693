//! A response body, shared between exchanges and rebuilt only when something reads it.

use std::fmt::{self, Write};
use std::sync::{Arc, OnceLock};

use sha2::{Digest, Sha256};

use super::delta::Delta;

#[derive(Clone)]
pub(crate) struct Body(Arc<Stored>);

struct Stored {
    len: usize,
    bytes: OnceLock<Vec<u8>>,
    near_copy: Option<(Body, Delta)>,
    /// For a loaded body this is the manifest's claim, which `verify` tests.
    sha256: OnceLock<String>,
}

impl Body {
    pub fn new(bytes: Vec<u8>) -> Self {
        Self(Arc::new(Stored {
            len: bytes.len(),
            bytes: bytes.into(),
            near_copy: None,
            sha256: OnceLock::new(),
        }))
    }

    pub(super) fn near_copy(base: Body, delta: Delta) -> Self {
        Self(Arc::new(Stored {
            len: delta.output_len(),
            bytes: OnceLock::new(),
            near_copy: Some((base, delta)),
            sha256: OnceLock::new(),
        }))
    }

    pub(super) fn claiming(self, sha256: String) -> Self {
        self.0.sha256.get_or_init(|| sha256);
        self
    }

    pub fn bytes(&self) -> &[u8] {
        self.0.bytes.get_or_init(|| {
            self.0
                .near_copy
                .as_ref()
                .map(|(base, delta)| delta.apply(base.bytes()))
                .unwrap_or_default()
        })
    }

    /// The first `len` bytes, or all of a shorter body, without rebuilding the rest.
    pub fn prefix(&self, len: usize) -> Vec<u8> {
        match &self.0.near_copy {
            Some((base, delta)) => delta.apply_up_to(base.bytes(), len),
            None => self.bytes()[..len.min(self.len())].to_vec(),
        }
    }

    pub fn len(&self) -> usize {
        self.0.len
    }

    pub fn sha256(&self) -> &str {
        self.0.sha256.get_or_init(|| sha256_hex(self.bytes()))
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
                    || (self.len() == other.len() && self.bytes() == other.bytes())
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
