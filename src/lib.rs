//! Record what a website tells AI agents, score it offline, and see which bytes moved the score.
//!
//! ```
//! use sitetape::Cassette;
//!
//! let before = Cassette::open("cassettes/shop.cassette")?;
//! assert_eq!(before.score()?.ari.score, 100);
//!
//! let diff = before.diff(&Cassette::open("cassettes/shop-bad-deploy.cassette")?)?;
//! assert!(diff.regressions().any(|moved| moved.id == "indexable"));
//! # Ok::<(), sitetape::Error>(())
//! ```
//!
//! In a test, start with [`assert_site`].
//!
//! | Feature | Adds |
//! |---|---|
//! | none | open, score, diff, edit, assert, import and export |
//! | `record` | `ModelJudge`, `Recorder` |
//! | `mock` | `MockSite`, `Cassette::mount` and `Cassette::score_via_http` |
//! | `server` | `Server`, for HTTP and MCP |
//! | `cli` (default) | the binary, and all of the above |

// Without the CLI some shared helpers have no caller. The default build still finds dead code.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

mod advice;
mod cassette;
mod checks;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod config;
#[cfg(test)]
mod corpus;
mod crawl;
pub mod diff;
mod edit;
mod error;
mod expectations;
mod extract;
#[cfg(test)]
mod fixture;
mod formats;
#[cfg(any(test, feature = "internals"))]
#[doc(hidden)]
pub mod fuzzing;
mod import;
#[cfg(feature = "record")]
mod judge;
#[cfg(feature = "mock")]
mod mock;
mod probe;
#[cfg(feature = "record")]
mod record;
mod render;
pub mod report;
mod rubrics;
mod rules;
mod score;
#[cfg(feature = "server")]
mod server;
mod site;
mod testing;
mod transport;

pub use cassette::{
    Cassette, JourneyVerdict, PageLimit, Persona, RecordedExchange, RecordedResponse,
    ScrubbedSecrets, SecretPlace,
};
pub use config::{Config, SiteConfig};
pub use diff::Diff;
pub use edit::Edit;
pub use error::{Error, ErrorKind, Result};
pub use expectations::{Assessment, Expectation, Expectations};
pub use import::{Import, ImportSummary};
#[cfg(feature = "record")]
pub use judge::ModelJudge;
#[cfg(feature = "mock")]
pub use mock::{Miss, Misses, MockSite, RunningMock};
#[cfg(feature = "record")]
pub use record::Recorder;
pub use render::TextStyle;
pub use report::{Grade, Level, Report, State, Status};
pub use rules::Rules;
#[cfg(feature = "server")]
pub use server::Server;
pub use testing::{SiteAssertion, Subject, assert_site};
