//! The styles, scripts, fonts and images that a page loads.

use url::Url;

use super::Page;
use crate::formats::html::Node;
use crate::formats::{css, script};

const LOADED_RELATIONS: [&str; 5] = ["stylesheet", "icon", "preload", "modulepreload", "manifest"];

const LOADING_TAGS: [&str; 8] = [
    "link", "script", "img", "source", "input", "video", "use", "image",
];

impl Page {
    /// The files that its elements load, each with its element.
    pub fn assets_of_elements(&self) -> impl Iterator<Item = (&Url, Node<'_>)> {
        let assets = self.assets.get_or_init(|| {
            let mut assets = Vec::new();
            for element in self.dom.all_of(&LOADING_TAGS) {
                let urls = references_of(element).filter_map(|reference| self.resolve(reference));
                assets.extend(urls.map(|url| (url, element.index)));
            }
            assets.into()
        });
        (assets.iter()).map(|(url, element)| (url, self.dom.node(*element)))
    }

    /// The same with what its styles load, and the icon that a browser asks for by itself.
    pub fn assets(&self) -> Vec<Url> {
        let mut references: Vec<String> = Vec::new();
        for element in self.dom.elements() {
            references.extend(references_of(element).map(str::to_owned));
            references.extend(element.value("style").into_iter().flat_map(css::references));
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

/// Scripts that load images late keep them in `data-src`.
fn references_of(element: Node<'_>) -> impl Iterator<Item = &str> {
    let values = |names: &'static [&str]| names.iter().filter_map(move |name| element.value(name));
    let sets = values(&["srcset", "imagesrcset", "data-srcset"]).flat_map(candidates);
    let all = values(url_attributes(element)).chain(sets);
    all.filter(|reference| !reference.starts_with('#') && !reference.starts_with("data:"))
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
