//! The files that a style sheet loads.

use cssparser::{ParseError, Parser, Token};

/// Each `url()`, `@import` and `image-set()` target, as it is written.
pub(crate) fn references(css: &str) -> Vec<String> {
    let mut found = Vec::new();
    collect(&mut Parser::new(css), Strings::AreText, &mut found);
    found
}

#[derive(Clone, Copy, PartialEq)]
enum Strings {
    AreText,
    AreUrls,
}

/// The parser limits how deep blocks may nest, and so how deep this goes.
fn collect(parser: &mut Parser<'_>, strings: Strings, found: &mut Vec<String>) {
    let mut follows_import = false;
    while let Ok(token) = parser.next() {
        let is_import =
            matches!(token, Token::AtKeyword(name) if name.eq_ignore_ascii_case("import"));
        let within = match token {
            Token::UnquotedUrl(url) => {
                found.push(url.to_string());
                None
            }
            Token::QuotedString(url) if follows_import || strings == Strings::AreUrls => {
                found.push(url.to_string());
                None
            }
            Token::Function(name) if takes_urls(name) => Some(Strings::AreUrls),
            Token::Function(_) | Token::CurlyBracketBlock | Token::ParenthesisBlock => {
                Some(Strings::AreText)
            }
            _ => None,
        };
        follows_import = is_import;
        if let Some(strings) = within {
            let _ = parser.parse_nested_block(|inner| {
                collect(inner, strings, found);
                Ok::<(), ParseError<()>>(())
            });
        }
    }
}

fn takes_urls(function: &str) -> bool {
    ["url", "image-set", "-webkit-image-set"]
        .iter()
        .any(|name| function.eq_ignore_ascii_case(name))
}

#[cfg(test)]
mod tests {
    use super::references;

    #[test]
    fn files_are_found_and_text_is_not() {
        let css = r#"@import "a.css" screen; @IMPORT url(b.css); /* url(no.png) */
            @font-face { src: URL( 'c\2e woff2' ) format("woff2") }
            @media print { p::before { content: "url(no.png)"; background: image-set("d.png" 1x, url(e.png) 2x) } }"#;
        assert_eq!(
            references(css),
            ["a.css", "b.css", "c.woff2", "d.png", "e.png"]
        );
    }

    #[test]
    fn deep_nesting_ends() {
        assert_eq!(
            references(&format!("a{{b:url(c)}}{}", "{(".repeat(50_000))),
            ["c"]
        );
    }
}
