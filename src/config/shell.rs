//! Taking the secrets out of a start command. The shell puts them back from the environment.

use std::sync::LazyLock;

use regex::Regex;

use crate::cassette::redact::find_in_text;
use crate::cassette::secrets::is_secret_setting;
use crate::formats::Span;

/// The command with a variable in each secret's place. `variable` names it, given the name that the command assigns it
/// to, if any.
pub(super) fn without_secrets(
    command: &str,
    mut variable: impl FnMut(Option<&str>) -> String,
) -> String {
    let mut secrets = settings(command);
    secrets.extend(
        find_in_text(command)
            .into_iter()
            .map(|found| (found.span, None)),
    );
    secrets.sort_by_key(|(span, _)| span.start);
    let mut clean = String::new();
    let mut copied = 0;
    for (span, name) in secrets {
        if span.start >= copied {
            clean += &command[copied..span.start];
            clean += &reference(&variable(name), open_quote(&command[..span.start]));
        }
        copied = copied.max(span.end);
    }
    clean + &command[copied..]
}

/// The secret values of `NAME=value` and `--name value`, with their quotes, and each with its variable's name.
fn settings(command: &str) -> Vec<(Span, Option<&str>)> {
    static SETTING: LazyLock<Regex> = LazyLock::new(|| {
        let name = r"(?:(?<variable>[A-Za-z_]\w*)=|--(?<flag>[\w-]+)[= ])";
        let value = r#"(?<value>'[^']*'|"[^"$`]*"|[^\s;&|'"$`-][^\s;&|'"]*)"#;
        Regex::new(&format!(r#"(?-u)(?:^|[\s;&|("']){name}(?u){value}"#))
            .expect("the pattern is fixed, and a test compiles it")
    });
    let secrets = SETTING.captures_iter(command).filter_map(|setting| {
        let variable = setting.name("variable");
        let name = variable.or(setting.name("flag"))?.as_str();
        let value = setting.name("value")?;
        let text = value.as_str().trim_matches(['\'', '"']);
        let is_secret = is_secret_setting(name, text) || !find_in_text(text).is_empty();
        is_secret.then(|| (value.range(), variable.map(|name| name.as_str())))
    });
    secrets.collect()
}

fn open_quote(start: &str) -> Option<char> {
    let quotes = start.chars().filter(|c| matches!(c, '\'' | '"'));
    quotes.fold(None, |open, quote| match open {
        None => Some(quote),
        open => open.filter(|open| *open != quote),
    })
}

fn reference(variable: &str, open_quote: Option<char>) -> String {
    match open_quote {
        _ if cfg!(windows) => format!("%{variable}%"),
        None => format!("\"${{{variable}}}\""),
        Some('"') => format!("${{{variable}}}"),
        Some(_) => format!("'\"${{{variable}}}\"'"),
    }
}

#[cfg(all(test, unix))]
mod tests {
    #[test]
    fn a_secret_becomes_a_variable_and_the_rest_stays() {
        let clean =
            |command| super::without_secrets(command, |name| name.unwrap_or("V").to_owned());
        for (command, expected) in [
            (
                "API_TOKEN=abc PORT=80 npm start",
                r#"API_TOKEN="${API_TOKEN}" PORT=80 npm start"#,
            ),
            (
                "export DB_PASSWORD='a b'; go",
                r#"export DB_PASSWORD="${DB_PASSWORD}"; go"#,
            ),
            ("DB=postgres://ann:kettle4711@db go", r#"DB="${DB}" go"#),
            (
                "go --dev --api-key abc --port=80",
                r#"go --dev --api-key "${V}" --port=80"#,
            ),
            (r#"sh -c "SECRET=abc go""#, r#"sh -c "SECRET=${SECRET} go""#),
            (
                "go -H 'Bearer k3J9xQ2mZ8pL5vB7'",
                r#"go -H 'Bearer '"${V}"''"#,
            ),
        ] {
            assert_eq!(clean(command), expected);
        }
        let plain = "API_TOKEN=$CI_TOKEN AUTH_URL=http://localhost:3000 go --no-auth dist --key ./tls/server.key";
        assert_eq!(clean(plain), plain);
    }
}
