//! The rules of a robots meta tag or an `X-Robots-Tag` header.

const RULES_WITH_VALUES: [&str; 4] = [
    "max-snippet",
    "max-image-preview",
    "max-video-preview",
    "unavailable_after",
];

/// Lower-case rules without spaces, such as `max-snippet:-1`. Rules that follow an agent's name
/// are kept only if `applies_to` accepts that agent.
pub(crate) fn parse(value: &str, applies_to: impl Fn(&str) -> bool) -> Vec<String> {
    let mut rules = Vec::new();
    let mut applies = true;
    for item in value.to_ascii_lowercase().split([',', ';']) {
        let mut item = item.trim();
        // The tail of a date after `unavailable_after` has a colon too, but also spaces.
        if let Some((agent, rest)) = item.split_once(':').filter(|(name, _)| {
            !RULES_WITH_VALUES.contains(&name.trim()) && !name.trim().contains(' ')
        }) {
            (applies, item) = (applies_to(agent.trim()), rest.trim());
        }
        if applies {
            rules.extend(
                item.replace(": ", ":")
                    .replace(" :", ":")
                    .split_whitespace()
                    .map(str::to_owned),
            );
        }
    }
    rules
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_rule_before_a_colon_is_no_agent() {
        let parse = |value| super::parse(value, |agent| agent == "googlebot");
        assert_eq!(
            parse("Max-Image-Preview: none, NOFOLLOW"),
            ["max-image-preview:none", "nofollow"]
        );
        assert_eq!(
            parse("otherbot: noindex, nofollow, googlebot: nosnippet"),
            ["nosnippet"]
        );
        assert!(
            parse("unavailable_after: Fri, 25 Dec 2026 10:00:00 GMT, noindex")
                .contains(&"noindex".to_owned())
        );
    }
}
