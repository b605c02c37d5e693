//! The one error type of the library.

use std::fmt;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::Path;
use std::sync::Arc;

/// What kind of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file, a folder or a socket could not be used.
    Io,
    /// The file is not a whole cassette.
    Damaged,
    /// A later sitetape wrote the cassette.
    NewerFormat,
    /// The cassette would be, or is, beyond a limit.
    TooLarge,
    /// An option, a name or an imported file is wrong.
    InvalidInput,
    /// The site gave no answer.
    Unreachable,
    /// The target is an address that the recorder was told not to visit.
    Refused,
    /// No check could be decided.
    NothingToScore,
    /// A model's server answered, but not with a verdict.
    NoVerdict,
}

/// An error whose message names the cause and the next step.
///
/// The message is whole by itself. [`source`](std::error::Error::source) gives the underlying error for
/// a program to inspect, such as the [`std::io::Error`] of a file that can't be read. Two errors are
/// equal if their kinds and messages are.
#[derive(Clone)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    source: Option<Arc<dyn std::error::Error + Send + Sync>>,
}

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self {
            kind,
            message: message.into(),
            source: None,
        }
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::InvalidInput, message)
    }

    pub(crate) fn cancelled() -> Self {
        Self::new(ErrorKind::Io, "the work was cancelled")
    }

    pub(crate) fn io(action: &str, path: &Path, cause: &std::io::Error) -> Self {
        let next = match cause.kind() {
            std::io::ErrorKind::NotFound => "check the path",
            std::io::ErrorKind::StorageFull => "free some space and try again",
            _ => "check the path and its permissions",
        };
        Self::new(
            ErrorKind::Io,
            format!("cannot {action} {}: {cause}; {next}", path.display()),
        )
        .caused_by(copy_of(cause))
    }

    #[must_use]
    pub(crate) fn caused_by(self, source: impl std::error::Error + Send + Sync + 'static) -> Self {
        Self {
            source: Some(Arc::new(source)),
            ..self
        }
    }

    /// Puts the file or URL that the error is about in front of its message.
    pub(crate) fn about(self, subject: impl fmt::Display) -> Self {
        Self {
            message: format!("{subject}: {}", self.message),
            ..self
        }
    }

    /// What kind of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

// `unwrap` in a user's test prints this, so it reads as a sentence too.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {}", self.kind, self.message)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.source.as_deref()?)
    }
}

impl PartialEq for Error {
    fn eq(&self, other: &Self) -> bool {
        (self.kind, &self.message) == (other.kind, &other.message)
    }
}

impl Eq for Error {}

// The source is never changed, so a panic can't leave it half done.
impl UnwindSafe for Error {}
impl RefUnwindSafe for Error {}

fn copy_of(error: &std::io::Error) -> std::io::Error {
    match error.raw_os_error() {
        Some(code) => std::io::Error::from_raw_os_error(code),
        None => std::io::Error::new(error.kind(), error.to_string()),
    }
}

#[cfg(test)]
mod tests {
    use std::error::Error as _;

    #[test]
    fn the_source_is_the_underlying_error() {
        let missing = crate::Cassette::open("no-such.cassette").unwrap_err();
        let source = missing.source().unwrap().downcast_ref::<std::io::Error>();
        assert_eq!(source.unwrap().kind(), std::io::ErrorKind::NotFound);

        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "{\"log\":").unwrap();
        let truncated = crate::Import::new().open(&file).unwrap_err();
        assert!(truncated.source().unwrap().is::<serde_json::Error>());
        assert_eq!(truncated, truncated.clone());
    }

    #[test]
    fn a_damaged_cassette_has_its_decoders_error() {
        let whole = include_bytes!("../tests/frozen/format-2.cassette");
        let cut = crate::Cassette::read(&whole[..whole.len() / 2]).unwrap_err();
        assert_eq!(cut.kind(), super::ErrorKind::Damaged);
        assert!(cut.source().unwrap().is::<std::io::Error>());
    }

    #[cfg(feature = "server")]
    #[test]
    fn a_server_that_cannot_listen_has_the_systems_error() {
        let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let folder = tempfile::tempdir().unwrap();
        let serving =
            crate::Server::new(folder.path()).serve_http(taken.local_addr().unwrap(), drop);
        let error = tokio::runtime::Runtime::new()
            .unwrap()
            .block_on(serving)
            .unwrap_err();
        let source = error.source().unwrap().downcast_ref::<std::io::Error>();
        assert_eq!(source.unwrap().kind(), std::io::ErrorKind::AddrInUse);
    }
}
