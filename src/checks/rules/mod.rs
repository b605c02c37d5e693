//! A team's own rules. They earn no points, and can fail a build.

mod condition;
mod info;
mod json_path;
mod keys;
mod pages;
mod predicate;
mod pseudo_class;
mod query;
mod rule;
mod selector;
#[cfg(test)]
mod tests;
mod visits;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Deserializer};
use url::Url;

pub(crate) use self::info::RuleInfo;
use self::keys::{CheckedRule, RuleKeys};

pub(crate) use self::rule::Rule;
use self::visits::Visits;

use crate::checks::Verdict;
use crate::error::{Error, Result};
use crate::formats::prose::list;
use crate::formats::toml;
use crate::probe::crawl::{Demand, Visitor};
use crate::report::CheckId;
use crate::site::CrawledPage;

const ID_PREFIX: &str = "rule.";

/// A team's own rules, in the form that `sitetape.toml` has them. [`Config`](crate::Config) reads them from that file.
///
/// ```
/// let rules: sitetape::Rules = r#"
///     [rules.index-is-small]
///     pages = "/llms.txt"
///     size = true
///     max = 50_000
/// "#.parse()?;
/// let report = sitetape::Cassette::open("cassettes/shop.cassette")?.score_with(&rules)?;
/// assert_eq!(report.rules[0].id, "rule.index-is-small");
/// assert_eq!(report.rules[0].result, sitetape::State::Pass);
/// # Ok::<(), sitetape::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Rules {
    by_id: BTreeMap<CheckId, Arc<Rule>>,
}

/// Whether an id is a rule's, and not that of a check of ours.
pub(crate) fn is_rule_id(id: &str) -> bool {
    id.starts_with(ID_PREFIX)
}

impl Rules {
    /// These rules and `more`. Of two with one name, the later counts.
    pub(crate) fn and(mut self, more: &Self) -> Self {
        self.by_id.extend(more.by_id.clone());
        self
    }

    /// In the order of their ids.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (&str, &Rule)> {
        self.by_id.iter().map(|(id, rule)| (&**id, &**rule))
    }

    /// The `why` of each rule that has one.
    pub(crate) fn reasons(&self) -> BTreeMap<CheckId, String> {
        let reason = |(id, rule): (&CheckId, &Arc<Rule>)| Some((id.clone(), rule.why.clone()?));
        self.by_id.iter().filter_map(reason).collect()
    }

    pub(crate) fn find(&self, id: &str) -> Result<&Rule> {
        self.by_id.get(id).map(Arc::as_ref).ok_or_else(|| {
            let next = match &Vec::from_iter(self.by_id.keys())[..] {
                [] => "add it to sitetape.toml".to_owned(),
                ids => format!("the rules are {}", list(ids)),
            };
            Error::invalid(format!("there is no rule {id:?}; {next}"))
        })
    }

    /// Whether `id` is a rule that names this page by path.
    pub(crate) fn names(&self, id: &str, url: &Url) -> bool {
        self.by_id.get(id).is_some_and(|rule| rule.names(url))
    }

    /// What a recording must hold for them to be decided.
    pub(crate) fn demands(&self) -> Vec<Demand> {
        self.by_id
            .values()
            .flat_map(|rule| rule.demands())
            .collect()
    }

    /// `checks` are the site checks' verdicts on the page.
    pub(crate) fn judge(
        &self,
        visitor: &Visitor<'_>,
        page: &CrawledPage<'_>,
        checks: &[(CheckId, Verdict)],
    ) -> Vec<(CheckId, Verdict)> {
        let mut visits = Visits::new(visitor, page);
        let judge = |(id, rule): (&CheckId, &Arc<Rule>)| {
            Some((id.clone(), rule.judge(page, checks, &mut visits)?))
        };
        self.by_id.iter().filter_map(judge).collect()
    }
}

impl FromStr for Rules {
    type Err = Error;

    /// Reads `[rules.NAME]` tables. An error has its line.
    fn from_str(text: &str) -> Result<Self> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Tables {
            #[serde(default)]
            rules: Rules,
        }
        toml::parse(text).map(|tables: Tables| tables.rules)
    }
}

impl fmt::Debug for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.by_id.keys()).finish()
    }
}

impl<'de> Deserialize<'de> for Rules {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let tables = BTreeMap::<RuleId, CheckedRule>::deserialize(deserializer)?;
        Ok(Self {
            by_id: tables
                .into_iter()
                .map(|(id, rule)| (id.0, Arc::new(rule.0)))
                .collect(),
        })
    }
}

impl JsonSchema for Rules {
    fn schema_name() -> Cow<'static, str> {
        "Rules".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        BTreeMap::<String, RuleKeys>::json_schema(generator)
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
struct RuleId(CheckId);

impl TryFrom<String> for RuleId {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        // Reports print an id as it is.
        if name.is_empty()
            || name.contains(|c: char| !c.is_alphanumeric() && !matches!(c, '-' | '_' | '.'))
        {
            return Err("a rule's name has letters, digits, - and _ alone");
        }
        Ok(Self(format!("{ID_PREFIX}{name}").into()))
    }
}
