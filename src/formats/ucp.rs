//! UCP business profiles, each by the rules of the version that it states.

use serde_json::Value;

use super::json::Loose;

const FIRST: &str = "2026-01-11";
const CACHE_RULES_FROM: &str = "2026-04-08";
const NEWEST: &str = "2026-08-25";

#[derive(Clone, Copy)]
pub(crate) struct Profile<'a>(&'a Value);

impl<'a> Profile<'a> {
    pub fn read(document: &'a Value) -> Option<Self> {
        document["ucp"].is_object().then_some(Self(document))
    }

    pub fn version(self) -> &'a str {
        self.0["ucp"]["version"].text().unwrap_or_default()
    }

    /// Whether its version forbids redirects, and demands public caching.
    pub fn has_hosting_rules(self) -> bool {
        self.version() >= CACHE_RULES_FROM
    }

    pub fn capabilities(self) -> Vec<&'a str> {
        let capabilities = &self.0["ucp"]["capabilities"];
        match capabilities.as_array() {
            Some(list) => list
                .iter()
                .filter_map(|entry| entry["name"].text().or(entry.text()))
                .collect(),
            None => capabilities
                .members()
                .map(|(name, _)| name.as_str())
                .collect(),
        }
    }

    /// Whether a capability's name ends in `.name`.
    pub fn offers(self, name: &str) -> bool {
        self.capabilities()
            .iter()
            .any(|own| own.rsplit('.').next() == Some(name))
    }

    pub fn endpoints(self) -> Vec<&'a str> {
        self.0["ucp"]["services"]
            .walk()
            .filter_map(|entry| entry["endpoint"].text())
            .collect()
    }

    pub fn payment_handlers(self) -> Vec<&'a str> {
        let first_shape = self.0["payment"]["handlers"]
            .list()
            .iter()
            .filter_map(|handler| handler["name"].text());
        self.0["ucp"]["payment_handlers"]
            .members()
            .map(|(name, _)| name.as_str())
            .chain(first_shape)
            .collect()
    }

    pub fn has_keys(self) -> bool {
        !self.0[if self.version() >= NEWEST {
            "keys"
        } else {
            "signing_keys"
        }]
        .list()
        .is_empty()
    }

    /// Where it falls short of its version.
    pub fn faults(self) -> Vec<String> {
        let (ucp, version) = (&self.0["ucp"], self.version());
        if version.len() != 10 || version.parse::<jiff::civil::Date>().is_err() {
            return vec!["ucp.version is not a date".to_owned()];
        }
        let mut faults = Faults::default();
        if version <= FIRST {
            faults.need("ucp", ucp, &["services", "capabilities"]);
            for (name, service) in ucp["services"].members() {
                faults.need(name, service, &["version", "spec"]);
            }
            faults.unless(
                !ucp["capabilities"].is_object(),
                format!("version {version} lists capabilities in an array"),
            );
            ucp["capabilities"]
                .as_array()
                .into_iter()
                .flatten()
                .for_each(|entry| {
                    faults.need(
                        "a capability",
                        entry,
                        &["name", "version", "spec", "schema"],
                    )
                });
            self.0["payment"]["handlers"]
                .list()
                .iter()
                .for_each(|entry| {
                    faults.need(
                        "a payment handler",
                        entry,
                        &[
                            "id",
                            "name",
                            "version",
                            "spec",
                            "config_schema",
                            "instrument_schemas",
                            "config",
                        ],
                    )
                });
        } else {
            faults.need("ucp", ucp, &["services", "payment_handlers"]);
            for (name, service) in faults.entries(ucp, "services") {
                faults.need(
                    name,
                    service,
                    if service["transport"] == "embedded" {
                        &["version"]
                    } else {
                        &["version", "transport", "endpoint"]
                    },
                );
            }
            for (name, capability) in faults.entries(ucp, "capabilities") {
                faults.need(
                    name,
                    capability,
                    if version >= NEWEST {
                        &["version", "schema"]
                    } else {
                        &["version"]
                    },
                );
            }
            for (name, handler) in faults.entries(ucp, "payment_handlers") {
                faults.need(name, handler, &["id", "version"]);
            }
        }
        for key in self.0["keys"]
            .list()
            .iter()
            .chain(self.0["signing_keys"].list())
        {
            faults.need("a key", key, &["kid", "kty"]);
            faults.unless(
                key["d"].is_null() && key["k"].is_null(),
                "a key has its private part".to_owned(),
            );
        }
        faults.0
    }
}

#[derive(Default)]
struct Faults(Vec<String>);

impl Faults {
    fn unless(&mut self, holds: bool, fault: String) {
        self.0.extend((!holds).then_some(fault));
    }

    fn need(&mut self, what: &str, value: &Value, required: &[&str]) {
        let lacking = value.lacking(required);
        self.unless(
            lacking.is_empty(),
            format!("{what} lacks {}", lacking.join(", ")),
        );
    }

    /// The entries of a map from names to arrays.
    fn entries<'a>(&mut self, ucp: &'a Value, member: &str) -> Vec<(&'a String, &'a Value)> {
        let map = &ucp[member];
        self.unless(
            map.is_null()
                || (map.is_object() && map.members().all(|(_, entries)| entries.is_array())),
            format!("ucp.{member} must map names to arrays"),
        );
        map.members()
            .flat_map(|(name, entries)| entries.list().iter().map(move |entry| (name, entry)))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_version_has_its_own_rules() {
        let faults = |version: &str| {
            let document = serde_json::json!({"ucp": {"version": version, "services": {}, "payment_handlers": {}, "capabilities": {"dev.ucp.shopping.checkout": [{"version": version}]}}});
            Profile::read(&document).unwrap().faults().join("; ")
        };
        assert_eq!(
            faults("2026-01-11"),
            "version 2026-01-11 lists capabilities in an array"
        );
        assert_eq!(
            (faults("2026-01-23"), faults("2026-04-08")),
            (String::new(), String::new())
        );
        assert_eq!(
            faults("2026-08-25"),
            "dev.ucp.shopping.checkout lacks schema"
        );
        assert_eq!(
            faults("2027-02-01"),
            "dev.ucp.shopping.checkout lacks schema"
        );
        assert_eq!(faults("draft"), "ucp.version is not a date");
    }
}
