//! What kind of answer an exchange is. Two of one kind are compared line by line, and others as wholes.

use std::fmt;
use std::sync::Arc;

use url::Url;

use super::noise::mask_opaque;
use crate::cassette::Response;
use crate::cassette::{Agent, Cut, Exchange, ExchangeResult, Failure, FailureKind};
use crate::score::Judged;
use crate::site::Scope;
use crate::site::extract::wall::Wall;
use crate::site::{Answer, Site, path_of};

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
    pub fn of(exchange: &Arc<Exchange>, judged: &Judged) -> Option<Self> {
        let shape = match &exchange.outcome {
            ExchangeResult::Failure(failure) => Shape::Failed(failure.clone()),
            ExchangeResult::Response(_) => {
                Shape::of_answer(&judged.parsed.answer(exchange)?, &judged.site)
            }
        };
        let home = &judged.site.home;
        let is_outage = home.is_lasting_failure() && *home.final_url() == exchange.key.url;
        let is_in_doubt = exchange.is_unanswered()
            || match &shape {
                Shape::Failed(failure) => {
                    !matches!(failure.kind, FailureKind::Tls | FailureKind::Closed)
                }
                Shape::Answered { cut, .. } => cut.is_some(),
            };
        let is_wall = matches!(shape, Shape::Answered { wall: Some(_), .. });
        Some(Self {
            is_coverage: is_in_doubt && !(is_wall || is_outage || exchange.is_lasting_failure()),
            shape,
        })
    }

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
        Self {
            shape,
            is_coverage: exchange.is_unanswered(),
        }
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

impl Shape {
    fn of_answer(answer: &Answer, site: &Site) -> Self {
        let response = answer.response();
        let products = site.shop.served().map(|product| &product.answer);
        let known: Vec<&Answer> = site
            .home
            .answer()
            .into_iter()
            .chain(site.server.made_up_page.answer())
            .chain(products)
            .collect();
        let wall = answer.wall_unless_copy_of(&known);
        let redirect = redirect_of(response, answer.url(), &site.scope);
        let is_file =
            answer.key().agent == Agent::Scanner && response.status == 200 && wall.is_none();
        let is_crawlers = matches!(answer.key().agent, Agent::Crawler(_));
        Self::Answered {
            status: response.status,
            redirect,
            cut: response.cut,
            is_empty: is_crawlers
                && response.status == 200
                && response.body.bytes().trim_ascii().is_empty(),
            is_page_for_file: is_file && answer.is_html(),
            wall,
        }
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
        let essence = |kind: &Self| match &kind.shape {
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
        essence(self) == essence(other)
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
