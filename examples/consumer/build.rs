//! Copies the README's Rust blocks to where `lib.rs` includes them.

use std::{env, fs, io, path::Path};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=../../README.md");
    let readme = fs::read_to_string("../../README.md")?;
    let blocks: String = readme
        .split("```rust")
        .skip(1)
        .filter_map(|rest| rest.split("```").next())
        .collect();
    assert!(blocks.contains("#[test]"), "the README has no Rust test");
    let out = env::var("OUT_DIR").map_err(io::Error::other)?;
    fs::write(
        Path::new(&out).join("readme.rs"),
        blocks.replace("\"cassettes/", "\"../../cassettes/"),
    )
}
