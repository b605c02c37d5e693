//! Reading loosely shaped JSON.

use serde_json::Value;

use super::{Unreadable, count_byte};

pub(crate) fn parse(text: &str) -> Result<Value, Unreadable> {
    serde_json::from_str(text).map_err(|cause| {
        if is_too_deep(&cause) {
            Unreadable::beyond_limits("its JSON nests more than 128 deep")
        } else {
            Unreadable::because(format!("it is not JSON ({cause})"))
        }
    })
}

/// serde_json tells this error from the others by its message alone.
pub(crate) fn is_too_deep(error: &serde_json::Error) -> bool {
    error.to_string().starts_with("recursion limit")
}

/// About how many bytes its values would take.
pub(crate) fn weight(text: &str) -> usize {
    text.len()
        + 400 * count_byte(text, b'{')
        + 300 * count_byte(text, b'[')
        + 150 * count_byte(text, b',')
}

/// Of a document's rules, each with whether it holds, those that don't.
pub(crate) fn unmet<'a>(rules: impl IntoIterator<Item = (bool, &'a str)>) -> Vec<String> {
    rules
        .into_iter()
        .filter(|(holds, _)| !holds)
        .map(|(_, rule)| rule.to_owned())
        .collect()
}

pub(crate) trait Loose {
    /// Whether it is a day, written as `2026-01-23`.
    fn is_date(&self) -> bool;
    /// Whether it is an absolute HTTP or HTTPS URL.
    fn is_web_url(&self) -> bool;
    /// A string with something in it.
    fn text(&self) -> Option<&str>;
    /// The members of an array, a lone value as if it were in one, or nothing for null.
    fn list(&self) -> &[Value];
    /// An object's members, or nothing.
    fn members(&self) -> impl Iterator<Item = (&String, &Value)>;
    /// This value and all that is nested in it.
    fn walk(&self) -> impl Iterator<Item = &Value>;
    /// Those of the dotted `paths` that have no value.
    fn lacking(&self, paths: &[&str]) -> Vec<String>;
}

impl Loose for Value {
    fn is_date(&self) -> bool {
        self.as_str()
            .is_some_and(|text| text.len() == 10 && text.parse::<jiff::civil::Date>().is_ok())
    }

    fn is_web_url(&self) -> bool {
        let url = self.as_str().and_then(|text| url::Url::parse(text).ok());
        url.is_some_and(|url| matches!(url.scheme(), "http" | "https"))
    }
    fn text(&self) -> Option<&str> {
        self.as_str().map(str::trim).filter(|text| !text.is_empty())
    }

    fn list(&self) -> &[Value] {
        match self {
            Self::Array(items) => items,
            Self::Null => &[],
            other => std::slice::from_ref(other),
        }
    }

    fn members(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.as_object().into_iter().flatten()
    }

    fn walk(&self) -> impl Iterator<Item = &Value> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let value = pending.pop()?;
            match value {
                Self::Array(items) => pending.extend(items.iter().rev()),
                Self::Object(members) => pending.extend(members.values().rev()),
                _ => {}
            }
            Some(value)
        })
    }

    fn lacking(&self, paths: &[&str]) -> Vec<String> {
        let is_absent = |path: &&&str| {
            let value = path.split('.').fold(self, |value, name| &value[name]);
            value.is_null() || value.as_str() == Some("")
        };
        paths
            .iter()
            .filter(is_absent)
            .map(|path| (*path).to_owned())
            .collect()
    }
}

/// Parses JSON with the faults that hand-made JSON-LD has: comment and CDATA wrappers, raw control
/// characters in strings, trailing commas, `\'`, and values back to back.
pub(crate) fn repair(text: &str) -> Option<Value> {
    let unwrapped = ["<![CDATA[", "]]>", "<!--", "-->", "\u{feff}"]
        .iter()
        .fold(text.to_owned(), |text, wrapper| text.replace(wrapper, ""));
    let mut clean = String::with_capacity(text.len());
    let mut chars = unwrapped
        .trim_start_matches(|c| c != '{' && c != '[')
        .chars()
        .peekable();
    let mut in_string = false;
    while let Some(c) = chars.next() {
        match (in_string, c) {
            (true, '\\') => match chars.next()? {
                escape @ ('"' | '\\' | '/' | 'b' | 'f' | 'n' | 'r' | 't' | 'u') => {
                    clean.extend(['\\', escape])
                }
                other => clean.push(other),
            },
            (true, '\0'..='\x1f') | (false, ';') => clean.push(' '),
            (_, '"') => {
                in_string = !in_string;
                clean.push(c);
            }
            (false, '/') if chars.next_if_eq(&'/').is_some() => {
                while chars.next_if(|&c| c != '\n').is_some() {}
            }
            (false, '/') if chars.next_if_eq(&'*').is_some() => {
                while chars
                    .next()
                    .is_some_and(|c| c != '*' || chars.next_if_eq(&'/').is_none())
                {}
            }
            (false, '}' | ']') => {
                clean.truncate(
                    clean
                        .trim_end_matches(|c: char| c == ',' || c.is_whitespace())
                        .len(),
                );
                clean.push(c);
            }
            _ => clean.push(c),
        }
    }
    let values: Vec<Value> = serde_json::Deserializer::from_str(&clean)
        .into_iter()
        .map_while(Result::ok)
        .collect();
    (!values.is_empty()).then(|| values.into())
}

#[cfg(test)]
mod tests {
    #[test]
    fn frequent_faults_are_repaired() {
        let text = "/*<![CDATA[*/ {\"a\": \"x\ny\\'s http://z\", // note\n \"b\": [1,],};{\"c\": 2} /*]]>*/";
        assert_eq!(
            super::repair(text).unwrap(),
            serde_json::json!([{"a": "x y's http://z", "b": [1]}, {"c": 2}])
        );
        assert_eq!(super::repair("{\"a\": "), None);
    }
}
