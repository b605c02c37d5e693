//! One page as each client of the rules got it. Each is read once, however many rules ask.

use super::query::Reading;
use crate::cassette::Agent;
use crate::probe::crawl::Visitor;
use crate::site::{CrawledPage, End, Fetch, Known, Need};
use crate::transport::run_offline;

pub(super) struct Visits<'a> {
    visitor: &'a Visitor<'a>,
    page: &'a CrawledPage<'a>,
    done: Vec<Visit>,
}

struct Visit {
    agent: Agent,
    fetch: Fetch,
    content: Known<Reading>,
}

impl<'a> Visits<'a> {
    pub fn new(visitor: &'a Visitor<'a>, page: &'a CrawledPage<'a>) -> Self {
        Self {
            visitor,
            page,
            done: Vec::new(),
        }
    }

    /// The page or file itself. An error, a wall or a catch-all in its place is none.
    pub fn content(&mut self, agent: &Agent) -> Known<&Reading> {
        self.visit(agent).content.need()
    }

    /// What stands at the end of the redirects, with any status.
    pub fn last_answer(&mut self, agent: &Agent) -> Known<Reading> {
        self.visit(agent).fetch.last().cloned().map(Reading::of)
    }

    pub fn first_answer(&mut self, agent: &Agent) -> Known<Reading> {
        match self.visit(agent).fetch.redirects.first() {
            Some(redirect) => Ok(Reading::of(redirect.clone())),
            None => self.last_answer(agent),
        }
    }

    fn visit(&mut self, agent: &Agent) -> &Visit {
        let place = self
            .done
            .iter()
            .position(|visit| visit.agent == *agent)
            .unwrap_or_else(|| {
                self.done.push(self.make(agent));
                self.done.len() - 1
            });
        &self.done[place]
    }

    fn make(&self, agent: &Agent) -> Visit {
        let own = &self.page.fetch;
        let is_missed = own.redirects.is_empty() && matches!(own.end, End::Missed(_));
        let (fetch, content) = match agent {
            Agent::Browser if !is_missed => (own.clone(), self.page.content.clone()),
            _ => {
                // The rubrics ask for files such as llms.txt as the scanner, so older cassettes have those.
                let asker = if *agent == Agent::Browser {
                    Agent::Scanner
                } else {
                    agent.clone()
                };
                let fetch = run_offline(self.visitor.fetch_as(asker, &own.url));
                let content = self.visitor.content(&fetch);
                (fetch, content)
            }
        };
        // What makes a page unfit, such as having no text, says nothing about another kind of file.
        let file = fetch
            .ok(&[])
            .ok()
            .filter(|answer| !answer.is_page())
            .cloned();
        Visit {
            agent: agent.clone(),
            content: file.map_or(content, Ok).map(Reading::of),
            fetch,
        }
    }
}
