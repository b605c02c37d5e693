//! With default settings, the binary writes no key of the site's into any file, report or log.

use std::path::Path;
use std::process::Command;
use std::sync::atomic::{AtomicU64, Ordering};

use proptest::prelude::*;
use serde_json::{Value, json};
use sitetape::Cassette;
use sitetape::report::State;
use tempfile::TempDir;

use crate::har_file::{entry, har, with};
use crate::inspect::{entries, moved, states};
use crate::support::{Reply, SampleSite, Server};

/// A working directory, and all that the binary has printed in it.
struct Project {
    folder: TempDir,
    printed: String,
}

impl Project {
    fn new() -> Self {
        Self {
            folder: tempfile::tempdir().unwrap(),
            printed: String::new(),
        }
    }

    #[track_caller]
    fn run_with(&mut self, variables: &[(&str, &str)], args: &[&str]) -> String {
        let mut command = Command::new(env!("CARGO_BIN_EXE_sitetape"));
        command
            .current_dir(&self.folder)
            .envs(variables.iter().copied());
        let done = command.args(args).output().unwrap();
        let text = String::from_utf8_lossy(&[&done.stdout[..], &done.stderr].concat()).into_owned();
        assert!(done.status.success(), "{args:?}: {text}");
        self.printed += &text;
        String::from_utf8_lossy(&done.stdout).into_owned()
    }

    #[track_caller]
    fn run(&mut self, args: &[&str]) -> String {
        self.run_with(&[], args)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        let path = self.folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }

    fn open(&self, name: &str) -> Cassette {
        Cassette::open(self.folder.path().join(name)).unwrap()
    }

    /// Shows a cassette in every way that there is.
    fn show(&mut self, cassette: &str) {
        for format in ["json", "html", "sarif"] {
            self.run(&["score", cassette, "--format", format]);
        }
        self.run(&["inspect", cassette]);
        self.run(&["inspect", cassette, "/"]);
        self.run(&["export", cassette, "-o", "export.har"]);
        self.run(&["export", cassette, "-o", "export.warc"]);
    }

    /// What it has printed, and its files, with cassettes unpacked.
    fn written(&self) -> String {
        fn text_of(path: &Path) -> String {
            if path.is_dir() {
                return path
                    .read_dir()
                    .unwrap()
                    .map(|own| text_of(&own.unwrap().path()))
                    .collect();
            }
            let bytes = std::fs::read(path).unwrap();
            String::from_utf8_lossy(&zstd::decode_all(&bytes[..]).unwrap_or(bytes)).into_owned()
        }
        text_of(self.folder.path()) + &self.printed
    }

    #[track_caller]
    fn assert_holds_none(&self, secrets: &[impl AsRef<str>]) {
        let written = self.written();
        let leaked = secrets
            .iter()
            .map(AsRef::as_ref)
            .filter(|secret| written.contains(secret));
        assert_eq!(Vec::from_iter(leaked), [""; 0]);
    }
}

/// Letters and digits that are evenly spread, as a generator's are.
fn random(seed: u64, len: usize) -> String {
    const ALPHABET: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
    let draw = |index| {
        let start = (seed.wrapping_mul(1000).wrapping_add(index as u64))
            .wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let mixed = (start ^ (start >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        char::from(ALPHABET[(mixed ^ (mixed >> 27)) as usize % ALPHABET.len()])
    };
    (1..=len).map(draw).collect()
}

/// The texts with a new key for each `<N>`, of that length, and the keys.
fn plant(texts: &[&str], seed: u64) -> (Vec<String>, Vec<String>) {
    let mut keys = Vec::new();
    let marks = regex::Regex::new(r"<(\d+)>").unwrap();
    let planted = texts.iter().map(|text| {
        let fill = |mark: &regex::Captures<'_>| {
            keys.push(random(
                seed.wrapping_add(keys.len() as u64),
                mark[1].parse().unwrap(),
            ));
            keys[keys.len() - 1].clone()
        };
        marks.replace_all(text, fill).into_owned()
    });
    (planted.collect(), keys)
}

const LASTING: [&str; 6] = [
    "<script>const user = 'eyJ<20>.eyJ<40>.<43>'</script>",
    "<code>sk_live_<24></code>",
    "<code>ghp_<36></code>",
    "<pre>-----BEGIN PRIVATE KEY-----\n<64>\n<64>\n-----END PRIVATE KEY-----</pre>",
    r#"<script type="application/json">{"api_key": "<32>"}</script>"#,
    r#"<a href="/about?access_token=<32>">Preview</a>"#,
];
const PER_REQUEST: [&str; 2] = [
    r#"<meta name="csrf-token" content="<43>">"#,
    r#"<img alt="Tea" src="/leaf.svg?w=9&amp;X-Amz-Signature=<40>">"#,
];
const MANUAL: &str =
    "<pre>curl -H 'Authorization: Bearer YOUR_API_KEY' /v1?api_key=YOUR_API_KEY</pre>";

/// The brochure with keys in its home page. The n-th request's own keys have the seed `n * 10`.
fn site_with_keys() -> Server {
    let requests = AtomicU64::new(1);
    let lasting = plant(&LASTING, 0).0.concat();
    let site =
        SampleSite::brochure().replace("/", "</main>", &format!("{lasting}{MANUAL}FRESH</main>"));
    let site = site.rule(move |request, mut reply| {
        if request.path() == "/" {
            let fresh = plant(&PER_REQUEST, requests.fetch_add(1, Ordering::Relaxed) * 10).0;
            reply.body = String::from_utf8_lossy(&reply.body)
                .replace("FRESH", &fresh.concat())
                .into();
        }
        match request.target.as_str() {
            "/llms.txt" => {
                let signature = random(requests.load(Ordering::Relaxed) * 10 + 5, 40);
                Reply::redirect(302, &format!("/llms.txt?Signature={signature}"))
            }
            signed if signed.starts_with("/llms.txt?") => Reply::new(200, "text/plain", reply.body),
            _ => reply,
        }
    });
    site.serve()
}

fn keys_of(server: &Server) -> Vec<String> {
    let homes = server
        .log()
        .iter()
        .filter(|request| request.path() == "/")
        .count() as u64;
    let fresh = (1..=homes).flat_map(|request| plant(&PER_REQUEST, request * 10).1);
    let targets = server.log().into_iter().map(|request| request.target);
    let signatures =
        targets.filter_map(|target| Some(target.split_once("?Signature=")?.1.to_owned()));
    fresh
        .chain(signatures)
        .chain(plant(&LASTING, 0).1)
        .collect()
}

#[test]
fn init_keeps_no_key_of_the_home_page_and_the_next_check_sees_no_change() {
    let (server, mut project) = (site_with_keys(), Project::new());
    let baseline = "cassettes/site.baseline.cassette";
    project.run(&[
        "init",
        &server.url(),
        "-H",
        "Authorization: Bearer tok-4711",
    ]);
    project.run_with(&[("SITE_AUTHORIZATION", "Bearer tok-4711")], &["check"]);
    project.show(baseline);
    project.assert_holds_none(&keys_of(&server));
    project.assert_holds_none(&["tok-4711"]);

    let home = project.run(&["inspect", baseline, "/"]);
    assert!(home.contains(MANUAL));
    assert_eq!(
        project.run(&["inspect", baseline]),
        project.run(&["inspect", "cassettes/site.cassette"])
    );
    // The redirect still leads to the file that was fetched. The check gives part of its points after any redirect.
    assert!(project.written().contains("/llms.txt?Signature=REDACTED"));
    assert_eq!(states(&project.open(baseline))["llms-txt"], State::Partial);
}

#[test]
fn no_cookie_of_305_pages_is_kept_where_a_later_page_echoes_it() {
    let cookies = Vec::from_iter((0..305).map(|page| random(page, 24)));
    let issued = cookies.clone();
    let server = Server::start(move |request| {
        let page = |body: &str| Reply::html(200, format!("<title>Tea</title><h1>Tea</h1>{body}"));
        match request.path().strip_prefix("/p/").map(str::parse::<usize>) {
            Some(Ok(number)) => page(&format!("Tea {number}"))
                .header("set-cookie", &format!("sid={}", issued[number])),
            _ if request.path() == "/zeta" => page(&issued.join(" ")),
            _ if request.path() == "/" => {
                let links = String::from_iter(
                    (0..305).map(|number| format!("<a href=/p/{number}>Tea</a>")),
                );
                page(&format!("{links}<a href=/zeta>Last</a>"))
            }
            _ => Reply::html(404, "Gone"),
        }
    });
    let mut project = Project::new();
    project.run(&[
        "record",
        &server.url(),
        "--pages",
        "all",
        "-o",
        "a.cassette",
    ]);
    assert_eq!(
        project
            .run(&["inspect", "a.cassette", "/zeta", "--client", "browser"])
            .matches("REDACTED")
            .count(),
        305
    );
    project.assert_holds_none(&cookies);
}

#[test]
#[cfg(unix)]
fn init_writes_a_variable_for_a_token_in_the_start_command() {
    let mut project = Project::new();
    project.write("page.html", crate::har_file::HOME);
    project.write(
        "build.sh",
        r#"test "${#API_TOKEN}" = 8 && mkdir -p dist && cp page.html dist/index.html"#,
    );
    let told = project.run(&[
        "init",
        "./dist",
        "--start",
        "API_TOKEN=tok-4711 sh build.sh",
    ]);
    assert!(told.contains("Set API_TOKEN") && project.written().contains("${API_TOKEN}"));
    project.run_with(&[("API_TOKEN", "tok-4711")], &["check"]);
    project.assert_holds_none(&["tok-4711"]);
}

#[test]
fn an_import_keeps_no_card_number_and_no_token_of_a_nuxt_payload() {
    let nuxt = r#"<script type="application/json" id="__NUXT_DATA__">[{"state":1},{"token":2},"<32>"]</script>"#;
    let (pages, keys) = plant(&[nuxt, "<p>Paid with 4111 1111 1111 1111"], 7);
    let pages = pages.iter().enumerate();
    let capture = tempfile::NamedTempFile::new().unwrap();
    let pages = pages
        .map(|(index, page)| entry(&format!("https://tea.example/{index}"), "text/html", page));
    std::fs::write(&capture, har(pages)).unwrap();
    let mut project = Project::new();
    project.run(&[
        "import",
        capture.path().to_str().unwrap(),
        "-o",
        "a.cassette",
    ]);
    assert!(project.written().contains("Paid with REDACTED"));
    project.assert_holds_none(&[&keys[0], "4111 1111"]);
}

#[test]
fn a_cassette_of_a_folder_elsewhere_does_not_say_where_that_is() {
    let (site, mut project) = (Project::new(), Project::new());
    site.write("ann-example/dist/index.html", crate::har_file::HOME);
    let folder = site.folder.path().join("ann-example/dist");
    project.run(&["record", folder.to_str().unwrap(), "-o", "a.cassette"]);
    assert!(!crate::inspect::unpacked(&project.open("a.cassette")).contains("ann-example"));
}

/// The cassette as a release with no finder would have written it: with each `REDACTED` of its bodies a key.
fn as_an_older_release_wrote(cassette: &Cassette, keys: &[String]) -> Vec<u8> {
    use sha2::Digest;
    let tar = zstd::decode_all(&cassette.to_bytes().unwrap()[..]).unwrap();
    let mut files = Vec::from_iter(tar::Archive::new(&tar[..]).entries().unwrap().map(|file| {
        let mut file = file.unwrap();
        (
            file.path().unwrap().display().to_string(),
            std::io::read_to_string(&mut file).unwrap(),
        )
    }));
    let mut manifest: Value = serde_json::from_str(&files[0].1).unwrap();
    assert!(
        manifest
            .as_object_mut()
            .unwrap()
            .remove("scrubbed")
            .is_some()
    );
    let mut manifest = manifest.to_string();
    for (path, body) in files[1..]
        .iter_mut()
        .filter(|(_, body)| body.contains("REDACTED"))
    {
        let (old_hash, old_len) = (path.replace("bodies/", ""), body.len());
        *body = keys
            .iter()
            .fold(body.clone(), |body, key| body.replacen("REDACTED", key, 1));
        let hash = String::from_iter(
            sha2::Sha256::digest(&body)
                .iter()
                .map(|byte| format!("{byte:02x}")),
        );
        let listed = |len| format!(r#""sha256":"{old_hash}","size":{len}"#);
        manifest = manifest
            .replace(&listed(old_len), &listed(body.len()))
            .replace(&old_hash, &hash);
        *path = format!("bodies/{hash}");
    }
    files[0].1 = manifest;
    let mut archive = tar::Builder::new(Vec::new());
    for (path, text) in files {
        let mut header = tar::Header::new_ustar();
        header.set_size(text.len() as u64);
        archive
            .append_data(&mut header, path, text.as_bytes())
            .unwrap();
    }
    zstd::encode_all(&archive.into_inner().unwrap()[..], 1).unwrap()
}

#[test]
fn an_older_cassette_shows_no_key_and_no_change() {
    let keys = plant(&["sk_live_<24>", "<32>"], 3).0;
    let title = format!(
        r#"<title>{}</title><meta name="csrf-token" content="{}"><title>"#,
        keys[0], keys[1]
    );
    let server = SampleSite::brochure()
        .replace("/", "<title>", &title)
        .serve();
    let mut project = Project::new();
    project.run(&["record", &server.url(), "-o", "new.cassette"]);
    let old = as_an_older_release_wrote(&project.open("new.cassette"), &keys);
    assert!(String::from_utf8_lossy(&zstd::decode_all(&old[..]).unwrap()).contains(&keys[1]));
    let elsewhere = Project::new();
    elsewhere.write("old.cassette", old);
    let old = elsewhere
        .folder
        .path()
        .join("old.cassette")
        .display()
        .to_string();
    project.show(&old);
    project.run(&["verify", &old]);
    let diff = |project: &mut Project, before| {
        project.run(&["diff", before, "new.cassette", "--format", "json"])
    };
    assert_eq!(diff(&mut project, &old), diff(&mut project, "new.cassette"));
    project.assert_holds_none(&keys);
    assert_eq!(
        entries(&elsewhere.open("old.cassette")),
        entries(&project.open("new.cassette"))
    );
}

#[test]
fn scrubbing_changes_no_verdict_and_no_link_that_is_followed() {
    let record = |key: &str| {
        let links = format!(
            r#"<main><a href="/about?key={key}">A</a><a href="/about?code={key}">B</a><a href="/share/{key}">C</a>"#
        );
        let server = SampleSite::brochure()
            .replace("/", "<main", &format!("{links}</main><main"))
            .serve();
        let cassette = sitetape::Recorder::new(server.url()).record().unwrap();
        assert!(!crate::inspect::unpacked(&cassette).contains(&random(1, 32)));
        cassette
    };
    // The second is as long as a key, and no secret.
    assert_eq!(
        moved(
            &record(&random(1, 32)),
            &record("xxxx1xxxx2xxxx3xxxx4xxxx5xxxx6xx")
        ),
        [].into()
    );
}

/// A key of each vendor's kind, and of each other shape.
const SHAPES: &str = "eyJ<20>.eyJ<40>.<43> sk_live_<24> sk_test_<99> rk_live_<24> whsec_<32> sq0atp-<22> shpat_<32> \
    shpss_<32> shippo_live_<40> duffel_live_<43> ghp_<36> gho_<36> ghs_<36> github_pat_<22>_<59> glpat-<20> gldt-<20> \
    glrt-<20> xoxb-1234567890-<24> xoxp-1234567890-<32> xapp-1-<40> sk-ant-api03-<95> sk-proj-<120> sk-<48> \
    GOCSPX-<28> ya29.<90> AIza<35> AKIA<16> ASIA<16> dop_v1_<64> HRKU-<60> pscale_tkn_<43> dckr_pat_<27> pypi-AgE<60> \
    lin_api_<40> PMAK-<24>-<34> xkeysib-<64>-<16> sntryu_<64> sntrys_<90> glc_<60> glsa_<32> ops_eyJ<250> dp.pt.<43> \
    ATATT3<186> hf_<34> gsk_<52> xai-<80> pplx-<48> r8_<37> npm_<36> rubygems_<48> ntn_<46> sbp_<40> dapi<32> \
    SG.<22>.<43> hvs.<90> AGE-SECRET-KEY-1<58> wc_order_<13> hooks.slack.com/services/T01/B02/<24> \
    discord.com/api/webhooks/1234/<68> postgres://ann:<20>@db.example /x?token=<16> /x?X-Amz-Signature=<64> \
    /reset-password/<32>";

proptest! {
    #![proptest_config(crate::planted::seeded(1))]

    #[test]
    fn no_known_shape_comes_out_of_a_recording_or_an_import(seed: u64) {
        let shapes = Vec::from_iter(SHAPES.split(' '));
        let [in_page, in_script, in_header, in_url] = [0, 1000, 2000, 3000].map(|step| plant(&shapes, seed.wrapping_add(step)));
        let encoded = |key: &String| String::from_iter(url::form_urlencoded::byte_serialize(key.as_bytes()));
        let targets = Vec::from_iter(in_url.0.iter().map(|key| format!("/about?x={}", encoded(key))));
        let links = String::from_iter(targets.iter().map(|target| format!("<a href={target}>Tea</a>")));
        let script = json!(json!(in_script.0).to_string()).to_string().replace('/', "\\/");
        let page = format!("<title>{0}</title>{links}<h1>{0}</h1><script>go({script})</script>", in_page.0.join(" "));
        let header = in_header.0.join(", ");

        let reply = Reply::html(200, page.clone()).header("x-debug", &header);
        let server = SampleSite::brochure().reply("/", reply).serve();
        let home = entry("https://tea.example/keys", "text/html", &page);
        let home = with(home, "response", "headers", json!([{"name": "X-Debug", "value": header}]));
        let linked = targets.iter().map(|target| entry(&format!("https://tea.example{target}"), "text/html", "Tea"));
        let capture = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&capture, har(linked.chain([home]))).unwrap();

        for making in [["record", &server.url()], ["import", capture.path().to_str().unwrap()]] {
            let mut project = Project::new();
            project.run(&[making[0], making[1], "-o", "a.cassette"]);
            project.show("a.cassette");
            prop_assert!(project.written().matches("REDACTED").count() > 3 * shapes.len());
            for (_, keys) in [&in_page, &in_script, &in_header, &in_url] {
                project.assert_holds_none(keys);
            }
        }
    }
}
