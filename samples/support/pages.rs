//! Plain pages of a made-up site, for tests that build a site page by page.

use super::Reply;

pub const PUBLIC: &str = "https://tea.example";

pub fn page(path: &str, main: &str) -> Reply {
    let html = format!(
        "<!doctype html>\n<html lang=\"en\">\n<head>\n<title>Tea at {path}</title>\n<meta name=\"description\" content=\"About {path}\">\n\
         <link rel=\"canonical\" href=\"{PUBLIC}{path}\">\n</head>\n<body>\n<nav><a href=\"/\">Home</a> <a href=\"/story\">Story</a> \
         <a href=\"/docs/\">Docs</a></nav>\n<main>\n<h1>Tea</h1>\n{main}\n</main>\n<footer>Kettle Ltd</footer>\n</body>\n</html>\n"
    );
    Reply::html(200, html)
}

pub fn prose(topic: &str) -> String {
    format!("Brewing {topic} takes water, leaves and patience.")
}

pub fn product(path: &str, shown: &str, offer: &str) -> Reply {
    let markup = format!(
        r#"<script type="application/ld+json">{{"@type":"Product","name":"Tea","offers":{{{offer}}}}}</script>"#
    );
    page(
        path,
        &format!(
            "{markup}<p class=price>{shown}</p><p>In stock</p><form method=post action=/cart/add><button>Add to cart</button></form>"
        ),
    )
}
