use crate::site::crawlers::{CRAWLERS, CrawlerVerdict};
use crate::testkit::fixture::{Reply, SampleSite, record};

fn padded(page: &str, len: usize) -> String {
    format!("{page}<!--{}-->", " ".repeat(len - page.len() - 7))
}

#[test]
fn a_challenge_is_seen_whatever_its_length() {
    const HOME_LEN: usize = 100_000;
    let challenged = [
        ("ChatGPT-User", HOME_LEN),
        ("Claude-User", HOME_LEN - 500),
        ("Perplexity-User", HOME_LEN + 500),
    ];
    let home = format!(
        "<!doctype html><title>Tea</title><p>{}",
        "Loose leaves. ".repeat(250)
    );
    let site = SampleSite::shop().rule(move |request, reply| {
        let agent = request.header("user-agent");
        match challenged.iter().find(|(token, _)| agent.contains(token)) {
            _ if request.path() != "/" => reply,
            Some((_, len)) => Reply::html(200, padded("<title>Just a moment...</title>", *len)),
            None => Reply::html(200, padded(&home, HOME_LEN)),
        }
    });
    let report = record(site).score().unwrap();
    for (crawler, row) in CRAWLERS.iter().zip(&report.ari.crawlers) {
        let is_challenged = challenged.iter().any(|(token, _)| *token == crawler.token);
        assert_eq!(
            row.verdict == CrawlerVerdict::BlockedEdge,
            is_challenged,
            "{}",
            crawler.token
        );
    }
}
