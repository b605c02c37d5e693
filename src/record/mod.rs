//! Making a cassette, from a site or from another tool's capture, and changing one.

pub(crate) mod edit;
pub(crate) mod import;
#[cfg(feature = "record")]
pub(crate) mod model;
pub(crate) mod options;
#[cfg(feature = "record")]
pub(crate) mod public_url;
#[cfg(feature = "record")]
pub(crate) mod recorder;
