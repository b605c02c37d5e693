use proptest::prelude::*;

use super::*;
use crate::site::extract::page::Page;
use crate::testkit::fixture::seeded;

fn read(html: &str) -> String {
    Reading::of(&Page::of(html)).to_markdown()
}

#[test]
fn the_frame_is_left_out_and_hidden_tabs_and_notes_are_not() {
    let page = "<header>Acme</header><main><nav><a href=/a>A</a></nav>\
        <h1>Tea <a href=#tea>¶</a></h1><ul><li><a href=#brew>Brew</a></ul>\
        <aside><p>Mind the <b>heat</b>.</aside><aside><a href=/b>Related</a></aside>\
        <div role=tabpanel hidden><pre>npm i</pre></div><button>Copy</button>\
        <table><tr><th>Plan<th>Price<tr><td>Team<td>$49</table><img alt='A pot'><footer>2026</footer></main>";
    assert_eq!(
        read(page),
        "# Tea\n\nMind the heat.\n\n```\nnpm i\n```\n\n| Plan | Price |\n|---|---|\n| Team | $49 |\n\n![A pot]()\n"
    );
}

#[test]
fn markdown_gives_the_blocks_of_its_html_each_at_its_place() {
    let markdown = "---\ntitle: Tea\n---\n# Tea\n\nMind the **heat**.\n\n- one\n- two\n\n```sh\nnpm i\n```\n\n| Plan | Price |\n|---|---|\n| Team | $49 |\n\n![A pot](pot.png)\n";
    let html = "<h1>Tea</h1><p>Mind the <b>heat</b>.<ul><li>one<li>two</ul><pre><code>npm i</code></pre>\
        <table><tr><th>Plan<th>Price<tr><td>Team<td>$49</table><img alt='A pot'>";
    let reading = Reading::of(&Page::parse_markdown(
        markdown,
        "https://tea.example/a.md".parse().unwrap(),
    ));
    assert_eq!(reading.to_markdown(), read(html));
    assert_eq!(
        &markdown[reading.blocks[1].span.clone()],
        "Mind the **heat**."
    );
}

#[test]
fn a_sites_text_stays_text_in_the_markdown() {
    let markdown = read("<p># &lt;script&gt;[a](b)<pre>```\nx</pre>");
    assert_eq!(markdown, "\\# \\<script>\\[a](b)\n\n````\n```\nx\n````\n");
}

/// How a build may dress the same content.
#[derive(Clone, Copy, Debug, Default)]
struct Dress {
    is_minified: bool,
    class: u8,
    wrappers: usize,
    is_highlighted: bool,
}

fn dressed(blocks: &[(u8, Vec<String>)], dress: Dress) -> String {
    let gap = if dress.is_minified { "" } else { "\n    " };
    let space = if dress.is_minified { " " } else { "\n  " };
    let class = format!(" class=\"c{}\"", dress.class);
    let mut html = String::from("<main>");
    for (kind, words) in blocks {
        let prose = words.join(space);
        let lines = words.iter().map(|word| match dress.is_highlighted {
            true => format!(
                "<div{class}><span{class}>{}</span><span>{}</span></div>",
                &word[..1],
                &word[1..]
            ),
            false => format!("{word}\n"),
        });
        let block = match kind {
            0 => format!("<h2{class}>{gap}{prose}{gap}</h2>"),
            1 => format!("<p{class}>{gap}{prose}{gap}</p>"),
            2 => format!("<ul>{gap}<li{class}>{prose}</li>{gap}</ul>"),
            3 => format!(
                "<pre{class}><code>{}</code></pre>",
                String::from_iter(lines)
            ),
            _ => format!(
                "<table>{gap}<tr><td{class}>{}</td></tr></table>",
                words.join(&format!("</td>{gap}<td>"))
            ),
        };
        let (open, close) = (format!("<div{class}>{gap}"), format!("{gap}</div>"));
        html += &format!(
            "{}{block}{}{gap}",
            open.repeat(dress.wrappers),
            close.repeat(dress.wrappers)
        );
    }
    html
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn minifying_renaming_wrapping_and_highlighting_change_no_reading(
        blocks in prop::collection::vec((0..5u8, prop::collection::vec("[a-z]{2,8}", 1..6)), 1..8),
        is_minified: bool, class: u8, wrappers in 0..3usize, is_highlighted: bool,
    ) {
        let plain = Reading::of(&Page::of(&dressed(&blocks, Dress::default())));
        prop_assert_eq!(plain.content().count(), blocks.len());
        prop_assert_eq!(read(&dressed(&blocks, Dress { is_minified, class, wrappers, is_highlighted })), plain.to_markdown());
    }
}
