//! The one error type of the library.

use std::fmt;
use std::path::Path;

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
#[derive(Clone, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self {
            kind,
            message: message.into(),
        }
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::InvalidInput, message)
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
    }

    /// Puts the file or URL that the error is about in front of its message.
    pub(crate) fn about(self, subject: impl fmt::Display) -> Self {
        Self::new(self.kind, format!("{subject}: {}", self.message))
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

impl std::error::Error for Error {}
