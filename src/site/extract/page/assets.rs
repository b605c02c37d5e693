//! The styles, scripts, fonts and images that a page loads.

use url::Url;

use super::Page;
use crate::formats::html::Node;
use crate::formats::{css, script};

const LOADED_RELATIONS: [&str; 5] = ["stylesheet", "icon", "preload", "modulepreload", "manifest"];

impl Page {
    /// What its markup and its styles load. Scripts that load images late keep them in `data-src`.
    pub fn assets(&self) -> Vec<Url> {
        let mut references: Vec<String> = Vec::new();
        for element in self.dom.elements() {
            let values =
                |names: &'static [&str]| names.iter().filter_map(|name| element.value(name));
            references.extend(values(url_attributes(element)).map(str::to_owned));
            let sets = values(&["srcset", "imagesrcset", "data-srcset"]);
            references.extend(sets.flat_map(candidates).map(str::to_owned));
            references.extend(values(&["style"]).flat_map(css::references));
            if element.tag() == "style" {
                references.extend(source_of(element).flat_map(css::references));
            }
        }
        if self.related("icon").next().is_none() {
            references.push("/favicon.ico".to_owned());
        }
        let urls = references
            .iter()
            .filter(|reference| !reference.starts_with('#'));
        urls.filter_map(|reference| self.resolve(reference))
            .collect()
    }

    /// The files that its inline scripts name. Structured data is there to be read, and loads nothing.
    pub fn files_named_by_scripts(&self) -> Vec<Url> {
        self.dom
            .all("script")
            .filter(|element| !element.lists("type", "application/ld+json"))
            .flat_map(source_of)
            .flat_map(script::named_files)
            .filter_map(|reference| self.resolve(&reference))
            .collect()
    }
}

fn source_of(element: Node<'_>) -> impl Iterator<Item = &str> {
    element.children().filter_map(Node::own_text)
}

fn url_attributes(element: Node<'_>) -> &'static [&'static str] {
    match element.tag() {
        "link"
            if LOADED_RELATIONS
                .iter()
                .any(|relation| element.lists("rel", relation)) =>
        {
            &["href"]
        }
        "script" | "img" => &["src", "data-src"],
        "input" if element.lists("type", "image") => &["src"],
        "video" => &["poster"],
        "use" | "image" => &["href", "xlink:href"],
        _ => &[],
    }
}

/// The URLs of a `srcset`. A URL may hold commas, so only one at its end, or after its size, parts them.
fn candidates(mut set: &str) -> Vec<&str> {
    let mut urls = Vec::new();
    loop {
        set = set.trim_start_matches(|c: char| c.is_ascii_whitespace() || c == ',');
        if set.is_empty() {
            return urls;
        }
        let (url, rest) = set
            .split_once(|c: char| c.is_ascii_whitespace())
            .unwrap_or((set, ""));
        urls.push(url.trim_end_matches(','));
        set = match rest.split_once(',') {
            _ if url.ends_with(',') => rest,
            Some((_size, rest)) => rest,
            None => "",
        };
    }
}

#[cfg(test)]
mod tests {
    use super::Page;

    #[test]
    fn what_is_loaded_is_told_from_what_is_linked() {
        let page = Page::of(
            r##"<link rel="preload stylesheet" href=/a.css><link rel=canonical href=/no><link rel="shortcut icon" href=/b.ico>
            <style>p { background: url(/c.png) }</style><script src=/d.js></script>
            <body><a href=/no.png style="background: url('/e.png')"></a>
            <img src=/f.png srcset="/w_1,h_2/g.png 1x,/h.png, /i.png 3x"><svg><use href="#no"/><use xlink:href="/j.svg#k"/></svg>"##,
        );
        let paths = Vec::from_iter(page.assets().iter().map(|url| url.path().to_owned()));
        assert_eq!(
            paths.join(" "),
            "/a.css /b.ico /c.png /d.js /e.png /f.png /w_1,h_2/g.png /h.png /i.png /j.svg"
        );
    }
}
