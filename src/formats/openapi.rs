//! OpenAPI 3 and Swagger 2, in JSON or YAML.

use serde_json::Value;
use serde_saphyr::Error as YamlError;

use super::json::Loose;
use super::{Unreadable, contains_any_case, count_byte, has_word, json};

const METHODS: [&str; 9] = [
    "get", "put", "post", "delete", "options", "head", "patch", "trace", "query",
];
/// A GET that is named with one of these may do something, so it is never tried.
#[rustfmt::skip]
const ACTIONS: [&str; 42] = [
    "create", "add", "delete", "remove", "update", "set", "reset", "send", "start", "stop", "restart", "shutdown",
    "run", "trigger", "execute", "cancel", "clear", "purge", "flush", "refresh", "sync", "logout", "login", "signout",
    "signin", "log", "sign", "subscribe", "unsubscribe", "enable", "disable", "activate", "deactivate", "generate",
    "import", "export", "pay", "buy", "checkout", "revoke", "toggle", "reboot",
];

#[derive(Debug)]
pub(crate) struct OpenApi {
    pub root: Value,
}

pub(crate) struct Operation<'a> {
    pub path: &'a str,
    pub method: &'a str,
    item: &'a Value,
    pub body: &'a Value,
}

impl OpenApi {
    /// Reads a document, or the first one that an AI catalog holds inline.
    pub fn parse(text: &str) -> Result<Self, Unreadable> {
        let mut root: Value = if text.trim_start().starts_with(['{', '[']) {
            json::parse(text)?
        } else if text.contains("openapi") || text.contains("swagger") {
            parse_yaml(text)?
        } else {
            Value::Null
        };
        let is_version = |value: &Value| {
            value.is_number()
                || value
                    .text()
                    .is_some_and(|text| text.starts_with(['2', '3', '4']))
        };
        let is_document =
            |root: &Value| is_version(&root["openapi"]) || is_version(&root["swagger"]);
        if is_document(&root) {
            return Ok(Self { root });
        }
        let entries = root.get_mut("entries").and_then(Value::as_array_mut);
        let inline = (entries.into_iter().flatten()).filter_map(|entry| entry.get_mut("data"));
        let root = inline.map(Value::take).find(is_document);
        root.map(|root| Self { root })
            .ok_or_else(|| Unreadable::because("it names no OpenAPI version"))
    }

    /// About how many bytes it would take. YAML needs no brackets, and an alias stands for many values.
    pub fn weight(text: &str) -> usize {
        let has_anchors = text.contains(": &") || text.contains("- &");
        json::weight(text) + 200 * count_byte(text, b'\n') + if has_anchors { 32 << 20 } else { 0 }
    }

    pub fn paths(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.root["paths"]
            .members()
            .filter(|(path, _)| !path.starts_with("x-"))
    }

    pub fn operations(&self) -> impl Iterator<Item = Operation<'_>> {
        self.paths().flat_map(|(path, item)| {
            let item = self.resolve(item);
            let standard = item
                .members()
                .filter(|(method, _)| METHODS.contains(&method.as_str()));
            standard
                .chain(item["additionalOperations"].members())
                .map(move |(method, body)| Operation {
                    path,
                    method,
                    item,
                    body,
                })
        })
    }

    /// Follows `$ref` inside the document. A cycle ends at the last step allowed.
    pub fn resolve<'a>(&'a self, value: &'a Value) -> &'a Value {
        let steps = std::iter::successors(Some(value), |value| {
            self.root
                .pointer(value["$ref"].as_str()?.strip_prefix('#')?)
        });
        steps.take(16).last().unwrap_or(value)
    }

    /// The API's base URL, which may be relative.
    pub fn base(&self) -> String {
        let server = &self.root["servers"][0];
        match (server["url"].text(), self.root["host"].text()) {
            (Some(url), _) => {
                server["variables"]
                    .members()
                    .fold(url.to_owned(), |url, (name, variable)| {
                        url.replace(
                            &format!("{{{name}}}"),
                            variable["default"].text().unwrap_or_default(),
                        )
                    })
            }
            (None, host) => format!(
                "{}{}",
                host.map(|host| format!("//{host}")).unwrap_or_default(),
                self.root["basePath"].text().unwrap_or("/")
            ),
        }
    }

    pub fn security_schemes(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.root["components"]["securitySchemes"]
            .members()
            .chain(self.root["securityDefinitions"].members())
    }

    pub fn names_scopes(&self) -> bool {
        let declared = self
            .security_schemes()
            .flat_map(|(_, scheme)| scheme.walk())
            .any(|value| value["scopes"].members().next().is_some());
        let demands = self
            .operations()
            .map(|operation| &operation.body["security"])
            .chain([&self.root["security"]]);
        declared
            || demands
                .flat_map(Loose::list)
                .flat_map(Loose::members)
                .any(|(_, scopes)| !scopes.list().is_empty())
    }

    /// How many parameters and schema properties it describes.
    pub fn described_fields(&self) -> usize {
        let is_described = |field: &Value| {
            [
                "description",
                "type",
                "schema",
                "$ref",
                "anyOf",
                "oneOf",
                "allOf",
                "enum",
            ]
            .iter()
            .any(|key| !field[key].is_null())
        };
        let count = |value: &Value| {
            usize::from(value["in"].is_string() && value["name"].is_string() && is_described(value))
                + value["properties"]
                    .members()
                    .filter(|(_, field)| is_described(field))
                    .count()
        };
        self.root.walk().map(count).sum()
    }

    pub fn documents_idempotency_key(&self) -> bool {
        self.root
            .walk()
            .filter_map(Value::as_str)
            .any(|text| contains_any_case(text, "idempotency-key"))
    }

    /// Paths that a GET can be sent to as they stand, those that ask for no credentials first.
    pub fn harmless_gets(&self) -> Vec<&str> {
        let mut gets: Vec<_> = self
            .operations()
            .filter(|operation| {
                operation.method == "get"
                    && !operation.path.contains('{')
                    && !self.needs_input(operation)
                    && !operation.is_action()
            })
            .collect();
        gets.sort_by_key(|operation| {
            !operation
                .body
                .get("security")
                .unwrap_or(&self.root["security"])
                .list()
                .is_empty()
        });
        gets.into_iter().map(|operation| operation.path).collect()
    }

    /// Its own parameters, and those of its path.
    pub fn parameters<'a>(
        &'a self,
        operation: &Operation<'a>,
    ) -> impl Iterator<Item = &'a Value> + use<'a> {
        let lists = [operation.item, operation.body].map(|owner| owner["parameters"].list());
        lists
            .into_iter()
            .flatten()
            .map(|parameter| self.resolve(parameter))
    }

    fn needs_input<'a>(&'a self, operation: &Operation<'a>) -> bool {
        self.parameters(operation)
            .any(|parameter| parameter["required"] == true)
    }
}

impl Operation<'_> {
    fn is_action(&self) -> bool {
        let name = format!(
            "{} {}",
            self.path,
            self.body["operationId"].text().unwrap_or_default()
        );
        let split_at_capitals: String = name
            .chars()
            .flat_map(|c| c.is_uppercase().then_some(' ').into_iter().chain([c]))
            .collect();
        has_word(&name, &ACTIONS) || has_word(&split_at_capitals, &ACTIONS)
    }
}

fn parse_yaml(text: &str) -> Result<Value, Unreadable> {
    let options = serde_saphyr::options! {
        strict_booleans: true,
        with_snippet: false,
        budget: serde_saphyr::budget! { max_nodes: 2_000_000, max_events: 5_000_000, max_depth: 128 },
    };
    serde_saphyr::from_str_with_options(text, options).map_err(|cause| {
        if is_a_limit(&cause) {
            Unreadable::beyond_limits("its YAML nests too deep, or has too many values or aliases")
        } else {
            Unreadable::because(format!("malformed YAML: {cause}"))
        }
    })
}

fn is_a_limit(error: &YamlError) -> bool {
    match error {
        YamlError::AliasError { error, .. } => is_a_limit(error),
        YamlError::Budget { .. }
        | YamlError::AliasReplayLimitExceeded { .. }
        | YamlError::AliasExpansionLimitExceeded { .. }
        | YamlError::AliasReplayStackDepthExceeded { .. } => true,
        other => other.to_string().contains("recursion limit"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_harmless_gets_are_offered() {
        let text = "openapi: 3.0\ncomponents: {parameters: {q: {name: q, in: query, required: true}, loop: {$ref: '#/components/parameters/loop'}}}\npaths:
  /private: {get: {security: [{key: []}]}}
  /search: {get: {parameters: [{$ref: '#/components/parameters/q'}]}}
  /cache: {get: {operationId: flushCache}}
  /logout: {get: {}}
  /teas/{id}: {get: {}}
  /teas: {get: {parameters: [{$ref: '#/components/parameters/loop'}], responses: {200: {description: NO}}}}";
        assert_eq!(
            OpenApi::parse(text).unwrap().harmless_gets(),
            ["/teas", "/private"]
        );
    }

    #[test]
    fn an_alias_bomb_and_deep_nesting_are_refused() {
        let levels = (1..30).map(|level| {
            format!(
                "a{level}: &a{level} [{}]\n",
                vec![format!("*a{}", level - 1); 9].join(",")
            )
        });
        let bomb = format!(
            "openapi: 3.1.0\na0: &a0 [x]\n{}",
            levels.collect::<String>()
        );
        for text in [
            bomb,
            "[".repeat(100_000),
            format!("openapi: {}", "[".repeat(100_000)),
        ] {
            let fault = OpenApi::parse(&text).unwrap_err();
            assert!(fault.is_beyond_limits, "{fault}");
        }
        assert!(!OpenApi::parse("openapi: [3").unwrap_err().is_beyond_limits);
    }
}
