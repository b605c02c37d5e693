//! What a rule asks of the values that its query finds.

use std::fmt;

use regex::Regex;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::formats::money;

/// One condition on one value.
#[derive(Clone)]
pub(super) enum Predicate {
    Equals(Literal),
    Contains(String),
    Matches(Pattern),
    Lacks(Pattern),
    Min(f64),
    Max(f64),
}

/// A text, a number, or true or false.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(
    untagged,
    expecting = "this must be a text, a number, or true or false"
)]
pub(super) enum Literal {
    Boolean(bool),
    Number(f64),
    Text(String),
}

#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Pattern(Regex);

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Regex::new(&text).map(Self).map_err(|cause| {
            // The lines before the last one draw the pattern.
            let cause = cause.to_string();
            let why = cause
                .lines()
                .last()
                .unwrap_or_default()
                .trim_start_matches("error: ");
            format!("this is not a regular expression: {why}")
        })
    }
}

impl Predicate {
    pub fn holds(&self, value: &str) -> bool {
        match self {
            Self::Equals(Literal::Text(text)) => value == text,
            Self::Equals(Literal::Boolean(expected)) => value.parse() == Ok(*expected),
            Self::Equals(Literal::Number(expected)) => number(value) == Some(*expected),
            Self::Contains(part) => value.contains(part),
            Self::Matches(pattern) => pattern.0.is_match(value),
            Self::Lacks(pattern) => !pattern.0.is_match(value),
            Self::Min(min) => number(value).is_some_and(|number| number >= *min),
            Self::Max(max) => number(value).is_some_and(|number| number <= *max),
        }
    }

    /// Whether it fails when there is no value at all.
    pub fn needs_a_value(&self) -> bool {
        !matches!(self, Self::Lacks(_))
    }

    /// The part of a long value that it looks for, if that is there.
    pub fn sought<'a>(&'a self, value: &'a str) -> Option<&'a str> {
        match self {
            Self::Contains(part) => value.contains(part).then_some(part),
            Self::Matches(pattern) | Self::Lacks(pattern) => Some(pattern.0.find(value)?.as_str()),
            _ => None,
        }
    }
}

/// The value as a number, or the amount of the one price in it.
fn number(value: &str) -> Option<f64> {
    let price = || match &money::prices(value)[..] {
        [price] => price.amount.to_string().parse().ok(),
        _ => None,
    };
    value
        .trim()
        .parse()
        .ok()
        .filter(|number: &f64| number.is_finite())
        .or_else(price)
}

/// It follows "must".
impl fmt::Display for Predicate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Equals(Literal::Text(text)) => write!(f, "be \"{text}\""),
            Self::Equals(Literal::Boolean(value)) => write!(f, "be {value}"),
            Self::Equals(Literal::Number(number)) => write!(f, "be {number}"),
            Self::Contains(part) => write!(f, "contain \"{part}\""),
            Self::Matches(pattern) => write!(f, "match {}", pattern.0),
            Self::Lacks(pattern) => write!(f, "not match {}", pattern.0),
            Self::Min(min) => write!(f, "be at least {min}"),
            Self::Max(max) => write!(f, "be at most {max}"),
        }
    }
}
