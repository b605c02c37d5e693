//! What the self-contained pages share. The templates escape every value, and no site's URL becomes a link.

use askama::Template;

use super::plain;

/// Line breaks are the template's own, so each line is made safe by itself.
pub(crate) fn page(template: &impl Template) -> String {
    let html = template.render().expect("writing to a String can't fail");
    super::join(html.lines().map(plain).collect())
}

/// An RFC 3339 time as people write it, such as `25 Dec 2026, 07:12:08 UTC`.
pub(crate) fn time_in_words(time: &str) -> String {
    time.parse::<jiff::Timestamp>().map_or_else(
        |_| time.to_owned(),
        |time| time.strftime("%-d %b %Y, %H:%M:%S UTC").to_string(),
    )
}
