//! A request followed through its redirects, and the files that such requests find.

use std::ops::Deref;

use serde_json::Value;
use url::Url;

use super::{Answer, Cite, Known, Reason, Unavailable, path_of};
use crate::cassette::{Failure, FailureKind, Key};

#[derive(Clone)]
pub(crate) struct Fetch {
    pub url: Url,
    pub redirects: Vec<Answer>,
    pub end: End,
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

    pub fn failure_kind(&self) -> Option<FailureKind> {
        match &self.end {
            End::Failed(_, failure) => Some(failure.kind),
            _ => None,
        }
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
            End::Failed(key, _) | End::Missed(key) => Cite::Unanswered(key.clone()),
            End::Loop => self.redirects[0].cite_header("location"),
        }
    }

    /// The site's last word, with any status. Throttling is none.
    pub fn last(&self) -> Known<&Answer> {
        let path = path_of(&self.url);
        let unavailable = match &self.end {
            End::Answered(answer)
                if answer.response().is_throttled() && answer.wall().is_none() =>
            {
                Unavailable::unrecorded(format!("{path} was throttled ({})", answer.status()))
            }
            End::Answered(answer) => return Ok(answer),
            End::Failed(_, failure) => Unavailable::unrecorded(format!("{path}: {failure}")),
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
            return Err(Unavailable::unrecorded(why).at(answer.cite()));
        }
        Ok(answer)
    }

    /// How it is broken, if it is: gone, a server error, or a loop.
    pub fn breakage(&self) -> Known<Option<Unavailable>> {
        let status = match self.last() {
            Err(unavailable) if unavailable.is_absent() => return Ok(Some(unavailable)),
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
}

impl File {
    /// Its JSON, or null.
    pub fn value(&self) -> &Value {
        self.json().unwrap_or(&Value::Null)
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
