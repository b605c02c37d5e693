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

mod assertion;
mod cassette;
mod checks;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod config;
pub mod diff;
mod error;
mod formats;
mod gate;
mod probe;
#[cfg(feature = "record")]
mod project;
mod record;
mod render;
pub mod report;
mod score;
mod serve;
mod site;
#[cfg(any(test, feature = "internals"))]
mod testkit;
mod transport;

pub use assertion::{SiteAssertion, Subject, assert_site};
pub use cassette::{
    Cassette, JourneyVerdict, PageLimit, Persona, RecordedExchange, RecordedResponse,
    ScrubbedSecrets, SecretPlace,
};
pub use checks::rules::Rules;
pub use config::{Config, SiteConfig};
pub use diff::Diff;
pub use error::{Error, ErrorKind, Result};
pub use gate::{Alert, Alerts, Assessment, Expectation, Expectations};
pub use record::edit::Edit;
pub use record::import::{Import, ImportSummary};
#[cfg(feature = "record")]
pub use record::model::ModelJudge;
#[cfg(feature = "record")]
pub use record::recorder::Recorder;
pub use render::TextStyle;
pub use report::{Decision, Grade, Level, Report, State, Status};
#[cfg(feature = "server")]
pub use serve::api::Server;
#[cfg(feature = "mock")]
pub use serve::mock::{Miss, Misses, MockSite, RunningMock};
#[cfg(any(test, feature = "internals"))]
#[doc(hidden)]
pub use testkit::fuzzing;
