//! JSONPath (RFC 9535), and where in a text its matches stand.

use std::collections::HashMap;
use std::fmt;
use std::panic::{RefUnwindSafe, UnwindSafe};

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;
use serde_json_path::{JsonPath, PathElement};

use crate::formats::Span;
use crate::formats::html::Node;

#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct JsonQuery {
    text: String,
    path: JsonPath,
}

// A parsed path never changes, so `Expectations` can still cross a `catch_unwind`.
impl UnwindSafe for JsonQuery {}
impl RefUnwindSafe for JsonQuery {}

/// The names and indexes that lead from a document's root to a value.
pub(super) type Steps<'a> = Vec<PathElement<'a>>;

impl TryFrom<String> for JsonQuery {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let path = JsonPath::parse(&text).map_err(|cause| {
            let place = cause.position() + 1;
            format!("this is not a JSONPath, from character {place} on; write one like $.offers.price or $['@type']")
        })?;
        Ok(Self { text, path })
    }
}

impl fmt::Display for JsonQuery {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl JsonQuery {
    pub fn find<'a>(&self, document: &'a Value) -> Vec<(&'a Value, Steps<'a>)> {
        let found = self.path.query_located(document).into_iter();
        found
            .map(|found| (found.node(), found.location().iter().cloned().collect()))
            .collect()
    }

    /// Generators put the same thing alone, in a list or in a `@graph`, and a rule should not have to know which.
    /// So a path that finds nothing in the script as it stands is tried on each of its things, and then on their list.
    pub fn find_in_json_ld<'a>(&self, script: &'a JsonLdScript) -> Vec<(&'a Value, Steps<'a>)> {
        let root = &script.as_list[0];
        let found = self.find(root);
        if !found.is_empty() {
            return found;
        }
        let (list, above) = match root.get("@graph") {
            Some(graph) => (graph, vec![PathElement::Name("@graph")]),
            None if root.is_array() => (root, Vec::new()),
            None => {
                let found = self.find(&script.as_list).into_iter();
                return found
                    .map(|(value, steps)| (value, steps.into_iter().skip(1).collect()))
                    .collect();
            }
        };
        let mut found = Vec::new();
        for (index, thing) in list.as_array().into_iter().flatten().enumerate() {
            found.extend(
                self.find_below(&[&above[..], &[PathElement::Index(index)]].concat(), thing),
            );
        }
        if found.is_empty() {
            self.find_below(&above, list)
        } else {
            found
        }
    }

    fn find_below<'a>(
        &self,
        above: &[PathElement<'a>],
        value: &'a Value,
    ) -> Vec<(&'a Value, Steps<'a>)> {
        self.find(value)
            .into_iter()
            .map(|(value, steps)| (value, [above, &steps].concat()))
            .collect()
    }
}

pub(super) struct JsonLdScript {
    /// A list with the script's value as its only member.
    as_list: Value,
    /// Where its content starts in the page.
    pub start: usize,
}

impl JsonLdScript {
    /// `None` unless it is valid JSON, since an agent's parser would give up on it too.
    pub fn parse(script: Node<'_>) -> Option<Self> {
        let value = serde_json::from_str(&script.raw_text()).ok()?;
        Some(Self {
            as_list: Value::Array(vec![value]),
            start: script.tag_span().end,
        })
    }
}

/// Where a value stands, in the JSON document that starts at `start` in `text`.
pub(super) fn locate(text: &str, start: usize, steps: &[PathElement<'_>]) -> Option<Span> {
    let mut values =
        serde_json::Deserializer::from_str(text.get(start..)?).into_iter::<&RawValue>();
    let mut value = values.next()?.ok()?.get();
    for step in steps {
        let member = match step {
            PathElement::Name(name) => *serde_json::from_str::<HashMap<String, &RawValue>>(value)
                .ok()?
                .get(*name)?,
            PathElement::Index(index) => *serde_json::from_str::<Vec<&RawValue>>(value)
                .ok()?
                .get(*index)?,
        };
        value = member.get();
    }
    let offset = value.as_ptr().addr() - text.as_ptr().addr();
    Some(offset..offset + value.len())
}
