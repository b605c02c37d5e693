//! The files that a script names. Only running it would tell which of them it loads.

use std::sync::LazyLock;

use regex::Regex;

/// A whole string that is a path with a static file's extension. Inside JSON, quotes and slashes may be escaped.
static FILE_NAME: LazyLock<Regex> = LazyLock::new(|| {
    let path = r"(?:https?:)?(?:[\w@%~.\[\]()+:-]|\\?/)*[\w\])]";
    let extension = "m?js|css|json|wasm|woff2?|ttf|otf|png|jpe?g|gif|svg|webp|avif|ico";
    Regex::new(&format!(
        r#"(?-u)["'`]({path}\.(?:{extension})(?:\?[\w=&.%-]*)?)\\?["'`]"#
    ))
    .expect("the pattern is valid")
});

/// Each string that looks like a file's path. A name with no slash in it, such as `Vue.js`, is taken for a word.
pub(crate) fn named_files(script: &str) -> impl Iterator<Item = String> {
    FILE_NAME
        .captures_iter(script)
        .map(|found| found[1].replace("\\/", "/"))
        .filter(|path| path.contains('/'))
}

#[cfg(test)]
mod tests {
    #[test]
    fn imports_and_paths_in_data_are_found() {
        let script = r#"import{a}from"./a-1f.js";import(`../b.mjs`);new URL('search/index.json',base);
            push("[\"/_next/static/[id]/c.css?v=2\"]");x={"logo":"https:\/\/tea.example\/d.png"};
            say("Vue.js", "see docs/e.js here", "text/css", name + ".js")"#;
        assert_eq!(
            Vec::from_iter(super::named_files(script)),
            [
                "./a-1f.js",
                "../b.mjs",
                "search/index.json",
                "/_next/static/[id]/c.css?v=2",
                "https://tea.example/d.png"
            ]
        );
    }
}
