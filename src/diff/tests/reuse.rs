//! Reusing work changes no result, and nor does the number of cores.

use std::cell::Cell;
use std::path::Path;

use proptest::prelude::*;

use crate::cassette::Body;
use crate::checks::rules::Rules;
use crate::diff::{History, Noise, compare};
use crate::score::Judged;
use crate::{Cassette, Recorder};

thread_local! {
    /// On this thread, a file is compared again for each page that cites it.
    pub static COMPARES_AFRESH: Cell<bool> = const { Cell::new(false) };
}

/// What a page may have. Many of these bear on the verdicts of other pages, whose own bytes stay the same.
const PIECES: [&str; 17] = [
    "<p>Steep the leaves for three minutes, in water that is just off the boil.</p>",
    "<table><tr><td>Oolong</td><td>$12</td></tr></table>",
    "<h2 id=brewing>Brewing</h2>",
    "<a href=/docs/0.html#brewing>Brewing</a>",
    "<a href=/docs/9.html#brewing>More on brewing</a>",
    "<a href=/#brewing>Brewing at home</a>",
    "<a href=/docs/1.html>First</a>",
    "<a href=8.html>Eighth</a>",
    "<a href=/gone.html>Gone</a>",
    "<meta name=robots content=noindex>",
    "<link rel=canonical href=/docs/1.html>",
    "<link rel=canonical href=/>",
    "<meta http-equiv=refresh content=0;url=/docs/9.html>",
    "<h1>404: Page not found</h1>",
    "<input type=hidden name=csrf_token value=k3J9xQ2mZ8pL5vB7nW4r>",
    "<p>k3J9xQ2mZ8pL5vB7nW4r</p>",
    "<a href=/k3J9xQ2mZ8pL5vB7nW4r.html>Yours</a>",
];
const ROBOTS: [&str; 2] = [
    "User-agent: *\nAllow: /",
    "User-agent: *\nDisallow: /docs/9",
];
/// More than the rubrics sample.
const PAGES: usize = 12;

/// The pieces of a page, if the site has it.
type Page = Option<Vec<&'static str>>;

fn page() -> impl Strategy<Value = Page> {
    prop::option::weighted(0.9, prop::sample::subsequence(&PIECES[..], 0..4))
}

fn recorder_of(folder: &Path, pages: &[Page], robots: &str) -> Recorder {
    let write = |path: &str, text: &str| std::fs::write(folder.join(path), text).unwrap();
    std::fs::create_dir_all(folder.join("docs")).unwrap();
    write("robots.txt", robots);
    write(
        "index.html",
        "<title>Tea</title><h1>Tea</h1><a href=/docs/0.html>Docs</a>",
    );
    for (number, pieces) in pages.iter().enumerate() {
        if let Some(pieces) = pieces {
            write(
                &format!("docs/{number}.html"),
                &format!("<title>Tea</title>{}", pieces.concat()),
            );
        }
    }
    Recorder::folder(folder).public_url("https://tea.example")
}

/// The same site, of which no body can be shared.
fn with_other_bodies(cassette: &Cassette) -> Cassette {
    let mut other = cassette.clone();
    for exchange in cassette.exchanges.values() {
        if let Some(response) = exchange.response() {
            let body = Body::new([response.body.bytes(), b"\n"].concat());
            other.insert((**exchange).clone().with_body(body));
        }
    }
    other
}

/// The diff and both reports, as JSON.
fn results(old: &Judged, new: &Judged) -> serde_json::Value {
    let diff = compare(old, new, &Noise::default()).unwrap();
    serde_json::json!([diff, old.report().unwrap(), new.report().unwrap()])
}

fn on_cores<T: Send>(cores: usize, work: impl FnOnce() -> T + Send) -> T {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(cores).build();
    pool.unwrap().install(work)
}

proptest! {
    #![proptest_config(crate::testkit::fixture::seeded(16))]

    #[test]
    fn a_result_is_the_same_without_reuse_and_on_one_core(
        mut pages in prop::collection::vec(page(), PAGES),
        edits in prop::collection::vec((0..PAGES, page()), 0..5),
        robots in prop::sample::select(&ROBOTS[..]),
        // The pages that don't fit in this wait on disk.
        memory in prop::sample::select(&[0, 30_000, usize::MAX][..]),
    ) {
        let folder = tempfile::tempdir().unwrap();
        let old = recorder_of(&folder.path().join("old"), &pages, ROBOTS[0]).with_room_for_pages(memory).record().unwrap();
        for (number, edited) in edits {
            pages[number] = edited;
        }
        let recorder = recorder_of(&folder.path().join("new"), &pages, robots);
        let new = recorder.clone().like(&old).with_room_for_pages(memory).record().unwrap();

        // Neither the baseline's bodies nor an early scrubbing changes what is recorded.
        let afresh = recorder.like(&with_other_bodies(&old)).record().unwrap();
        prop_assert_eq!(&new.meta.crawl, &afresh.meta.crawl);
        prop_assert_eq!(&new.exchanges, &afresh.exchanges);

        // The recordings hand their pages over, and the two sides are judged together.
        let with_reuse = on_cores(2, || { let new = Judged::replay(&new); results(&new.counterpart(&old), &new) });
        let judged_alone = |cassette: &Cassette| {
            Judged::replay(&Cassette::read(&*cassette.to_bytes().unwrap()).unwrap()).unabridged()
        };
        let without = on_cores(1, || {
            COMPARES_AFRESH.set(true);
            results(&judged_alone(&old), &judged_alone(&new))
        });
        prop_assert_eq!(&with_reuse, &without);

        // A history judges several recordings together.
        let history = History::with_rules([&new, &old, &new].map(|side| Ok(side.clone())), &Rules::default());
        let last_step = history.unwrap().steps.pop().unwrap();
        prop_assert_eq!(serde_json::json!(last_step.diff), without[0].clone());
    }
}
