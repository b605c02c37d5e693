//! How an element is drawn, as far as its start tag tells.

/// What an element's name says about how it is drawn.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tag {
    Inline,
    Block,
    /// A style on the whole page is a guard against flicker, and the text behind it is the content.
    Page,
    Dialog,
    Template,
    NeverDrawn,
}

impl Tag {
    #[rustfmt::skip]
    pub fn of(name: &str) -> Self {
        match name {
            "a" | "abbr" | "b" | "bdi" | "bdo" | "big" | "cite" | "code" | "data" | "del" | "em" | "font" | "i" | "ins"
                | "mark" | "s" | "slot" | "small" | "span" | "strike" | "strong" | "sub" | "sup" | "time" | "u" => Self::Inline,
            "head" | "script" | "style" | "title" | "datalist" | "noembed" | "noframes" => Self::NeverDrawn,
            "html" | "body" => Self::Page,
            "dialog" => Self::Dialog,
            "template" => Self::Template,
            _ => Self::Block,
        }
    }

    /// Whether an element with these attributes keeps itself, and all that it holds, from being drawn.
    pub fn hides<'a>(
        self,
        mut attributes: impl Iterator<Item = (&'a str, &'a str)> + Clone,
    ) -> bool {
        match self {
            Self::Page => false,
            Self::NeverDrawn => true,
            Self::Dialog if !attributes.clone().any(|(name, _)| name == "open") => true,
            Self::Template if !attributes.clone().any(declares_a_shadow_root) => true,
            _ => attributes.any(|(name, value)| {
                name == "hidden" || (name == "style" && is_hiding_style(value))
            }),
        }
    }
}

/// Whether a space-separated value has `token`, in any letter case.
pub(super) fn is_listed(value: &str, token: &str) -> bool {
    let mut tokens = value.split_ascii_whitespace();
    tokens.any(|own| own.eq_ignore_ascii_case(token))
}

/// A template is drawn only if it does, which needs no script.
pub(super) fn declares_a_shadow_root((name, value): (&str, &str)) -> bool {
    name == "shadowrootmode" && (is_listed(value, "open") || is_listed(value, "closed"))
}

fn is_hiding_style(style: &str) -> bool {
    let hides = |declaration: &str| {
        let parts = declaration.split_once(':');
        parts.is_some_and(|(name, value)| match name.trim() {
            "display" => value.trim().starts_with("none"),
            "visibility" => value.trim().starts_with("hidden"),
            _ => false,
        })
    };
    // Highlighted code has a style on every word. Few of those have this letter of both names, and the rest need no splitting.
    style.contains('y') && style.split(';').any(hides)
}
