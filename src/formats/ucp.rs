//! UCP business profiles, each by the rules of the version that it states.

use serde_json::Value;
use url::Url;

use super::json::Loose;

mod authority;

const FIRST: &str = "2026-01-11";
const CACHE_RULES_FROM: &str = "2026-04-08";
const NEWEST: &str = "2026-08-25";
const TRANSPORTS: [&str; 4] = ["rest", "mcp", "a2a", "embedded"];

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
        let listed = capabilities.as_array().into_iter().flatten();
        let listed = listed.filter_map(|entry| entry["name"].text().or(entry.text()));
        let mapped = capabilities.members().map(|(name, _)| name.as_str());
        listed.chain(mapped).collect()
    }

    /// Whether a capability's name ends in `.name`.
    pub fn offers(self, name: &str) -> bool {
        self.capabilities()
            .iter()
            .any(|own| own.rsplit('.').next() == Some(name))
    }

    /// Each endpoint, with the transport that it speaks.
    pub fn transports(self) -> Vec<(&'a str, &'a str)> {
        let services = self.0["ucp"]["services"]
            .members()
            .flat_map(|(_, entries)| entries.list());
        let bindings = services.flat_map(|service| {
            let in_first_shape = TRANSPORTS.map(|transport| (transport, &service[transport]));
            [(service["transport"].text().unwrap_or_default(), service)]
                .into_iter()
                .chain(in_first_shape)
        });
        bindings
            .filter_map(|(transport, binding)| Some((transport, binding["endpoint"].text()?)))
            .collect()
    }

    pub fn payment_handlers(self) -> Vec<&'a str> {
        let handlers = self.0["ucp"]["payment_handlers"].members();
        let in_first_shape = self.0["payment"]["handlers"].list().iter();
        (handlers.map(|(name, _)| name.as_str()))
            .chain(in_first_shape.filter_map(|handler| handler["name"].text()))
            .collect()
    }

    pub fn has_keys(self) -> bool {
        let is_newest = self.version() >= NEWEST;
        let member = if is_newest { "keys" } else { "signing_keys" };
        !self.0[member].list().is_empty()
    }

    /// Where it falls short of its version. `is_preview` tells the URLs that production would spell otherwise, whose
    /// scheme and host are not held against it.
    pub fn faults(self, is_preview: &dyn Fn(&Url) -> bool) -> Vec<String> {
        let ucp = &self.0["ucp"];
        let version = self.version();
        if !ucp["version"].is_date() {
            return vec!["ucp.version is not a date".to_owned()];
        }
        let mut faults = Faults::default();
        if version <= FIRST {
            self.check_first_shape(&mut faults);
        } else {
            self.check_registries(&mut faults);
        }
        for (_, endpoint) in self.transports() {
            let is_plain = |url: Url| url.scheme() == "http" && !is_preview(&url);
            faults.unless(
                !Url::parse(endpoint).is_ok_and(is_plain),
                "an endpoint is not an https URL".to_owned(),
            );
        }
        self.check_authorities(&mut faults, is_preview);
        if version >= NEWEST {
            self.check_same_version(&mut faults);
        }
        let older = &ucp["supported_versions"];
        let is_older_profile = |(date, url): (&String, &Value)| {
            Value::from(date.as_str()).is_date() && url.is_web_url()
        };
        faults.unless(
            older.is_null() || (older.is_object() && older.members().all(is_older_profile)),
            "ucp.supported_versions must map dates to absolute URLs".to_owned(),
        );
        for name in ["keys", "signing_keys"] {
            let keys = &self.0[name];
            faults.unless(
                keys.is_null() || keys.is_array(),
                format!("{name} must be an array"),
            );
            keys.list().iter().for_each(|key| faults.key(key));
        }
        faults.0.dedup();
        faults.0
    }

    /// The entries of one of its lists, each with its name, in the shape of any version.
    fn entities(self, registry: &str) -> Vec<(&'a str, &'a Value)> {
        let registry = &self.0["ucp"][registry];
        let listed = registry.as_array().into_iter().flatten();
        let listed = listed.filter_map(|entry| Some((entry["name"].text()?, entry)));
        let mapped = registry.members().flat_map(|(name, entries)| {
            entries
                .list()
                .iter()
                .map(move |entry| (name.as_str(), entry))
        });
        listed.chain(mapped).collect()
    }

    /// A name's owner must serve what defines it. The newest version asks that of every `schema`, and lets a `spec` stand
    /// anywhere. The earlier ones ask it of both, but only for capabilities.
    fn check_authorities(self, faults: &mut Faults, is_preview: &dyn Fn(&Url) -> bool) {
        let is_newest = self.version() >= NEWEST;
        let registries: &[&str] = if is_newest {
            &["services", "capabilities", "payment_handlers"]
        } else {
            &["capabilities"]
        };
        for (name, entity) in registries
            .iter()
            .flat_map(|registry| self.entities(registry))
        {
            for member in ["schema", "spec"] {
                // A vendor's own names may stand on its preview. UCP's never do.
                let is_judged = |url: &Url| authority::is_reserved(name) || !is_preview(url);
                let url = entity[member].text().and_then(|url| Url::parse(url).ok());
                let Some(url) = url.filter(is_judged) else {
                    continue;
                };
                if is_newest && member == "spec" {
                    faults.unless(
                        url.scheme() == "https",
                        format!("the spec of {name} is not an https URL"),
                    );
                } else {
                    faults.unless(authority::binds(&url, name), format!("the {member} of {name} is not an https URL on the domain that the name reverses"));
                }
            }
        }
    }

    /// UCP's own entries have the profile's version. An embedded service is let off: Shopify states an older one for it
    /// in its shops' profiles, and no call to an API depends on it.
    fn check_same_version(self, faults: &mut Faults) {
        let version = self.version();
        let entities = ["services", "capabilities"]
            .into_iter()
            .flat_map(|registry| self.entities(registry));
        for (name, entity) in entities {
            if authority::is_reserved(name)
                && entity["transport"] != "embedded"
                && entity["version"].is_date()
            {
                faults.unless(
                    entity["version"] == version,
                    format!("{name} has another version than the profile's {version}"),
                );
            }
        }
    }

    fn check_first_shape(self, faults: &mut Faults) {
        let ucp = &self.0["ucp"];
        let version = self.version();
        faults.need("ucp", ucp, &["services", "capabilities"]);
        for (name, service) in ucp["services"].members() {
            faults.entity(name, service, &["version", "spec"]);
            for transport in TRANSPORTS
                .into_iter()
                .filter(|transport| !service[transport].is_null())
            {
                let required: &[&str] = match transport {
                    "a2a" => &["endpoint"],
                    "embedded" => &["schema"],
                    _ => &["schema", "endpoint"],
                };
                faults.entity(name, &service[transport], required);
            }
        }
        faults.unless(
            !ucp["capabilities"].is_object(),
            format!("version {version} lists capabilities in an array"),
        );
        for capability in ucp["capabilities"].as_array().into_iter().flatten() {
            faults.entity(
                "a capability",
                capability,
                &["name", "version", "spec", "schema"],
            );
            if let Some(name) = capability["name"].text() {
                faults.name(name, version);
            }
        }
        for handler in self.0["payment"]["handlers"].list() {
            let required = [
                "id",
                "name",
                "version",
                "spec",
                "config_schema",
                "instrument_schemas",
                "config",
            ];
            faults.entity("a payment handler", handler, &required);
        }
    }

    fn check_registries(self, faults: &mut Faults) {
        let ucp = &self.0["ucp"];
        let version = self.version();
        faults.need("ucp", ucp, &["services", "payment_handlers"]);
        for (name, service) in faults.entries(ucp, "services") {
            let transport = &service["transport"];
            let required: &[&str] = if transport == "embedded" {
                &["version"]
            } else {
                &["version", "transport", "endpoint"]
            };
            faults.entity(name, service, required);
            faults.unless(
                transport.is_null() || TRANSPORTS.iter().any(|known| transport == known),
                format!("{name} has the transport {transport}, not rest, mcp, a2a or embedded"),
            );
        }
        for (name, capability) in faults.entries(ucp, "capabilities") {
            let required: &[&str] = if version >= NEWEST {
                &["version", "schema"]
            } else {
                &["version"]
            };
            faults.entity(name, capability, required);
            for parent in capability["extends"].list() {
                faults.name(parent.as_str().unwrap_or_default(), version);
            }
        }
        for (name, handler) in faults.entries(ucp, "payment_handlers") {
            faults.entity(name, handler, &["id", "version"]);
        }
        for registry in ["services", "capabilities", "payment_handlers"] {
            for (name, _) in ucp[registry].members() {
                faults.name(name, version);
            }
        }
    }
}

/// Whether a name is a reversed domain, such as `dev.ucp.shopping`. The newest version admits more of what DNS does.
fn is_reverse_domain(name: &str, version: &str) -> bool {
    let is_newest = version >= NEWEST;
    let is_label = |(index, label): (usize, &str)| {
        let is_later = index > 0;
        let may_open =
            |c: char| c.is_ascii_lowercase() || (is_newest && is_later && c.is_ascii_digit());
        let may_follow = |c: char| {
            matches!(c, 'a'..='z' | '0'..='9') || (is_later && c == '_') || (is_newest && c == '-')
        };
        label.starts_with(may_open) && label.chars().all(may_follow) && !label.ends_with('-')
    };
    name.contains('.') && name.split('.').enumerate().all(is_label)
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

    /// A service, capability or handler has these members, and those that it has are well formed.
    fn entity(&mut self, what: &str, value: &Value, required: &[&str]) {
        self.need(what, value, required);
        self.unless(
            value["version"].is_null() || value["version"].is_date(),
            format!("the version of {what} is not a date"),
        );
        for member in ["endpoint", "spec", "schema"] {
            self.unless(
                value[member].is_null() || value[member].is_web_url(),
                format!("the {member} of {what} is not an absolute URL"),
            );
        }
    }

    fn name(&mut self, name: &str, version: &str) {
        self.unless(
            is_reverse_domain(name, version),
            format!(
                "the name {name:?} is not a reversed domain, such as dev.ucp.shopping.checkout"
            ),
        );
    }

    /// A public JWK. A key of an unknown type is no fault.
    fn key(&mut self, key: &Value) {
        let required: &[&str] = match key["kty"].as_str() {
            Some("EC") => &["kid", "crv", "x", "y"],
            Some("OKP") => &["kid", "crv", "x"],
            Some("RSA") => &["kid", "n", "e"],
            _ => &["kid", "kty"],
        };
        self.need("a key", key, required);
        self.unless(
            (required.iter()).all(|member| key[member].is_null() || key[member].is_string()),
            "a key's members must be strings".to_owned(),
        );
        let private = ["d", "p", "q", "dp", "dq", "qi", "oth", "k"];
        self.unless(
            private.iter().all(|member| key[member].is_null()),
            "a key has its private part".to_owned(),
        );
        let algorithm = match key["crv"].as_str() {
            Some("P-256") => "ES256",
            Some("P-384") => "ES384",
            Some("Ed25519") => "EdDSA",
            _ => return,
        };
        self.unless(
            key["alg"].is_null() || key["alg"] == algorithm,
            format!("a key's curve calls for the alg {algorithm}"),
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
            Profile::read(&document)
                .unwrap()
                .faults(&|_| false)
                .join("; ")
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
