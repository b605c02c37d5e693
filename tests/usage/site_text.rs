//! A site's text stays text in what the commands print.

use crate::run_in;

#[test]
fn a_page_cannot_command_a_runner_or_hide_words_from_a_reader() {
    let folder = tempfile::tempdir().unwrap();
    let text = "\n::error::forged\r::warning::forged\n ##[error]forged \u{e0041}\u{202e}\u{1b}[2J";
    let page =
        format!("<!doctype html><meta name=robots content='noindex, {text}'><h1>{text}</h1>");
    std::fs::create_dir(folder.path().join("dist")).unwrap();
    std::fs::write(folder.path().join("dist/index.html"), page).unwrap();
    for command in [
        &["record", "dist", "-o", "a.cassette", "-v"][..],
        &["inspect", "a.cassette", "/"],
        &["score", "a.cassette", "--format", "prompt"],
        &["score", "a.cassette", "--format", "markdown"],
    ] {
        let (_, printed, _) = run_in(folder.path(), command);
        let mut lines = printed.split(['\n', '\r']);
        assert!(
            printed.contains("forged")
                && !lines.any(|line| line.trim_start().starts_with("::"))
                && !printed.contains("##[")
                && !printed.contains(['\u{e0041}', '\u{202e}', '\u{1b}']),
            "{command:?}: {printed}"
        );
    }
}
