//! Records the sample sites into `cassettes/` again: `cargo run --example record_samples`.

#[path = "../samples/support/mod.rs"]
mod support;

use sitetape::Recorder;
use support::SampleSite;

fn main() -> sitetape::Result<()> {
    let sites = [
        (
            "brochure",
            "https://quire.example",
            "v1",
            SampleSite::brochure(),
        ),
        ("shop", "https://tea.example", "v1", SampleSite::shop()),
        (
            "shop-bad-deploy",
            "https://tea.example",
            "v2",
            SampleSite::shop_after_bad_deploy(),
        ),
    ];
    for (name, origin, label, site) in sites {
        let server = site.named(origin).serve();
        let cassette = Recorder::new(server.url())
            .public_url(origin)
            .journey(name != "brochure")
            .label(label)
            .record()?;
        cassette.save(format!(
            "{}/cassettes/{name}.cassette",
            env!("CARGO_MANIFEST_DIR")
        ))?;
        println!(
            "cassettes/{name}.cassette scores {}",
            cassette.score()?.ari.score
        );
    }
    Ok(())
}
