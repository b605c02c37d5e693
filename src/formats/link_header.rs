//! The `Link` header, by RFC 8288.

#[derive(Debug, PartialEq)]
pub(crate) struct HeaderLink {
    pub target: String,
    /// Lower case.
    pub relations: Vec<String>,
    pub media_type: Option<String>,
    pub hreflang: Option<String>,
    /// The resource that the link is about, where that is stated.
    pub anchor: Option<String>,
}

/// The links of one header line.
pub(crate) fn parse(value: &str) -> Vec<HeaderLink> {
    split_outside_quotes(value, ',')
        .into_iter()
        .filter_map(parse_link)
        .collect()
}

fn parse_link(text: &str) -> Option<HeaderLink> {
    let parts = split_outside_quotes(text, ';');
    let (target, parameters) = parts.split_first()?;
    let parameter = |wanted: &str| {
        let (_, value) = parameters
            .iter()
            .filter_map(|part| part.split_once('='))
            .find(|(name, _)| name.trim().eq_ignore_ascii_case(wanted))?;
        Some(value.trim().trim_matches(['"', '\'']))
    };
    Some(HeaderLink {
        target: target.trim().trim_matches(['<', '>']).to_owned(),
        relations: parameter("rel")?
            .split_whitespace()
            .map(str::to_ascii_lowercase)
            .collect(),
        media_type: parameter("type").map(super::media_type::essence),
        hreflang: parameter("hreflang").map(str::to_owned),
        anchor: parameter("anchor").map(str::to_owned),
    })
}

fn split_outside_quotes(text: &str, separator: char) -> Vec<&str> {
    let mut closer = None;
    let mut is_escaped = false;
    let is_boundary = |c: char| {
        match (closer, c) {
            _ if is_escaped => is_escaped = false,
            (Some('"'), '\\') => is_escaped = true,
            (Some(expected), _) if c == expected => closer = None,
            (None, '<') => closer = Some('>'),
            (None, '"') => closer = Some('"'),
            (None, _) => return c == separator,
            _ => {}
        }
        false
    };
    text.split(is_boundary).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn commas_inside_a_target_or_quotes_do_not_split() {
        let links = super::parse(
            r#"</a,b>; title="x\", y"; REL="Alternate describedby"; rel=no; type=text/markdown, /c; rel=ard, </d>; rel=ard; anchor="/x""#,
        );
        assert_eq!(
            links
                .iter()
                .map(|link| link.target.as_str())
                .collect::<Vec<_>>(),
            ["/a,b", "/c", "/d"]
        );
        assert_eq!(links[2].anchor.as_deref(), Some("/x"));
        assert_eq!(links[0].relations, ["alternate", "describedby"]);
        assert_eq!(links[0].media_type.as_deref(), Some("text/markdown"));
    }
}
