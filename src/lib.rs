//! x
mod ari;
mod cassette;
mod error;
mod formats;
mod probe;
mod readiness;
#[cfg(feature = "record")]
mod record;
pub mod report;
mod score;
mod site;
mod transport;
pub use cassette::{Cassette, Import, JourneyVerdict, Persona};
pub use error::{Error, ErrorKind, Result};
pub use record::Recorder;
pub mod diff;
mod edit;
#[cfg(test)]
mod fixture;
#[cfg(feature = "mock")]
mod mock;
pub use edit::Edit;
