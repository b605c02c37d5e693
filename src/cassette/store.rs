//! Where the bodies of a large cassette wait: the first ones in memory, and the rest in a temporary file.

use std::io;
use std::sync::Arc;

use super::Body;
use super::spill::SpillFile;
use crate::error::{Error, ErrorKind, Result};

/// Most sites fit in this, and are not copied to the file and back.
const IN_MEMORY: usize = 64 << 20;
/// A page's results take about this much. A large site needs the memory for those, and not for a few of its bodies.
const MEMORY_FOR_A_PAGE: usize = 8 << 10;
/// A smaller page still gets that memory, since a trip to the file would add the most to its time.
const SMALL_BODY: usize = 4 << 10;

/// The memory that pages may take, as bodies or as trees.
#[derive(Default)]
pub(crate) struct Room {
    left: usize,
    for_results: usize,
}

impl Room {
    pub fn new(bytes: usize) -> Self {
        Self {
            left: bytes,
            for_results: 0,
        }
    }

    /// This many more pages are to come.
    pub fn leave_for(&mut self, pages: usize) {
        self.for_results += pages * MEMORY_FOR_A_PAGE;
    }

    /// Takes that many bytes for the page with this body. Returns whether there were as many.
    pub fn take(&mut self, bytes: usize, body: &Body) -> bool {
        let leaves_enough = |left: &usize| body.len() < SMALL_BODY || *left >= self.for_results;
        let left = self.left.checked_sub(bytes).filter(leaves_enough);
        left.map(|left| self.left = left).is_some()
    }

    pub fn give_back(&mut self, bytes: usize) {
        self.left += bytes;
    }
}

/// Takes bodies in, and bounds the memory that they use together.
pub(crate) struct BodyStore {
    room: Room,
    file: Option<Arc<SpillFile>>,
}

impl Default for BodyStore {
    fn default() -> Self {
        Self {
            room: Room::new(IN_MEMORY),
            file: None,
        }
    }
}

impl BodyStore {
    /// For bodies whose sizes are known. If all fit, no file is needed, however many they are.
    pub fn for_sizes(sizes: &[usize]) -> Self {
        let mut store = Self::default();
        if sizes.iter().sum::<usize>() > IN_MEMORY {
            store.leave_room_for(sizes.len());
        }
        store
    }

    /// This many more pages are to come.
    pub fn leave_room_for(&mut self, pages: usize) {
        self.room.leave_for(pages);
    }

    /// An equal body, which may be on disk.
    pub fn keep(&mut self, body: Body) -> Result<Body> {
        if self.room.take(body.len(), &body) {
            return Ok(body);
        }
        // A cassette needs the hash, which would later take another read.
        body.sha256();
        self.move_to_disk(&body)
    }

    /// An equal body on disk.
    pub fn move_to_disk(&mut self, body: &Body) -> Result<Body> {
        self.append(body).map_err(|cause| {
            let folder = std::env::temp_dir();
            let message = format!(
                "cannot keep the pages in {}: {cause}; free some space there, or name another folder in TMPDIR",
                folder.display()
            );
            Error::new(ErrorKind::Io, message).caused_by(cause)
        })
    }

    fn append(&mut self, body: &Body) -> io::Result<Body> {
        let file = match &self.file {
            Some(file) => file,
            None => self.file.insert(Arc::new(SpillFile::new()?)),
        };
        let offset = file.append(&body.read())?;
        Ok(body.moved_to(Arc::clone(file), offset))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_site_keeps_only_small_bodies_in_memory_unless_all_fit() {
        let needs_file = |sizes: &[usize]| {
            let mut store = BodyStore::for_sizes(sizes);
            store.keep(Body::new(vec![0; sizes[0]])).unwrap();
            store.file.is_some()
        };
        assert!(needs_file(&[12_000; 20_000]));
        assert!(!needs_file(&[6_000; 10_000]));
        assert!(!needs_file(&[2_000; 40_000]));
        assert!(!needs_file(&[500_000; 500]));
    }

    #[test]
    fn a_body_on_disk_reads_as_it_did_in_memory() {
        let mut store = BodyStore {
            room: Room::new(4),
            ..BodyStore::default()
        };
        let texts = ["tea", "oolong", "", "sencha"];
        let bodies = texts.map(|text| store.keep(Body::new(text.into())).unwrap());
        assert!(store.file.is_some());
        drop(store);
        for (body, text) in bodies.iter().zip(texts).rev() {
            assert_eq!(*body, Body::new(text.into()));
            assert_eq!(body.prefix(2), text.as_bytes()[..text.len().min(2)]);
        }
    }
}
