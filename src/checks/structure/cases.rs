//! Changes to the sample sites, each with the verdicts that it must get.

use crate::testkit::fixture::prelude::*;

deploys! {
    title_partial: edit("title=partial entity-consistency=partial", HOME, "<title>Loose-leaf tea | Leafwright Tea", "<title>Start"),
    meta_description_partial: edit("meta-description=partial", HOME, "name=\"description\" content=\"", "name=\"description\" content=\"Short\" x=\""),
    one_h1_partial: edit("one-h1=partial", HOME, "</main>", "<h1>Again</h1></main>"),
    heading_order_partial: edit("heading-order=partial", HOME, "</main>", "<h5>Deep</h5></main>"),
    canonical_partial: edit("canonical=partial", HOME, "canonical\" href=\"", "canonical\" href=\"/other?"),
    lang_partial: edit("lang=partial", HOME, "lang=\"en\"", "lang=\"en_GB\""),
    og_tags_partial: edit("og-tags=partial", HOME, "og:image", "og:picture"),
    twitter_card_partial: edit("twitter-card=partial", HOME, "twitter:card", "twitter:site"),
    viewport_partial: edit("viewport=partial", HOME, "initial-scale=1", "user-scalable=no"),
    landmarks_partial: edit("landmarks=partial", HOME, "<main>", "<div>"),
    a11y_names_partial: edit("a11y-names=partial", HOME, "</main>", "<input name=a></main>"),
    a11y_names_fail: edit("a11y-names=fail", HOME, "</main>", "<input name=a><input name=b><input name=c></main>"),
    link_text_partial: edit("link-text=partial", HOME, "</main>", "<a href=#a>Here</a><a href=#b>Read more</a><a href=#c>Mehr erfahren</a></main>"),
    href_lang_pass: edit("href-lang=pass", HOME, "</head>", "<link rel=alternate hreflang=de href=/de></head>"),
    img_alt_fail: edit("img-alt=fail", HOME, " alt=\"A tea leaf\"", ""),
    img_alt_partial: edit("img-alt=partial", HOME, "</main>", "<img id=bare><img alt><img alt><img alt></main>"),
}
