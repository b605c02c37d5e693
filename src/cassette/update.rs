//! Changing a cassette file while other programs may be changing it too.

use std::fs::{File, Metadata};
use std::io;
use std::path::Path;

use super::Cassette;
use crate::error::{Error, Result};

impl Cassette {
    /// Reads a cassette file, changes it and saves it, under a lock. Two updates at once take turns, so neither is
    /// lost. If `change` fails, the file stays as it was.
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
        let locked = lock(path).map_err(|cause| Error::io("lock", path, &cause))?;
        let mut cassette = Self::read(&locked).map_err(|error| error.about(path.display()))?;
        let output = change(&mut cassette)?;
        cassette.save(path)?;
        Ok(output)
    }
}

/// Saving puts a new file in the old one's place, so a lock that was waited for may be on a file that is gone.
fn lock(path: &Path) -> io::Result<File> {
    loop {
        let file = File::open(path)?;
        file.lock()?;
        if is_same_file(&file.metadata()?, &path.metadata()?) {
            return Ok(file);
        }
    }
}

#[cfg(unix)]
fn is_same_file(a: &Metadata, b: &Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    (a.dev(), a.ino()) == (b.dev(), b.ino())
}

#[cfg(not(unix))]
fn is_same_file(a: &Metadata, b: &Metadata) -> bool {
    (a.modified().ok(), a.len()) == (b.modified().ok(), b.len())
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
