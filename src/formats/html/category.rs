//! Sorts HTML elements by what the standard's tree construction does with their tags.

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Category {
    /// It opens and closes, and nothing else happens.
    Ordinary,
    /// It ends an open paragraph, as the next four do.
    Block,
    Paragraph,
    Heading,
    List,
    DescriptionList,
    /// It ends an open one of its kind, as the next three do.
    ListItem,
    DescriptionItem,
    Button,
    Link,
    /// As with a link, the builder opens it again if another tag ends it.
    Formatting,
    Void,
    /// It is void, and may stand in the head too.
    Metadata,
    /// It is void, and belongs to a form.
    VoidControl,
    /// All up to its end tag is text.
    RawText,
    Svg,
    /// Inside an `svg`, it opens and closes under the name that it is written with.
    Shape,
    /// The body or a table cell, whose content is read by the rules for the body.
    Container,
    Head,
    Form,
    /// It changes what the tags inside it do, however deep they are.
    Enclosure,
    /// It has rules of its own, or is not known here.
    Other,
}

impl Category {
    #[inline]
    pub fn is_svg(self) -> bool {
        matches!(self, Self::Svg | Self::Shape)
    }

    /// Whether the builder ties it to a form.
    #[inline]
    pub fn is_control(self) -> bool {
        matches!(self, Self::Button | Self::VoidControl)
    }

    #[rustfmt::skip]
    pub fn of(name: &str) -> Self {
        match name {
            "span" | "label" | "abbr" | "cite" | "del" | "ins" | "mark" | "picture" | "sub" | "sup"
                | "time" => Self::Ordinary,
            "div" | "address" | "article" | "aside" | "blockquote" | "details" | "figcaption" | "figure" | "footer"
                | "header" | "main" | "nav" | "section" | "summary" => Self::Block,
            "p" => Self::Paragraph,
            "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => Self::Heading,
            "ul" | "ol" => Self::List,
            "dl" => Self::DescriptionList,
            "li" => Self::ListItem,
            "dd" | "dt" => Self::DescriptionItem,
            "button" => Self::Button,
            "a" => Self::Link,
            "b" | "big" | "code" | "em" | "font" | "i" | "s" | "small" | "strike" | "strong" | "tt" | "u" => Self::Formatting,
            "br" | "source" => Self::Void,
            "link" | "meta" => Self::Metadata,
            "img" | "input" => Self::VoidControl,
            "script" | "style" => Self::RawText,
            "svg" => Self::Svg,
            "circle" | "defs" | "ellipse" | "g" | "line" | "path" | "polygon" | "polyline" | "rect" | "use" => Self::Shape,
            "body" | "td" | "th" => Self::Container,
            "head" => Self::Head,
            "form" => Self::Form,
            "nobr" | "select" | "template" => Self::Enclosure,
            // A custom element.
            _ if name.contains('-') => Self::Ordinary,
            _ => Self::Other,
        }
    }
}

/// The name that the standard gives to one of an icon's usual attributes, from the name in lower case.
#[rustfmt::skip]
pub(super) fn name_in_svg(attribute: &[u8]) -> Option<&[u8]> {
    match attribute {
        b"viewbox" => Some(b"viewBox"),
        b"xlink:href" => Some(b"href"),
        b"xmlns:xlink" => Some(b"xlink"),
        b"class" | b"cx" | b"cy" | b"d" | b"fill" | b"focusable" | b"height" | b"href" | b"id" | b"opacity" | b"points"
            | b"r" | b"role" | b"rx" | b"ry" | b"stroke" | b"style" | b"transform" | b"version" | b"width" | b"x"
            | b"xmlns" | b"y" => Some(attribute),
        // None of the names that it changes has a hyphen.
        _ => attribute.contains(&b'-').then_some(attribute),
    }
}
