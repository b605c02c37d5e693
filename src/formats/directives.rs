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
    let mut rules: Vec<String> = Vec::new();
    let mut applies = true;
    let mut is_before_date = false;
    for item in value.to_ascii_lowercase().split([',', ';']) {
        let mut item = item.trim();
        // The tail of a date after `unavailable_after` has a colon too, but also spaces.
        if let Some((agent, rest)) = item.split_once(':').filter(|(name, _)| {
            !RULES_WITH_VALUES.contains(&name.trim()) && !name.trim().contains(' ')
        }) {
            (applies, item) = (applies_to(agent.trim()), rest.trim());
        }
        if applies && let Some((_, date)) = item.split_once("unavailable_after") {
            // A date may have spaces, and a comma after its weekday.
            let date = date.trim_start_matches([':', ' ']);
            is_before_date = date.chars().all(|c| c.is_ascii_alphabetic());
            rules.push(format!(
                "unavailable_after:{}",
                if is_before_date {
                    String::new()
                } else {
                    date.to_uppercase()
                }
            ));
        } else if std::mem::take(&mut is_before_date)
            && let Some(rule) = rules.last_mut()
        {
            rule.push_str(&item.to_uppercase());
        } else if applies {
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
