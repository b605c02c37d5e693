//! `record --assets`.

use sitetape::{MockSite, Recorder};

use super::client::Client;
use crate::support::{Reply, SampleSite};

const HEAD: &str = r#"<link rel=stylesheet href=/static/site.css><script type=module src=/static/add-to-cart.js></script>
    <script>fetch("/cart/clear.js")</script></head>"#;

#[test]
fn what_pages_load_is_recorded_within_the_rules_and_moves_no_score() {
    let other = SampleSite::brochure().serve();
    let images = format!(
        "<img alt=a src=/moved.png><img alt=b src=/logout><img alt=c src=/leaves.png><img alt=d src={}/d.png></body>",
        other.url()
    );
    let file = |content_type, text: &str| Reply::new(200, content_type, text);
    let server = SampleSite::brochure()
        .replace("/about", "</head>", HEAD)
        .replace("/about", "</body>", &images)
        .reply(
            "/static/site.css",
            file("text/css", "@import 'more/fonts.css';"),
        )
        .reply(
            "/static/more/fonts.css",
            file("text/css", "a{src:url(../a.woff2?v=1#x)}"),
        )
        .reply("/static/a.woff2", file("font/woff2", "wOF2"))
        .reply(
            "/static/add-to-cart.js",
            file("text/javascript", "import './b.js'"),
        )
        .reply(
            "/static/b.js",
            file("text/javascript", "import './add-to-cart.js'"),
        )
        .reply(
            "/moved.png",
            Reply::redirect(301, "/static/icons/delete.png"),
        )
        .reply("/static/icons/delete.png", file("image/png", "PNG"))
        .reply("/leaves.png", Reply::redirect(302, "/logout"))
        .serve();
    let times_asked = |path: &str| {
        let log = server.log();
        log.iter().filter(|request| request.path() == path).count()
    };
    // Any recording asks whether an asset is there, with a HEAD.
    let times_fetched = |path: &str| {
        let log = server.log();
        log.iter()
            .filter(|request| request.path() == path && request.method == "GET")
            .count()
    };
    let without = Recorder::new(server.url()).record().unwrap();
    assert_eq!(times_fetched("/static/site.css"), 0);

    let cassette = Recorder::new(server.url()).assets(true).record().unwrap();
    let mock = MockSite::new(&cassette).strict(true).start(0).unwrap();
    for path in [
        "/static/site.css",
        "/static/a.woff2?v=1",
        "/static/b.js",
        "/static/icons/delete.png",
    ] {
        assert_eq!(Client::of(mock.url()).get(path).status, 200, "{path}");
    }
    assert_eq!(times_fetched("/static/add-to-cart.js"), 1);
    assert_eq!(["/logout", "/cart/clear.js"].map(times_asked), [0, 0]);
    assert!(other.log().is_empty());
    let moves = without.diff(&cassette).unwrap().moves;
    assert!(moves.iter().all(|moved| moved.id == "ttfb"), "{moves:?}");

    Recorder::new(server.url())
        .like(&cassette)
        .record()
        .unwrap();
    assert_eq!(times_fetched("/static/site.css"), 2);
}

#[test]
fn a_folders_assets_have_the_types_that_a_browser_demands() {
    let folder = tempfile::tempdir().unwrap();
    let page =
        "<!doctype html><link rel=stylesheet href=a.css><script src=b.js></script><img src=c.svg>";
    for (name, text) in [
        ("index.html", page),
        ("a.css", ""),
        ("b.js", ""),
        ("c.svg", "<svg/>"),
    ] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let cassette = Recorder::folder(folder.path())
        .assets(true)
        .record()
        .unwrap();
    let mock = MockSite::new(&cassette).start(0).unwrap();
    for (path, media_type) in [
        ("/a.css", "text/css"),
        ("/b.js", "text/javascript"),
        ("/c.svg", "image/svg+xml"),
    ] {
        let answer = Client::of(mock.url()).get(path);
        assert!(
            answer
                .header("content-type")
                .unwrap()
                .starts_with(media_type),
            "{answer:?}"
        );
    }
}

#[test]
fn a_rewritten_file_is_not_held_to_its_old_hash() {
    let tags = r#"<script src=/a.js integrity="sha384-own" defer></script>
        <link INTEGRITY='sha384-absolute' rel=stylesheet href="{{origin}}/a.css">
        <script integrity=sha384-foreign src="https://cdn.example/b.js"></script></head>"#;
    let server = SampleSite::brochure().replace("/", "</head>", tags).serve();
    let cassette = Recorder::new(server.url()).record().unwrap();
    let mock = MockSite::new(&cassette).start(0).unwrap();
    let home = Client::of(mock.url()).get("/");
    assert!(home.has("<script src=/a.js defer>") && !home.has("sha384-absolute"));
    assert!(home.has("sha384-foreign"));
}
