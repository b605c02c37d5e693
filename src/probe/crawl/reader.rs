//! Recording one page of a crawl. It is fetched, read for its links on another thread, and handed over to be judged.

use std::collections::HashSet;
use std::sync::Arc;

use super::bounds::Bounds;
use super::frontier::Lead;
use super::links::{Finds, read_answers, read_page};
use super::visit::Visitor;
use crate::cassette::{Agent, Exchange};
use crate::site::{Answer, Handover, PageId, Parsed};
use crate::transport::Transport;

/// Where a page is read, and where it goes afterwards.
#[derive(Clone)]
pub(super) struct Reader<'a> {
    /// The pages that the rubrics' probe has in `parsed`.
    pub sampled: Arc<HashSet<PageId>>,
    pub parsed: &'a Parsed,
    pub handover: Handover,
}

impl Reader<'_> {
    /// `chain` has the answers to the lead. A page that is not parsed yet is read on a thread of the pool.
    async fn read(
        &self,
        chain: Vec<Arc<Exchange>>,
        bounds: &Arc<Bounds>,
        known: &Arc<HashSet<PageId>>,
        lead: &Lead,
    ) -> Finds {
        if self.sampled.contains(&PageId::of(&lead.url)) {
            let finds = read_answers(&chain, self.parsed, bounds, known, lead);
            // A page must not be refused for what others have taken from the budget.
            if self.parsed.had_room_for_all() {
                return finds;
            }
        }
        let (sender, receiver) = tokio::sync::oneshot::channel();
        let bounds = Arc::clone(bounds);
        let known = Arc::clone(known);
        let lead = lead.clone();
        let handover = self.handover.clone();
        rayon::spawn(move || {
            drop(sender.send(read_page(&chain, &bounds, &known, &lead, &handover)))
        });
        receiver.await.unwrap_or_default()
    }
}

/// Records a page and its twin.
pub(super) async fn record_page(
    transport: &dyn Transport,
    bounds: &Arc<Bounds>,
    known: &Arc<HashSet<PageId>>,
    reader: &Reader<'_>,
    lead: Lead,
) -> (Lead, Finds) {
    let parsed = Parsed::default();
    let visitor = Visitor::new(transport, &parsed, &bounds.site);
    let chain = visitor
        .fetch_as(Agent::Browser, &lead.url)
        .await
        .exchanges();
    let mut finds = reader.read(chain, bounds, known, &lead).await;
    if let Some(page) = &finds.served_at {
        let twin = visitor.twin(page, finds.twin.take()).await.ok();
        let scope = &bounds.site.scope;
        let linked = twin.iter().flat_map(Answer::markdown_links);
        let own = linked.filter(|(url, _)| scope.contains(url));
        finds.twin_links = own.map(|(url, _)| scope.page_url(&url)).collect();
        finds.twin = twin.map(|twin| twin.url().clone());
    }
    (lead, finds)
}
