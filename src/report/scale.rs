//! The states, grades, levels and stages that reports speak in.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::Serialize;

use crate::error::Error;

/// An ARI-100 check's verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum State {
    /// It earns its weight.
    Pass,
    /// It earns half.
    Partial,
    /// It earns nothing.
    Fail,
    /// The recording can't decide it, so it is left out.
    Inconclusive,
    /// It doesn't apply to this site, so it is left out.
    NotApplicable,
}

/// A readiness-v2 outcome. The first three go from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Status {
    /// No finding above low.
    Pass,
    /// A medium finding.
    Warn,
    /// A high or critical finding.
    Fail,
    /// Nothing was observed.
    Skipped,
    /// No stage was scored.
    Error,
}

/// How much a readiness-v2 finding costs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Severity {
    /// Fails, with a score of 0.
    Critical,
    /// Fails, with a score of 0.
    High,
    /// Warns, with a score of at most 50.
    Medium,
    /// Takes 10 off, down to 60.
    Low,
    /// Takes 10 off, down to 60.
    Info,
}

/// How much ARI-100 urges a check. It has no effect on the score.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Tier {
    /// Every site should pass it.
    Essential,
    /// Most sites should.
    Recommended,
    /// It suits some sites.
    Optional,
    /// It is new, and few sites pass it.
    Bonus,
}

/// A stage of readiness-v2, in the order that a shopper meets them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Stage {
    /// Find products.
    Discovery,
    /// Read the details.
    ProductData,
    /// See the price.
    Price,
    /// Check stock.
    Inventory,
    /// Add to basket.
    Cart,
    /// Reach checkout.
    Checkout,
    /// Pay.
    Payment,
    /// Return an order.
    Refund,
    /// Sign in.
    Auth,
}

/// An ARI-100 grade. A better grade is greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
pub enum Grade {
    /// Under 40.
    F,
    /// From 40.
    D,
    /// From 60.
    C,
    /// From 75.
    B,
    /// From 90.
    A,
    /// From 95.
    #[serde(rename = "A+")]
    APlus,
}

/// An ARI-100 level. It comes from checks, never from the score. In JSON it is its number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
#[serde(into = "u8")]
#[schemars(with = "u8")]
pub enum Level {
    /// Hidden.
    L0,
    /// Crawlable.
    L1,
    /// Agent-readable.
    L2,
    /// Agent-discoverable.
    L3,
    /// Agent-operable.
    L4,
    /// Agent-commerce.
    L5,
}

impl State {
    pub(crate) const ALL: [Self; 5] = [
        Self::Pass,
        Self::Partial,
        Self::Fail,
        Self::Inconclusive,
        Self::NotApplicable,
    ];

    pub(crate) fn half_points(self) -> Option<u32> {
        match self {
            Self::Pass => Some(2),
            Self::Partial => Some(1),
            Self::Fail => Some(0),
            Self::Inconclusive | Self::NotApplicable => None,
        }
    }
}

impl Stage {
    pub(crate) const ALL: [Self; 9] = [
        Self::Discovery,
        Self::ProductData,
        Self::Price,
        Self::Inventory,
        Self::Cart,
        Self::Checkout,
        Self::Payment,
        Self::Refund,
        Self::Auth,
    ];

    pub(crate) fn name(self) -> &'static str {
        [
            "Find products",
            "Read the details",
            "See the price",
            "Check stock",
            "Add to basket",
            "Reach checkout",
            "Pay",
            "Return an order",
            "Sign in",
        ][self as usize]
    }

    pub(crate) fn weight(self) -> u32 {
        [3, 3, 2, 2, 2, 3, 2, 1, 2][self as usize]
    }
}

impl Grade {
    const ALL: [Self; 6] = [Self::F, Self::D, Self::C, Self::B, Self::A, Self::APlus];

    pub(crate) fn of(score: u32) -> Self {
        Self::ALL[[40, 60, 75, 90, 95].partition_point(|from| *from <= score)]
    }

    pub(crate) fn label(self) -> &'static str {
        [
            "Unreadable",
            "Largely invisible",
            "Partly readable",
            "Agent-aware",
            "Agent-native",
            "Exemplary",
        ][self as usize]
    }
}

impl Level {
    pub(crate) const ALL: [Self; 6] = [Self::L0, Self::L1, Self::L2, Self::L3, Self::L4, Self::L5];

    pub(crate) fn name(self) -> &'static str {
        [
            "Hidden",
            "Crawlable",
            "Agent-readable",
            "Agent-discoverable",
            "Agent-operable",
            "Agent-commerce",
        ][self as usize]
    }

    pub(crate) fn requirement(self) -> &'static str {
        [
            "robots.txt and a sitemap",
            "a policy for named AI crawlers",
            "llms.txt, and pages as Markdown",
            "an index of machine interfaces",
            "an interface that can be called",
            "a checkout that an agent can finish",
        ][self as usize]
    }
}

impl From<Level> for u8 {
    fn from(level: Level) -> Self {
        level as Self
    }
}

/// These print as they are spelled in JSON.
macro_rules! display_as_json {
    ($($name:ty),*) => {$(
        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(serde_json::json!(self).as_str().unwrap_or_default())
            }
        }
    )*};
}
pub(crate) use display_as_json;

display_as_json!(
    State,
    Status,
    Severity,
    Tier,
    Stage,
    Grade,
    super::CrawlerRole,
    super::CrawlerVerdict,
    super::Rubric
);

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("L{}", *self as u8))
    }
}

fn parse_among<T: fmt::Display + Copy>(text: &str, what: &str, all: &[T]) -> Result<T, Error> {
    let found = all.iter().find(|value| {
        value
            .to_string()
            .eq_ignore_ascii_case(&text.trim().replace('-', "_"))
    });
    found.copied().ok_or_else(|| {
        Error::invalid(format!(
            "{text:?} is no {what}; use one of {}",
            all.iter().map(T::to_string).collect::<Vec<_>>().join(", ")
        ))
    })
}

impl FromStr for State {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        parse_among(text, "state of an ARI-100 check", &Self::ALL)
    }
}

impl FromStr for Status {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        parse_among(
            text,
            "status of a readiness check",
            &[Self::Pass, Self::Warn, Self::Fail, Self::Skipped],
        )
    }
}

impl FromStr for Grade {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        parse_among(text, "grade", &Self::ALL)
    }
}

impl FromStr for Level {
    type Err = Error;

    /// Reads `L2` or `2`.
    fn from_str(text: &str) -> Result<Self, Error> {
        parse_among(&format!("L{text}"), "level", &Self::ALL)
            .or_else(|_| parse_among(text, "level", &Self::ALL))
    }
}
