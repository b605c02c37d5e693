//! Version 1 of the JSON, as views of the results.
//!
//! A result holds all that the renderers and the gate need, and may change freely. Its view lists the keys that other
//! programs may rely on, with the words of their schema. A plain value, such as a `Source`, is its own view.

mod assessment;
mod diff;
mod report;

/// Keys are added within a version, and never removed or changed.
fn version<T>(_: &T) -> u32 {
    1
}

/// Gives each result the JSON and the schema of the view that has its name.
macro_rules! serialize_through_views {
    ($module:ident: $($name:ident),+) => {$(
        impl Serialize for $module::$name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                $name::serialize(self, serializer)
            }
        }

        impl JsonSchema for $module::$name {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                $name::schema_name()
            }

            fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
                $name::json_schema(generator)
            }
        }
    )+};
}
use serialize_through_views;
