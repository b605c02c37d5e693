//! What users bring: cassettes, captures, and two versions of a text.

use super::assert_places;
use crate::cassette::{Headers, coding};
use crate::diff::hunks;
use crate::{Cassette, Import};

/// Small, so that a bomb reaches it quickly.
const BODY_LIMIT: usize = 1 << 20;

/// A cassette's tar archive. It is compressed here, since no fuzzer would hit on zstd's checksum.
pub fn cassette(tar: &[u8]) {
    if let Ok(cassette) = Cassette::read(&*zstd::encode_all(tar, 1).expect("a slice can be read")) {
        let _ = (cassette.verify(), cassette.score());
    }
}

/// A HAR or WARC file. What is imported can be saved, and opens again.
pub fn capture(bytes: &[u8]) {
    if let Ok(cassette) = Import::new().redact("s3cr3t/value").read(bytes) {
        let saved = cassette.to_bytes().expect("a small import can be saved");
        assert_eq!(
            Cassette::read(&*saved).expect("a saved import opens"),
            cassette
        );
    }
}

/// A body on the wire. Its first byte picks the `Content-Encoding`.
pub fn content_coding(bytes: &[u8]) {
    const CODINGS: [&str; 5] = ["gzip", "deflate", "br", "zstd", "deflate, gzip"];
    let Some((choice, wire)) = bytes.split_first() else {
        return;
    };
    let headers: Headers = [(
        "content-encoding",
        CODINGS[usize::from(*choice) % CODINGS.len()],
    )]
    .into_iter()
    .collect();
    assert!(
        coding::decode_response(200, headers, wire.to_vec(), None, BODY_LIMIT)
            .body
            .len()
            <= BODY_LIMIT
    );
}

/// Two texts with a NUL between them.
pub fn hunks(bytes: &[u8]) {
    let both = String::from_utf8_lossy(bytes);
    let (old, new) = both.split_once('\0').unwrap_or((&both, ""));
    for hunk in hunks::find(old, new) {
        assert_places(old, [hunk.old.clone()]);
        assert_places(new, [hunk.new.clone()]);
        hunks::quote(&old[hunk.old], &new[hunk.new]);
    }
}
