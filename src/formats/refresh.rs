//! The value of a `Refresh` header or meta tag, by the HTML standard.

#[derive(Debug, PartialEq)]
pub(crate) struct Refresh<'a> {
    pub seconds: u32,
    pub target: &'a str,
}

impl<'a> Refresh<'a> {
    /// `None` if it is malformed, or names no target.
    pub fn parse(value: &'a str) -> Option<Self> {
        let is_separator = |c: char| c == ';' || c == ',' || c.is_ascii_whitespace();
        let (delay, rest) = value.trim().split_once(is_separator)?;
        let seconds = match delay.split('.').next()? {
            "" if !delay.is_empty() => 0,
            whole => whole.parse().ok()?,
        };
        let rest = rest.trim_start_matches(is_separator);
        let target = match rest.split_once('=') {
            Some((name, target)) if name.trim().eq_ignore_ascii_case("url") => target.trim(),
            _ => rest,
        };
        let target = match target.chars().next()? {
            quote @ ('"' | '\'') => target.split(quote).nth(1)?,
            _ => target,
        };
        Some(Self { seconds, target })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_that_browsers_take_is_read() {
        for value in [
            "0; url=/en/?a=1",
            "0;URL='/en/?a=1'",
            " 0.5 , Url = \"/en/?a=1",
            "0 /en/?a=1",
            ".1;/en/?a=1",
        ] {
            assert_eq!(
                Refresh::parse(value),
                Some(Refresh {
                    seconds: 0,
                    target: "/en/?a=1"
                }),
                "{value}"
            );
        }
        assert_eq!(
            ["30", "0;", "soon; url=/"].map(Refresh::parse),
            [None, None, None]
        );
    }
}
