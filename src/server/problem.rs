//! Errors as RFC 9457 problem details.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};

use crate::{Error, ErrorKind};

#[derive(Clone)]
pub(super) struct Problem {
    status: StatusCode,
    pub detail: String,
}

impl Problem {
    pub fn new(status: u16, detail: impl Into<String>) -> Self {
        Self {
            status: StatusCode::from_u16(status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR),
            detail: detail.into(),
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
            "title": self.status.canonical_reason(),
            "status": self.status.as_u16(),
            "detail": self.detail,
        });
        let advice = match self.status.as_u16() {
            401 => Some([("www-authenticate", "Basic realm=\"sitetape\"")]),
            429 => Some([("retry-after", "5")]),
            _ => None,
        };
        (
            self.status,
            [("content-type", "application/problem+json")],
            advice,
            body.to_string(),
        )
            .into_response()
    }
}
