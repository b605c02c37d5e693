//! robots.txt, by RFC 9309, keeping the line of every rule.

use std::collections::{BTreeSet, HashMap};
use std::sync::OnceLock;
use std::time::Duration;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::{Span, lines};

/// RFC 9309 lets a crawler stop at 500 KiB.
const MAX_TEXT: usize = 2 << 20;
const MAX_CRAWL_DELAY: Duration = Duration::from_secs(86_400);

#[derive(Debug, Default)]
pub(crate) struct Robots {
    pub groups: Vec<Group>,
    pub sitemaps: Vec<(String, Span)>,
    pub agent_maps: Vec<String>,
    /// `Content-Signal` and `Content-Usage` lines.
    pub signals: Vec<Span>,
    /// Each token's `Crawl-delay`.
    delays: HashMap<String, Duration>,
    index: OnceLock<RuleIndex>,
}

/// Finds the few rules that may match a path, among thousands: those whose longest literal piece is in it.
#[derive(Debug)]
struct RuleIndex {
    pieces: AhoCorasick,
    /// For each piece, the numbers of its rules' groups and of the rules there.
    rules: Vec<Vec<(usize, usize)>>,
}

impl RuleIndex {
    fn of(groups: &[Group]) -> Self {
        let mut by_piece: HashMap<&str, Vec<(usize, usize)>> = HashMap::new();
        for (group_number, group) in groups.iter().enumerate() {
            for (number, rule) in group.rules.iter().enumerate() {
                let piece = rule
                    .pattern
                    .split(['*', '$'])
                    .max_by_key(|piece| piece.len());
                let rules = by_piece.entry(piece.unwrap_or_default()).or_default();
                rules.push((group_number, number));
            }
        }
        let (pieces, rules): (Vec<_>, Vec<_>) = by_piece.into_iter().unzip();
        let pieces = AhoCorasick::builder()
            .kind(Some(AhoCorasickKind::NoncontiguousNFA))
            .prefilter(false)
            .build(pieces)
            .expect("the text that is read is far within the automaton's limits");
        Self { pieces, rules }
    }

    fn candidates(&self, path: &str) -> impl Iterator<Item = (usize, usize)> + use<'_> {
        let found = self.pieces.find_overlapping_iter(path);
        let pieces = BTreeSet::from_iter(found.map(|found| found.pattern().as_usize()));
        pieces
            .into_iter()
            .flat_map(|piece| &self.rules[piece])
            .copied()
    }
}

#[derive(Debug, Default)]
pub(crate) struct Group {
    /// Lower-case tokens.
    pub agents: Vec<(String, Span)>,
    pub rules: Vec<RobotsRule>,
}

#[derive(Debug)]
pub(crate) struct RobotsRule {
    pub allow: bool,
    pub pattern: String,
    pub span: Span,
}

impl Robots {
    pub fn parse(text: &str) -> Self {
        let mut robots = Self::default();
        let mut group_has_rules = true;
        // A `Crawl-delay` ends no group under RFC 9309, but is meant only for the agents named just above it.
        let mut latest_agents = Vec::new();
        let mut is_after_agent = false;
        for (line, span) in lines(text).take_while(|(_, span)| span.end <= MAX_TEXT) {
            let line = without_leading_markup(line);
            let Some((field, value)) = line.split('#').next().and_then(field_and_value) else {
                continue;
            };
            let field: String = field
                .chars()
                .filter(char::is_ascii_alphabetic)
                .map(|c| c.to_ascii_lowercase())
                .collect();
            let value = value.trim();
            match field.as_str() {
                "useragent" => {
                    if !is_after_agent {
                        latest_agents.clear();
                    }
                    latest_agents.push(token(value));
                    if std::mem::take(&mut group_has_rules) {
                        robots.groups.push(Group::default());
                    }
                    robots
                        .groups
                        .last_mut()
                        .into_iter()
                        .for_each(|group| group.agents.push((token(value), span.clone())));
                }
                "allow" | "disallow" | "dissallow" | "dissalow" | "disalow" | "diasllow"
                | "disallaw" => {
                    group_has_rules = true;
                    if let Some(group) = robots.groups.last_mut().filter(|_| !value.is_empty()) {
                        group.rules.push(RobotsRule {
                            allow: field == "allow",
                            pattern: normalize(value, Wildcards::Active),
                            span,
                        });
                    }
                }
                "crawldelay" => {
                    let seconds = value
                        .parse()
                        .ok()
                        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
                    if let Some(delay) = seconds.map(|delay| delay.min(MAX_CRAWL_DELAY)) {
                        let agents = latest_agents.drain(..);
                        robots.delays.extend(agents.map(|agent| (agent, delay)));
                    }
                }
                "sitemap" if !value.is_empty() => robots.sitemaps.push((value.to_owned(), span)),
                "agentmap" if !value.is_empty() => robots.agent_maps.push(value.to_owned()),
                "contentsignal" | "contentusage" if value.contains('=') => {
                    robots.signals.push(span)
                }
                _ => {}
            }
            is_after_agent = field == "useragent";
        }
        robots
    }

    /// The pause between requests that is asked of the crawler with this lower-case token. It is no part of RFC 9309.
    pub fn crawl_delay(&self, token: &str) -> Option<Duration> {
        let token = if self.names(token) { token } else { "*" };
        self.delays.get(token).copied()
    }

    /// Whether a group is for this crawler by name. The `*` group then isn't.
    pub fn names(&self, token: &str) -> bool {
        self.agents()
            .any(|(agent, _)| agent.eq_ignore_ascii_case(token))
    }

    pub fn agents(&self) -> impl Iterator<Item = &(String, Span)> {
        self.groups.iter().flat_map(|group| &group.agents)
    }

    /// The rule that decides `path` (with its query) for a crawler that answers to `tokens`, in
    /// order of preference. No rule means that the path is allowed.
    pub fn rule_for(&self, tokens: &[&str], path: &str) -> Option<&RobotsRule> {
        if path == "/robots.txt" {
            return None;
        }
        let token = tokens
            .iter()
            .find(|token| self.names(token))
            .unwrap_or(&"*");
        let applies = |group: &Group| {
            let mut agents = group.agents.iter();
            agents.any(|(agent, _)| agent.eq_ignore_ascii_case(token))
        };
        let applying = Vec::from_iter(self.groups.iter().map(applies));
        let path = normalize(path, Wildcards::Literal);
        let index = self.index.get_or_init(|| RuleIndex::of(&self.groups));
        index
            .candidates(&path)
            .filter(|&(group, _)| applying[group])
            .map(|(group, rule)| &self.groups[group].rules[rule])
            .filter(|rule| matches(&rule.pattern, &path))
            .max_by_key(|rule| (rule.pattern.len(), rule.allow, rule.span.start))
    }

    pub fn blocking_rule(&self, tokens: &[&str], path: &str) -> Option<&RobotsRule> {
        self.rule_for(tokens, path).filter(|rule| !rule.allow)
    }
}

/// Google also takes two words without a colon. A line that starts as another language's comment does is none.
fn field_and_value(line: &str) -> Option<(&str, &str)> {
    let line = Some(line.trim()).filter(|line| !line.starts_with(['/', ';']))?;
    let two_words = || {
        line.split_once([' ', '\t'])
            .filter(|_| line.split_whitespace().count() == 2)
    };
    line.split_once(':').or_else(two_words)
}

/// A server's warning or a template may leave markup on the first rule's line, as in `…<br />User-agent: *`.
fn without_leading_markup(line: &str) -> &str {
    match line.rsplit_once('>') {
        Some((_, rest)) if line.trim_start().starts_with('<') => rest,
        _ => line,
    }
}

fn token(value: &str) -> String {
    if value.split_whitespace().next() == Some("*") {
        return "*".to_owned();
    }
    value
        .chars()
        .take_while(|&c| c.is_ascii_alphanumeric() || c == '_' || c == '-')
        .collect::<String>()
        .to_ascii_lowercase()
}

/// `*` and `$` have a meaning in a rule's pattern, and none in a URL's path.
#[derive(Clone, Copy, PartialEq)]
enum Wildcards {
    Active,
    Literal,
}

/// One spelling for each octet. Only in a pattern do `*` and a final `$` stay as they are.
fn normalize(text: &str, wildcards: Wildcards) -> String {
    let is_pattern = wildcards == Wildcards::Active;
    let bytes = text.as_bytes();
    let mut normal = String::with_capacity(text.len());
    let mut at = 0;
    while let Some(&byte) = bytes.get(at) {
        let digits = text
            .get(at + 1..at + 3)
            .filter(|digits| byte == b'%' && digits.bytes().all(|digit| digit.is_ascii_hexdigit()));
        let escaped = digits.and_then(|digits| u8::from_str_radix(digits, 16).ok());
        at += if escaped.is_some() { 3 } else { 1 };
        let (byte, is_literal) = match (escaped, byte) {
            (Some(byte), _) => (
                byte,
                byte.is_ascii_alphanumeric() || b"-._~".contains(&byte),
            ),
            (None, b'*') => (byte, is_pattern),
            (None, b'$') => (byte, is_pattern && at == bytes.len()),
            (None, _) => (byte, byte.is_ascii_graphic()),
        };
        if is_literal {
            normal.push(char::from(byte))
        } else {
            normal.push_str(&format!("%{byte:02X}"))
        }
    }
    normal
}

/// Takes each piece between wildcards at its first place, which needs no backtracking.
fn matches(pattern: &str, path: &str) -> bool {
    let (pattern, is_anchored) = pattern
        .strip_suffix('$')
        .map_or((pattern, false), |pattern| (pattern, true));
    let mut pieces = pattern.split('*');
    let Some(rest) = path.strip_prefix(pieces.next().unwrap_or_default()) else {
        return false;
    };
    let last = is_anchored.then(|| pieces.next_back());
    let rest = pieces.try_fold(rest, |rest, piece| {
        Some(&rest[rest.find(piece)? + piece.len()..])
    });
    rest.is_some_and(|rest| match last {
        None => true,
        Some(None) => rest.is_empty(),
        Some(Some(piece)) => rest.ends_with(piece),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn allows(text: &str, token: &str, path: &str) -> bool {
        Robots::parse(text).blocking_rule(&[token], path).is_none()
    }

    #[test]
    fn the_longest_rule_wins() {
        let text = "User-agent: *\rDisallow: /shop/\r\nAllow: /shop/tea\nDisallow: /*.pdf$";
        assert_eq!(
            ["/shop/teapot", "/a.pdf?v=1", "/shop/mug", "/a.pdf"]
                .map(|path| allows(text, "x", path)),
            [true, true, false, false]
        );
    }

    proptest::proptest! {
        #![proptest_config(crate::testkit::fixture::seeded(300))]

        #[test]
        fn the_index_finds_the_rule_that_trying_each_does(
            lines in "((Allow|Disallow): [/ab*$]{1,5}\n){0,8}",
            path in "/[/ab$]{0,6}",
        ) {
            let robots = Robots::parse(&format!("User-agent: *\n{lines}"));
            let normal = normalize(&path, Wildcards::Literal);
            let matching = robots.groups[0].rules.iter().filter(|rule| matches(&rule.pattern, &normal));
            let longest = matching.max_by_key(|rule| (rule.pattern.len(), rule.allow));
            let found = robots.rule_for(&[], &path);
            proptest::prop_assert_eq!(found.map(|rule| &rule.span), longest.map(|rule| &rule.span));
        }
    }

    #[test]
    fn stacked_agents_share_their_rules_in_any_case() {
        let text = "User-agent: gptbot\n\nUSER-AGENT: CCBot/2.0\nDisallow: /";
        assert_eq!(
            ["GPTBot", "CCBot", "GPT"].map(|token| allows(text, token, "/")),
            [false, false, true]
        );
    }

    #[test]
    fn a_crawl_delay_is_for_the_agents_just_above_it() {
        for (text, seconds) in [
            (
                "User-agent: bingbot\nCrawl-delay: 5\nUser-agent: *\nDisallow:",
                None,
            ),
            (
                "User-agent: *\nCrawl-delay: 1\n\nUser-agent: bingbot\nCrawl-delay: 5",
                Some(1),
            ),
            (
                "User-agent: *\nUser-agent: bingbot\nDisallow: /a\nCrawl-delay: 2",
                Some(2),
            ),
            (
                "User-agent: *\nCrawl-delay: 5\nUser-agent: SiteTape\nCrawl-delay: 3",
                Some(3),
            ),
            (
                "User-agent: *\nCrawl-delay: 5\nUser-agent: sitetape\nAllow: /",
                None,
            ),
        ] {
            let delay = Robots::parse(text).crawl_delay("sitetape");
            assert_eq!(delay, seconds.map(Duration::from_secs), "{text}");
        }
    }

    #[test]
    fn escapes_are_compared_by_meaning() {
        let text =
            "User-agent: *\nDisallow: /%7eann\nDisallow: /a%2fb\nDisallow: /é\nDisallow: /x%2A";
        assert_eq!(
            ["/~ann", "/a/b", "/%c3%a9", "/x*", "/xy"].map(|path| allows(text, "x", path)),
            [false, true, false, false, true]
        );
    }

    #[test]
    fn a_pattern_built_to_backtrack_is_decided() {
        assert!(allows(
            &format!("User-agent: *\nDisallow: /{}b$", "*a".repeat(5000)),
            "x",
            &format!("/{}", "a".repeat(20_000))
        ));
    }
}
