//! A request followed through its redirects, and the files that such requests find.

use std::ops::Deref;
use std::sync::Arc;

use serde_json::Value;
use url::Url;

use super::{Answer, Cite, Known, Reason, Unavailable, UnavailableKind, path_of};
use crate::cassette::{Control, Exchange, Failure, FailureKind, Key, Retry};

#[derive(Clone)]
pub(crate) struct Fetch {
    pub url: Url,
    pub redirects: Vec<Answer>,
    pub end: End,
    /// How asking again went at its end. `None` if the first try was answered, or the cassette has no tries.
    pub retry: Option<Retry>,
}

#[derive(Clone)]
pub(crate) enum End {
    Answered(Answer),
    Failed(Key, Failure),
    Missed(Key),
    /// It redirects without end.
    Loop,
}

impl Fetch {
    /// Whatever stands at the end of the redirects.
    pub fn answer(&self) -> Option<&Answer> {
        match &self.end {
            End::Answered(answer) => Some(answer),
            _ => None,
        }
    }

    /// The answers on the way, and the last one.
    pub fn exchanges(&self) -> Vec<Arc<Exchange>> {
        let answers = self.redirects.iter().chain(self.answer());
        answers
            .map(|answer| Arc::clone(answer.exchange()))
            .collect()
    }

    pub fn failure_kind(&self) -> Option<FailureKind> {
        match &self.end {
            End::Failed(_, failure) => Some(failure.kind),
            _ => None,
        }
    }

    /// Whether it failed on every try while the site answered others, or was down. The failure is then the site's answer.
    pub fn is_lasting_failure(&self) -> bool {
        self.retry.is_some_and(Retry::is_lasting)
    }

    /// Whether it failed on every try and so did the control, or the time ran out. That says nothing about the site.
    pub fn is_unanswered(&self) -> bool {
        self.retry.is_some_and(|retry| match retry.control {
            Some(control) => control == Control::Failed,
            None => self.answer().is_none(),
        })
    }

    /// The last URL that was asked for.
    pub fn final_url(&self) -> &Url {
        match &self.end {
            End::Answered(answer) => answer.url(),
            End::Failed(key, _) | End::Missed(key) => &key.url,
            End::Loop => &self.url,
        }
    }

    pub fn cite(&self) -> Cite {
        match &self.end {
            End::Answered(answer) => answer.cite(),
            End::Failed(key, _) | End::Missed(key) => Cite::Unanswered(Box::new(key.clone())),
            End::Loop => self.redirects[0].cite_redirect(),
        }
    }

    /// The site's last word, with any status. Throttling is none, and nor is a 5xx that came while nothing was answered.
    pub fn last(&self) -> Known<&Answer> {
        let path = path_of(&self.url);
        let is_lasting = self.is_lasting_failure();
        let failed = |how: String| {
            if is_lasting {
                Unavailable::hidden(format!("{how}, on every try")).because(Reason::LastingFailure)
            } else {
                Unavailable::unrecorded(how)
            }
        };
        let unavailable = match &self.end {
            End::Answered(answer) => {
                let response = answer.response();
                let status = answer.status();
                let is_throttled = response.is_throttled() && !(is_lasting && status == 503);
                let is_in_doubt = status >= 500 && self.is_unanswered();
                match response.cut {
                    Some(cut) if is_lasting && answer.is_success() => {
                        failed(format!("{path}: {cut}"))
                    }
                    _ if !(is_throttled || is_in_doubt) || answer.wall().is_some() => {
                        return Ok(answer);
                    }
                    _ if is_throttled => failed(format!("{path} was throttled ({status})")),
                    _ => failed(format!("{path} answered {status} while home failed too")),
                }
            }
            End::Failed(_, failure) => failed(format!("{path}: {failure}")),
            End::Missed(_) => {
                Unavailable::unrecorded(format!("{path} is not recorded in this cassette"))
            }
            End::Loop => Unavailable::absent(format!("{path} redirects in a loop")),
        };
        Err(unavailable.at(self.cite()))
    }

    /// The last word, unless a wall spoke for the site.
    pub fn unwalled(&self, known: &[&Answer]) -> Known<&Answer> {
        let answer = self.last()?;
        match answer.wall_unless_copy_of(known) {
            Some(wall) => {
                Err(
                    Unavailable::hidden(format!("{} is behind {}", path_of(&self.url), wall.name))
                        .at(answer.cite_wall(&wall)),
                )
            }
            None => Ok(answer),
        }
    }

    /// A 200 with no wall in it.
    pub fn ok(&self, known: &[&Answer]) -> Known<&Answer> {
        let answer = self.unwalled(known)?;
        if answer.status() == 200 {
            Ok(answer)
        } else {
            Err(Unavailable::absent(format!(
                "{} answers {}",
                path_of(&self.url),
                answer.status()
            ))
            .because(Reason::Status(answer.status()))
            .at(answer.cite()))
        }
    }

    /// A whole page.
    pub fn page(&self) -> Known<&Answer> {
        let answer = self.ok(&[])?.whole()?;
        if answer.page().dom.is_cut || answer.page().markup().is_cut {
            let why = format!(
                "{} is beyond the limits on a page's depth and size",
                answer.path()
            );
            return Err(Unavailable::unrecorded(why)
                .because(Reason::Unreadable)
                .at(answer.cite()));
        }
        Ok(answer)
    }

    /// How it is broken, if it is: gone, a server error, a loop, or no answer on any try.
    pub fn breakage(&self) -> Known<Option<Unavailable>> {
        let status = match self.last() {
            Err(unavailable) if unavailable.is_absent() => return Ok(Some(unavailable)),
            Err(unavailable) if unavailable.reason == Reason::LastingFailure => {
                let broken = Unavailable {
                    kind: UnavailableKind::Absent,
                    ..unavailable
                };
                return Ok(Some(broken));
            }
            last => last?.status(),
        };
        if !matches!(status, 404 | 410 | 500..) {
            return Ok(None);
        }
        Ok(Some(
            Unavailable::absent(format!("{} answers {status}", path_of(&self.url)))
                .at(self.unwalled(&[])?.cite()),
        ))
    }
}

/// A file that the site really serves.
#[derive(Clone)]
pub(crate) struct File {
    pub answer: Answer,
    pub asked: Url,
    /// The first redirect on the way to it.
    pub redirect: Option<Answer>,
    /// It stands where a client would look without being told.
    pub is_conventional: bool,
    /// For a document that stands inside a catalog, a JSON Pointer to it.
    pub inline_at: Option<String>,
}

impl File {
    /// Its JSON, or null.
    pub fn value(&self) -> &Value {
        let pointer = self.inline_at.as_deref().unwrap_or_default();
        self.json()
            .ok()
            .and_then(|whole| whole.pointer(pointer))
            .unwrap_or(&Value::Null)
    }

    pub fn chars(&self) -> usize {
        self.text().trim().chars().count()
    }

    pub fn cite_start(&self) -> Cite {
        self.cite_text("")
    }
}

impl Deref for File {
    type Target = Answer;

    fn deref(&self) -> &Answer {
        &self.answer
    }
}

/// The place that shows whether a file is there.
pub(crate) trait Cited {
    fn cites(&self) -> Option<Cite>;
}

impl Cited for Known<File> {
    fn cites(&self) -> Option<Cite> {
        self.as_ref().map_or_else(
            |unavailable| unavailable.cites.first().cloned(),
            |file| Some(file.cite()),
        )
    }
}
