//! What kind of answer an exchange is. Two of one kind are compared line by line, and others as wholes.

use std::fmt;
use std::sync::Arc;

use url::Url;

use super::noise::mask_opaque;
use crate::cassette::Response;
use crate::cassette::{Agent, Cut, Exchange, ExchangeResult, Failure, FailureKind};
use crate::score::Judged;

use crate::site::extract::wall::Wall;
use crate::site::{Fetch, Scope, path_of};

#[derive(Clone)]
pub(super) struct AnswerKind {
    shape: Shape,
    /// It is the recording's doing, and not the site's: a lone timeout, throttling or the like.
    is_coverage: bool,
}

#[derive(Clone)]
enum Shape {
    Failed(Failure),
    Answered {
        status: u16,
        /// A path on the site, or a whole URL.
        redirect: Option<String>,
        wall: Option<Wall>,
        cut: Option<Cut>,
        is_empty: bool,
        /// A file was asked for, and a page came.
        is_page_for_file: bool,
    },
}

impl AnswerKind {
    /// The kind as far as it shows without reading the body, which is quick enough for thousands of pages.
    pub fn by_status(exchange: &Exchange, scope: &Scope) -> Self {
        let shape = match &exchange.outcome {
            ExchangeResult::Failure(failure) => Shape::Failed(failure.clone()),
            ExchangeResult::Response(response) => Shape::Answered {
                status: response.status,
                redirect: redirect_of(response, &exchange.key.url, scope),
                wall: None,
                cut: response.cut,
                is_empty: false,
                is_page_for_file: false,
            },
        };
        let is_in_doubt = exchange.is_unanswered()
            || match &shape {
                Shape::Failed(failure) => {
                    !matches!(failure.kind, FailureKind::Tls | FailureKind::Closed)
                }
                Shape::Answered { cut, .. } => cut.is_some(),
            };
        Self {
            shape,
            is_coverage: is_in_doubt && !exchange.is_lasting_failure(),
        }
    }

    /// The kind with what its body shows, for the few answers that the rubrics read.
    pub fn by_content(exchange: &Arc<Exchange>, judged: &Judged) -> Self {
        let site = &judged.site;
        let mut kind = Self::by_status(exchange, &site.scope);
        kind.is_coverage &=
            !(site.home.is_lasting_failure() && *site.home.final_url() == exchange.key.url);
        if let Shape::Answered {
            wall,
            is_empty,
            is_page_for_file,
            ..
        } = &mut kind.shape
            && let Some(answer) = judged.parsed.answer(exchange)
        {
            let usual = [&site.home, &site.server.made_up_page]
                .into_iter()
                .filter_map(Fetch::answer);
            let products = site.shop.served().map(|product| &product.answer);
            *wall = answer.wall_unless_copy_of(&usual.chain(products).collect::<Vec<_>>());
            kind.is_coverage &= wall.is_none();
            match answer.key().agent {
                _ if answer.status() != 200 => {}
                Agent::Crawler(_) => {
                    *is_empty = answer.response().body.bytes().trim_ascii().is_empty()
                }
                Agent::Scanner => *is_page_for_file = wall.is_none() && answer.is_html(),
                _ => {}
            }
        }
        kind
    }

    /// What it shares with the same kind of answer at other URLs.
    pub fn in_general(&self) -> String {
        match &self.shape {
            Shape::Failed(failure) => format!("{:?}", failure.kind),
            Shape::Answered { status, cut, .. } => format!("{status} {cut:?}"),
        }
    }

    pub fn is_coverage(&self) -> bool {
        self.is_coverage
    }
}

fn redirect_of(response: &Response, from: &Url, scope: &Scope) -> Option<String> {
    let next = response.redirect(from)?;
    let is_own = scope.contains(&next) && next.scheme() == from.scheme();
    Some(
        if is_own {
            path_of(&next)
        } else {
            next.as_str()
        }
        .to_owned(),
    )
}

/// Words play no part in this, so that rewording a message changes no diff.
impl PartialEq for AnswerKind {
    fn eq(&self, other: &Self) -> bool {
        let compared = |kind: &Self| match &kind.shape {
            Shape::Failed(failure) => Err(failure.kind),
            Shape::Answered {
                status,
                redirect,
                wall,
                cut,
                is_page_for_file,
                is_empty,
            } => {
                let wall = wall.as_ref().map(|wall| wall.is_challenge());
                Ok((
                    *status,
                    redirect.as_deref().map(mask_opaque),
                    wall,
                    *cut,
                    *is_page_for_file,
                    *is_empty,
                ))
            }
        };
        compared(self) == compared(other)
    }
}

impl fmt::Display for AnswerKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.shape {
            Shape::Failed(failure) => failure.fmt(f),
            Shape::Answered {
                status,
                redirect,
                wall,
                cut,
                is_page_for_file,
                is_empty,
            } => {
                let mut words = vec![status.to_string()];
                words.extend(redirect.as_ref().map(|next| format!("to {next}")));
                words.extend(wall.as_ref().map(|wall| format!("with {}", wall.name)));
                words.extend(cut.map(|cut| format!("but {cut}")));
                words.extend(is_page_for_file.then(|| "with an HTML page".to_owned()));
                words.extend(is_empty.then(|| "with an empty body".to_owned()));
                f.write_str(&words.join(" "))
            }
        }
    }
}
