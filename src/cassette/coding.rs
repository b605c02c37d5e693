//! Undoing `Content-Encoding`, within a limit.

use std::io::{self, Read};

use super::{Cut, Headers, Response};

/// The largest decoded body of a page or a document.
pub(crate) const BODY_LIMIT: usize = 16 << 20;
/// The largest decoded sitemap, feed or llms-full.txt.
pub(crate) const BULK_LIMIT: usize = 64 << 20;

/// A response from the bytes that came over the wire. `cut` says why those are not all of them.
pub(crate) fn decode_response(
    status: u16,
    headers: Headers,
    wire: Vec<u8>,
    cut: Option<Cut>,
    limit: usize,
) -> Response {
    let wire_size = wire.len() as u64;
    let codings: Vec<String> = headers
        .all("content-encoding")
        .flat_map(|line| line.split(','))
        .map(|name| name.trim().to_ascii_lowercase())
        .collect();
    let mut body = wire;
    let mut cut = cut;
    // The answer to a HEAD names the coding of a body that it doesn't have.
    for coding in codings
        .iter()
        .rev()
        .take(if wire_size == 0 { 0 } else { 4 })
    {
        let mut decoded = Vec::new();
        match undo(coding, &body)
            .map(|reader| reader.take(limit as u64 + 1).read_to_end(&mut decoded))
        {
            None => {}
            Some(Ok(_)) => body = decoded,
            // A stream that stops early can't end well; what it gave so far is the body.
            Some(Err(_)) if cut.is_some() => body = decoded,
            Some(Err(_)) if is_gzip_with_trailer(&body, decoded.len()) => body = decoded,
            Some(Err(_)) => {
                cut = Some(Cut::Undecodable);
                break;
            }
        }
    }
    if body.len() > limit {
        body.truncate(limit);
        cut = Some(Cut::TooLarge);
    }
    body.shrink_to_fit();
    Response {
        wire_size: Some(wire_size),
        cut,
        ..Response::new(status, headers, body)
    }
}

/// Whether a whole gzip stream of that length is followed by stray output, which browsers ignore.
fn is_gzip_with_trailer(bytes: &[u8], decoded_len: usize) -> bool {
    let mut first = flate2::bufread::GzDecoder::new(bytes);
    io::copy(&mut first, &mut io::sink()).is_ok_and(|len| len == decoded_len as u64)
        && !is_gzip(first.into_inner())
}

/// `None` when there is nothing to undo. Like browsers, that includes labels such as `utf-8`.
fn undo<'a>(coding: &str, bytes: &'a [u8]) -> Option<Box<dyn Read + 'a>> {
    Some(match (coding, bytes) {
        (_, []) => return None,
        ("gzip" | "x-gzip", _) => Box::new(flate2::read::MultiGzDecoder::new(bytes)),
        // Servers disagree on whether "deflate" has a zlib header.
        ("deflate", [first, ..]) if first & 0x0f == 8 => {
            Box::new(flate2::read::ZlibDecoder::new(bytes))
        }
        ("deflate", _) => Box::new(flate2::read::DeflateDecoder::new(bytes)),
        ("br", _) => Box::new(brotli_decompressor::Decompressor::new(bytes, 8 << 10)),
        ("zstd", _) => Box::new(zstd::Decoder::new(bytes).ok()?),
        _ => return None,
    })
}

pub(crate) fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packed = Vec::new();
    let mut encoder = flate2::read::GzEncoder::new(bytes, flate2::Compression::default());
    encoder
        .read_to_end(&mut packed)
        .expect("a slice can be read");
    packed
}

/// The content of a gzip file, or `None` if the bytes are not one. It fails once it is past `limit`.
pub(crate) fn gunzip(bytes: &[u8], limit: usize) -> io::Result<Option<Vec<u8>>> {
    if !is_gzip(bytes) {
        return Ok(None);
    }
    let mut inflated = Vec::new();
    flate2::read::MultiGzDecoder::new(bytes)
        .take(limit as u64 + 1)
        .read_to_end(&mut inflated)?;
    if inflated.len() > limit {
        return Err(io::Error::new(
            io::ErrorKind::FileTooLarge,
            format!("it inflates to over {} MiB", limit >> 20),
        ));
    }
    Ok(Some(inflated))
}

fn is_gzip(bytes: &[u8]) -> bool {
    bytes.starts_with(&[0x1f, 0x8b])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decode(coding: &str, wire: &[u8], limit: usize) -> (Vec<u8>, Option<Cut>) {
        let response = decode_response(
            200,
            [("content-encoding", coding)].into_iter().collect(),
            wire.to_vec(),
            None,
            limit,
        );
        (response.body.bytes().to_vec(), response.cut)
    }

    #[test]
    fn each_coding_is_undone_once() {
        assert_eq!(decode("gzip", &gzip(b"tea"), 99), (b"tea".to_vec(), None));
        assert_eq!(
            decode("GZIP", &gzip(&gzip(b"tea")), 99),
            (gzip(b"tea"), None)
        );
        assert_eq!(
            decode(
                "gzip, zstd",
                &zstd::encode_all(&gzip(b"tea")[..], 1).unwrap(),
                99
            ),
            (b"tea".to_vec(), None)
        );
        assert_eq!(
            decode("br", b"\x0b\x01\x80tea\x03", 99),
            (b"tea".to_vec(), None)
        );
    }

    #[test]
    fn an_empty_body_is_not_decoded_and_junk_is_kept() {
        assert_eq!(decode("gzip", b"", 99), (Vec::new(), None));
        assert_eq!(
            decode("br", b"<html>junk", 99),
            (b"<html>junk".to_vec(), Some(Cut::Undecodable))
        );
    }

    #[test]
    fn stray_output_after_gzip_is_ignored_but_half_a_stream_is_not() {
        let whole = gzip(b"tea");
        assert_eq!(
            decode("gzip", &[&whole[..], b"\n<!-- cached -->"].concat(), 99),
            (b"tea".to_vec(), None)
        );
        assert_eq!(
            decode("gzip", &whole[..whole.len() - 9], 99).1,
            Some(Cut::Undecodable)
        );
    }

    #[test]
    fn a_bomb_is_cut_at_the_limit() {
        assert_eq!(
            decode("gzip", &gzip(&vec![0; 1 << 20]), 4),
            (vec![0; 4], Some(Cut::TooLarge))
        );
    }
}
