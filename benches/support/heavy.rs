//! Pages as heavy as a real shop's, and large sitemaps and feeds.
//!
//! At 430 kB a page has the medians of 66 real product pages: about 2,100 elements, 3,600 attributes, 300 links,
//! 110 kB of script, 50 kB of style and 13 kB of text.

use std::fmt::Write;

use super::{Reply, SampleSite};

pub const MEDIAN_KB: usize = 430;

/// Made-up words, the same on every run, and about as hard to compress as real ones.
struct Words(u64);

impl Words {
    fn below(&mut self, limit: u64) -> u64 {
        self.0 = self
            .0
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) % limit
    }

    fn word(&mut self) -> String {
        const SYLLABLES: [&str; 12] = [
            "ka", "len", "mor", "i", "sha", "vel", "tu", "rin", "o", "bra", "dis", "que",
        ];
        (0..2 + self.below(2))
            .map(|_| SYLLABLES[self.below(12) as usize])
            .collect()
    }

    fn text(&mut self, words: usize) -> String {
        (0..words)
            .map(|_| self.word())
            .collect::<Vec<_>>()
            .join(" ")
    }

    fn repeat(
        &mut self,
        times: usize,
        mut piece: impl FnMut(&mut Self, usize) -> String,
    ) -> String {
        (0..times).map(|index| piece(self, index)).collect()
    }
}

/// As a template engine leaves it: each tag on a line of its own, deeply indented.
fn indented(markup: &str) -> String {
    markup.replace("><", &format!(">\n{:28}<", ""))
}

fn menu(words: &mut Words, size: usize) -> String {
    let columns = words.repeat(24 * size / MEDIAN_KB, |words, column| {
        let links = words.repeat(10, |words, row| {
            let name = words.text(2);
            format!(
                "<li class=\"mega-menu__item mega-menu__item--level-2 js-menu-item nav-{column}-{row}\">\
                 <a class=\"mega-menu__link link link--quiet\" href=\"/collections/{}?ref=menu&amp;column={column}\" \
                 data-analytics=\"menu_click\" title=\"{name}\"><span class=\"mega-menu__label\">{name}</span></a></li>",
                name.replace(' ', "-")
            )
        });
        format!(
            "<li class=\"mega-menu__column\"><div class=\"mega-menu__panel\" id=\"panel-{column}\">\
             <span>{}</span><ul class=\"mega-menu__list list--bare\">{links}</ul></div></li>",
            words.word()
        )
    });
    indented(&format!(
        "<nav class=\"mega-menu\" aria-label=\"Ranges\"><ul>{columns}</ul></nav>"
    ))
}

fn tiles(words: &mut Words, size: usize) -> String {
    let tiles = words.repeat(48 * size / MEDIAN_KB, |words, _| {
        let (name, id, price) = (words.text(3), words.below(1 << 30), 4 + words.below(40));
        let image = format!("https://cdn.example/files/{id}/{}.jpg", name.replace(' ', "_"));
        let sources = [180, 360, 540, 720, 1080].map(|width| format!("{image}?width={width} {width}w")).join(", ");
        let stars = "<i class=\"icon icon--star\" aria-hidden=\"true\"></i>".repeat(5);
        format!(
            "<li class=\"grid__item card card--tile small--one-half\" data-id=\"{id}\"><div class=\"card__inner\">\
             <div class=\"card__media\" style=\"padding-top: 100%\"><a href=\"/collections/{id}\" class=\"card__link\">\
             <img src=\"{image}\" srcset=\"{sources}\" alt=\"{name}\" width=\"360\" height=\"360\" loading=\"lazy\"></a>\
             </div><div class=\"card__content\"><h3 class=\"card__heading\">{name}</h3><div class=\"rating\">{stars}</div>\
             <div class=\"price\"><span class=\"money\">&euro;{price}.50</span><s class=\"money\">&euro;{price}.90</s></div>\
             <!-- quick view --></div></div></li>"
        )
    });
    indented(&format!(
        "<section class=\"related\"><h2>You may also like</h2><ul class=\"grid\">{tiles}</ul></section>"
    ))
}

fn reviews(words: &mut Words, size: usize) -> String {
    let reviews = words.repeat(50 * size / MEDIAN_KB, |words, _| {
        let path = words.repeat(30, |words, _| format!("l{}.{} {} ", words.below(9), words.below(99), words.below(9)));
        format!(
            "<div class=\"review\"><div><svg viewBox=\"0 0 24 24\" aria-hidden=\"true\"><path d=\"M2 2{path}\"/></svg>\
             <b>{}</b></div><div><p>{} <em>{}</em>.</p><br><span>{}</span></div></div>",
            words.word(),
            words.text(18),
            words.word(),
            words.word()
        )
    });
    indented(&format!("<section class=\"reviews\">{reviews}</section>"))
}

fn style(words: &mut Words, size: usize) -> String {
    let rules = words.repeat(570 * size / MEDIAN_KB, |words, _| {
        format!(
            ".{} > .card__{}:hover{{margin:0 {}px;color:#{:06x};display:flex;align-items:center}}\n",
            words.word(),
            words.word(),
            words.below(40),
            words.below(64) << 18
        )
    });
    format!("<style>{rules}</style>")
}

fn scripts(words: &mut Words, size: usize) -> String {
    words.repeat(20 * size / MEDIAN_KB, |words, _| {
        let statements = words.repeat(36, |words, index| {
            let (name, id) = (words.word(), words.below(1 << 20));
            format!(
                "for (var i = 0; i < {index} && window.{name}; i++) queue.push({{\"id\":{id},\"handle\":\"{}\",\
                 \"available\":true,\"tags\":[\"tea\"],\"html\":\"<b>{name}<\\/b>\"}});\n",
                words.word()
            )
        });
        format!("<script>{statements}</script>")
    })
}

/// Brings each of a site's pages to about `size` kB.
pub fn with_heavy_pages(site: SampleSite, size: usize) -> SampleSite {
    let words = &mut Words(2026);
    let additions = [
        ("</head>", style(words, size)),
        ("<main>", menu(words, size)),
        ("<footer>", tiles(words, size) + &reviews(words, size)),
        ("</body>", scripts(words, size)),
    ];
    site.rule(move |_, reply| {
        let page = String::from_utf8_lossy(&reply.body).into_owned();
        let page = additions.iter().fold(page, |page, (tag, added)| {
            page.replacen(tag, &format!("{added}{tag}"), 1)
        });
        // Compressing each answer would only time the sample server.
        Reply {
            body: page.into(),
            ..reply
        }
        .header("content-encoding", "")
    })
}

/// The sample shop's own product pages come last, so that a reader can't stop early.
pub fn sitemap(urls: usize) -> String {
    let mut text =
        "<?xml version=\"1.0\"?>\n<urlset xmlns=\"http://www.sitemaps.org/schemas/sitemap/0.9\">\n"
            .to_owned();
    let paths = (3..urls).map(|page| format!("journal/{page}"));
    for path in paths.chain(["oolong", "sencha", "assam"].map(|tea| format!("products/{tea}"))) {
        writeln!(
            text,
            "<url><loc>https://tea.example/{path}</loc><lastmod>2026-12-01</lastmod></url>"
        )
        .unwrap();
    }
    text + "</urlset>\n"
}

/// The sample shop's feed, with more items before its own.
pub fn feed(items: usize) -> String {
    let more = Words(2026).repeat(items - 3, |words, id| {
        format!(
            "<item><g:id>tea-{id}</g:id><title>{}</title><description>{}</description><g:brand>Leafwright</g:brand>\
             <link>https://tea.example/products/tea-{id}</link><g:image_link>https://cdn.example/{id}.jpg</g:image_link>\
             <g:availability>in_stock</g:availability><g:price>{}.50 EUR</g:price></item>\n",
            words.text(3),
            words.text(12),
            words.below(40)
        )
    });
    let own = include_str!("../../samples/shop/product-feed.xml")
        .replace("{{origin}}", "https://tea.example");
    own.replacen("<item>", &format!("{more}<item>"), 1)
}
