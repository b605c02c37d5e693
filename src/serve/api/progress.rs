//! Telling an MCP client how its call is going, and hearing that it has cancelled.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use rmcp::RoleServer;
use rmcp::model::ProgressNotificationParam;
use rmcp::service::RequestContext;
use tokio_util::sync::CancellationToken;

use super::folder::lock;
use crate::error::Result;
use crate::project::Monitor;
use crate::{Cassette, Recorder};

const INTERVAL: Duration = Duration::from_millis(250);

/// Waits for `work`, and sends `status` whenever it changes, if the client asked for that. `None` if it cancels.
pub(super) async fn with_progress<T>(
    context: &RequestContext<RoleServer>,
    status: impl Fn() -> String,
    work: impl Future<Output = T>,
) -> Option<T> {
    let report = async {
        let mut sent = (0.0, String::new());
        while let Some(token) = context.meta.get_progress_token() {
            let message = status();
            if message != sent.1 {
                // The total is not known, and progress must only rise.
                sent = (sent.0 + 1.0, message.clone());
                let note = ProgressNotificationParam::new(token, sent.0).with_message(message);
                let _ = context.peer.notify_progress(note).await;
            }
            tokio::time::sleep(INTERVAL).await;
        }
        std::future::pending::<()>().await;
    };
    tokio::select! {
        done = work => Some(done),
        () = context.ct.cancelled() => None,
        () = report => None,
    }
}

pub(super) fn requests((answered, made): (usize, usize)) -> String {
    format!("{answered} of {made} requests answered")
}

/// A check's view of the agent that waits for it.
#[derive(Clone, Default)]
pub(super) struct Caller {
    pub cancellation: CancellationToken,
    pub status: Arc<Mutex<String>>,
    /// All that it was told.
    pub notes: Arc<Mutex<Vec<String>>>,
}

impl Monitor for Caller {
    fn tell(&self, message: &str) {
        message.clone_into(&mut lock(&self.status));
        lock(&self.notes).push(message.to_owned());
    }

    fn record(&self, recorder: Recorder) -> Result<Cassette> {
        let status = Arc::clone(&self.status);
        recorder
            .until(self.cancellation.clone())
            .on_progress(move |answered, made| *lock(&status) = requests((answered, made)))
            .record()
    }

    fn is_cancelled(&self) -> bool {
        self.cancellation.is_cancelled()
    }
}
