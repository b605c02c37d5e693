//! Errors as RFC 9457 problem details.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};

use crate::{Error, ErrorKind};

#[derive(Clone)]
pub(super) struct Problem {
    pub status: StatusCode,
    pub detail: String,
}

impl Problem {
    pub fn new(status: u16, detail: impl Into<String>) -> Self {
        Self {
            status: StatusCode::from_u16(status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR),
            detail: detail.into(),
        }
    }

    pub fn title(&self) -> &'static str {
        self.status.canonical_reason().unwrap_or("Error")
    }

    pub fn sentence(&self) -> String {
        crate::render::words::sentence(&self.detail)
    }

    /// The header that tells a client what to do next.
    pub fn advice(&self) -> Option<[(&'static str, &'static str); 1]> {
        match self.status.as_u16() {
            401 => Some([("www-authenticate", "Basic realm=\"sitetape\"")]),
            429 => Some([("retry-after", "5")]),
            _ => None,
        }
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        let status = match error.kind() {
            ErrorKind::InvalidInput => 400,
            ErrorKind::Refused => 403,
            ErrorKind::Unreachable | ErrorKind::NothingToScore => 502,
            _ => 500,
        };
        Self::new(status, error.to_string())
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let body = serde_json::json!({
            "type": "about:blank",
            "title": self.title(),
            "status": self.status.as_u16(),
            "detail": self.detail,
        });
        let content_type = [("content-type", "application/problem+json")];
        // The problem rides along, so that a browser can be shown a page instead.
        (
            self.status,
            content_type,
            self.advice(),
            axum::Extension(self),
            body.to_string(),
        )
            .into_response()
    }
}
