//! Whatever stops a recording, the old cassette stays whole.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc;

use tempfile::TempDir;

use crate::raw_server;
use crate::support::SampleSite;

const OLD: &[u8] = include_bytes!("../../cassettes/shop.cassette");

fn old_cassette() -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("site.cassette");
    std::fs::write(&path, OLD).unwrap();
    (folder, path)
}

/// `record`, run by a shell after `preamble`.
fn record(preamble: &str, url: &str, path: &Path) -> Command {
    let mut command = Command::new("sh");
    command.args([
        "-c",
        &format!(r#"{preamble} exec "$@""#),
        "sh",
        env!("CARGO_BIN_EXE_sitetape"),
    ]);
    command
        .args(["record", url, "-o"])
        .arg(path)
        .stdout(Stdio::null());
    command
}

#[test]
fn a_kill_or_ctrl_c_while_recording() {
    for signal in ["KILL", "INT"] {
        let ((folder, path), (sender, under_way)) = (old_cassette(), mpsc::channel());
        let url = raw_server::serve(SampleSite::brochure(), "/AGENTS.md", move |_, stream| {
            let _ = sender.send(());
            io::copy(stream, &mut io::sink()).map(drop)
        });
        let mut child = record("", &url, &path).spawn().unwrap();
        under_way.recv().unwrap();
        // A shell's background jobs inherit an ignored SIGINT, so a kill follows in any case.
        let script = format!("kill -{signal} {0} && kill -KILL {0}", child.id());
        assert!(
            Command::new("sh")
                .args(["-c", &script])
                .status()
                .unwrap()
                .success()
        );
        assert!(!child.wait().unwrap().success());
        assert!(std::fs::read(&path).unwrap() == OLD);
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }
}

/// A limit on file size stops the write after its first block, by a signal or else by an error.
#[test]
fn a_kill_or_a_full_disk_in_the_middle_of_the_write() {
    let server = SampleSite::brochure().serve();
    let (_folder, path) = old_cassette();
    let killed = record("ulimit -c 0; ulimit -f 1;", &server.url(), &path)
        .output()
        .unwrap();
    assert!(!killed.status.success() && std::fs::read(&path).unwrap() == OLD);

    let (folder, path) = old_cassette();
    let full = record("trap '' XFSZ; ulimit -f 1;", &server.url(), &path)
        .output()
        .unwrap();
    let error = String::from_utf8_lossy(&full.stderr);
    assert!(
        full.status.code() == Some(2) && error.contains("cannot write"),
        "{error}"
    );
    assert!(std::fs::read(&path).unwrap() == OLD);
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}
