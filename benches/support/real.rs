//! The sample shop inside the markup of real product pages, from the corpus that `SITETAPE_CORPUS` names.

use std::io::Read;
use std::path::PathBuf;

use super::{Reply, SampleSite};

const SIZE: usize = 430_000;
/// The pages that a score reads. Any other page of the shop gets the last one's markup.
const PATHS: [&str; 9] = [
    "/",
    "/products/oolong",
    "/products/sencha",
    "/products/assam",
    "/about",
    "/shipping",
    "/returns",
    "/cart",
    "/docs",
];

/// The corpus's product pages that are nearest to 430 kB, the nearest first.
pub fn pages() -> Vec<String> {
    let corpus =
        std::env::var_os("SITETAPE_CORPUS").expect("SITETAPE_CORPUS names the public corpus");
    let files = PathBuf::from(corpus)
        .join("product-pages")
        .read_dir()
        .unwrap();
    let mut pages: Vec<String> = files
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|extension| extension == "gz"))
        .map(|path| {
            let mut page = String::new();
            let file = std::fs::File::open(path).unwrap();
            flate2::read::GzDecoder::new(file)
                .read_to_string(&mut page)
                .unwrap();
            page
        })
        .collect();
    pages.sort_by_key(|page| page.len().abs_diff(SIZE));
    pages.truncate(PATHS.len());
    pages
}

/// What stands in a page's head, and all that follows the start tag of its body.
fn head_and_body(page: &str) -> Option<(&str, &str)> {
    let lower = page.to_ascii_lowercase();
    let after_tag = |start: usize| Some(start + lower[start..].find('>')? + 1);
    let head = after_tag(lower.find("<head")?)?;
    let head_end = lower.find("</head>")?;
    let body = after_tag(head_end + lower[head_end..].find("<body")?)?;
    Some((&page[head..head_end], &page[body..]))
}

/// Appends a real page's head to the head of each of the site's pages, and its body to the body.
/// The site's own tags come first, so that a scan finds the same pages and products.
pub fn with_real_markup(site: SampleSite) -> SampleSite {
    let pages = pages();
    site.rule(move |request, reply| {
        let index = PATHS.iter().position(|path| *path == request.path());
        let (head, body) = head_and_body(&pages[index.unwrap_or(PATHS.len() - 1)]).unwrap();
        let page = String::from_utf8_lossy(&reply.body)
            .replacen("</body>", body, 1)
            .replacen("</head>", &format!("{head}</head>"), 1);
        // Compressing each answer would only time the sample server.
        Reply {
            body: page.into(),
            ..reply
        }
        .header("content-encoding", "")
    })
}
