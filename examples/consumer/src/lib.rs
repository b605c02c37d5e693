//! The README's Rust examples, as tests.

#[cfg(test)]
include!(concat!(env!("OUT_DIR"), "/readme.rs"));
