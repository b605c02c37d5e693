//! Media types, as `Content-Type`, `Accept` and `type` attributes give them.

use mediatype::{MediaType, MediaTypeList, ReadParams, names};

/// The first media type in a header. As in browsers, a malformed parameter doesn't void the type.
fn parse(header: &str) -> Option<MediaType<'_>> {
    let whole = MediaTypeList::new(header.trim()).next()?;
    let bare = || MediaType::parse(header.split(';').next()?.trim()).ok();
    whole.ok().or_else(bare)
}

/// The type and subtype in lower case, such as `text/html`. It is empty if there are none.
pub(crate) fn essence(content_type: &str) -> String {
    parse(content_type).map_or_else(String::new, |parsed| {
        parsed.essence().to_string().to_ascii_lowercase()
    })
}

/// The value of the `charset` parameter.
pub(crate) fn charset(content_type: &str) -> Option<String> {
    let parsed = parse(content_type)?;
    let label = parsed.get_param(names::CHARSET)?;
    Some(label.unquoted_str().trim_matches('\'').to_owned()).filter(|label| !label.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn headers_are_read_as_servers_write_them() {
        for (header, wanted, label) in [
            ("text/html", "text/html", None),
            (" Text/HTML;Charset=\"UTF-8\"", "text/html", Some("UTF-8")),
            ("text/html ; charset=latin1;", "text/html", Some("latin1")),
            (
                "text/html; charset=utf-8, text/html",
                "text/html",
                Some("utf-8"),
            ),
            ("text/html; charset", "text/html", None),
            ("text/html; charset=", "text/html", None),
            (
                "application/ld+json; profile=https://tea.example",
                "application/ld+json",
                None,
            ),
            ("text/plain; note=\"charset=latin1\"", "text/plain", None),
            ("html", "", None),
            ("", "", None),
        ] {
            assert_eq!(essence(header), wanted, "{header}");
            assert_eq!(charset(header).as_deref(), label, "{header}");
        }
    }
}
