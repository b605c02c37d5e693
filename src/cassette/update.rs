//! Changing a cassette file while other programs may be changing it too.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use same_file::Handle;
use sha2::{Digest, Sha256};

use super::archive::{self, Packing};
use super::{Cassette, sha256_hex, stream_atomically};
use crate::error::{Error, Result};

impl Cassette {
    /// Reads a cassette file, changes it and saves it, under a lock. Two updates at once take turns, so neither is
    /// lost. If `change` fails, the file stays as it was. `change` must not itself save to that file.
    ///
    /// ```no_run
    /// use sitetape::{Cassette, JourneyVerdict, Persona};
    ///
    /// Cassette::update("shop.cassette", |cassette| {
    ///     cassette.set_verdict(Persona::Assistant, JourneyVerdict::Partial, Some("wrong size"), None)
    /// })?;
    /// # Ok::<(), sitetape::Error>(())
    /// ```
    pub fn update<T>(
        path: impl AsRef<Path>,
        change: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let path = path.as_ref();
        if !path.is_file() {
            // This gives the error that names what is there instead.
            Self::open(path)?;
        }
        let file = CassetteFile::lock(path)?;
        let mut cassette = Self::open(path)?;
        let output = change(&mut cassette)?;
        file.write(&cassette)?;
        Ok(output)
    }

    /// Whether the two differ at most in what is added to a recording later: verdicts, and what a mock fetched.
    pub(crate) fn is_same_recording(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|cassette| {
            let exchanges = cassette.exchanges.values();
            exchanges.filter(|exchange| !exchange.key.is_on_demand())
        });
        self.meta.recorded_at == other.meta.recorded_at
            && self.meta.label == other.meta.label
            && own.eq(others)
    }
}

/// Tells whether a file still has the bytes that it had.
#[derive(PartialEq)]
pub(crate) struct FileHash([u8; 32]);

impl FileHash {
    /// `None` if it can't be read, or not twice, as a pipe can't.
    pub fn of(path: &Path) -> Option<Self> {
        let file = path.is_file().then(|| File::open(path))?.ok()?;
        let mut reader = BufReader::with_capacity(128 << 10, file);
        let mut hasher = Sha256::new();
        while !reader.fill_buf().ok()?.is_empty() {
            hasher.update(reader.buffer());
            reader.consume(reader.buffer().len());
        }
        Some(Self(hasher.finalize().into()))
    }
}

/// The sole right to write a cassette's file, until this is dropped. Every writer takes it, and readers need none.
pub(crate) struct CassetteFile<'a> {
    path: &'a Path,
    _lock: Option<Lock>,
}

impl<'a> CassetteFile<'a> {
    /// Waits for any other writer.
    pub fn lock(path: &'a Path) -> Result<Self> {
        // A device or a pipe is written to and not replaced, and its folder is not ours to write in.
        let is_special = fs::metadata(path).is_ok_and(|found| !found.is_file());
        let lock = (!is_special).then(|| Lock::beside(path)).transpose();
        Ok(Self {
            path,
            _lock: lock.map_err(|cause| Error::io("write", path, &cause))?,
        })
    }

    /// `None` if nothing is stored there.
    pub fn read(&self) -> Result<Option<Cassette>> {
        let has_content =
            fs::metadata(self.path).is_ok_and(|found| found.is_file() && found.len() > 0);
        has_content.then(|| Cassette::open(self.path)).transpose()
    }

    pub fn write(&self, cassette: &Cassette) -> Result<()> {
        self.write_packed(cassette, Packing::Small)
    }

    /// The same for a file that the next run replaces.
    pub fn write_quickly(&self, cassette: &Cassette) -> Result<()> {
        self.write_packed(cassette, Packing::Quick)
    }

    fn write_packed(&self, cassette: &Cassette, packing: Packing) -> Result<()> {
        let archive = archive::prepare(cassette, packing)?;
        stream_atomically(self.path, |file| archive.write(file))
    }
}

/// A locked, empty file that exists only while it is held. The cassette itself can't be the lock, since saving
/// replaces it, and Windows replaces no file that is locked.
struct Lock {
    path: PathBuf,
    _held: Handle,
}

impl Lock {
    fn beside(cassette: &Path) -> io::Result<Self> {
        // Through a link, it is the linked file that is written.
        let cassette = fs::canonicalize(cassette).or_else(|_| std::path::absolute(cassette))?;
        let name = sha256_hex(cassette.file_name().unwrap_or_default().as_encoded_bytes());
        let path = cassette.with_file_name(format!(".sitetape-{}.lock", &name[..12]));
        fs::create_dir_all(path.parent().unwrap_or(&cassette))?;
        loop {
            let file = create(&path)?;
            match file.lock() {
                // Some network file systems have no locks. A cassette is still replaced whole there.
                Err(cause) if cause.kind() != io::ErrorKind::Unsupported => return Err(cause),
                _ => {}
            }
            // The writer that we waited for has removed this file, and a third may have made a new one.
            let held = Handle::from_file(file)?;
            if Handle::from_path(&path).is_ok_and(|current| current == held) {
                return Ok(Self { path, _held: held });
            }
        }
    }
}

/// Windows denies access to a file that is removed until all who waited for it have closed it.
fn create(path: &Path) -> io::Result<File> {
    let mut tries = if cfg!(windows) { 100 } else { 1 };
    loop {
        tries -= 1;
        match File::create(path) {
            Err(cause) if cause.kind() == io::ErrorKind::PermissionDenied && tries > 0 => {
                std::thread::sleep(std::time::Duration::from_millis(20));
            }
            opened => return opened,
        }
    }
}

impl Drop for Lock {
    /// The file goes while it is still locked. If it stays, as after a crash, the next writer takes it over.
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cassette::{Environment, Meta, Options};

    #[test]
    fn updates_at_once_are_all_kept() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("shop.cassette");
        let url = "https://tea.example".parse().unwrap();
        let meta = Meta::new(Options::new(url, Environment::Deployed), Default::default());
        Cassette::new(meta).save(&path).unwrap();
        let add_edit = |cassette: &mut Cassette| {
            std::thread::sleep(std::time::Duration::from_millis(10));
            cassette.meta.edits.push("one more".to_owned());
            Ok(())
        };
        std::thread::scope(|scope| {
            for _ in 0..6 {
                scope.spawn(|| Cassette::update(&path, add_edit).unwrap());
            }
        });
        assert_eq!(Cassette::open(&path).unwrap().meta.edits.len(), 6);
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }
}
