//! Asking whether a server answers.

use std::time::Duration;

use super::Recorder;
use crate::cassette::{Agent, Key};
use crate::error::Result;
use crate::transport::live::Live;
use crate::transport::{Request, Transport, run_online};

impl Recorder {
    /// The status of one request for the target, if it is answered in time. It takes the recording's own route.
    pub(crate) fn status_within(&self, limit: Duration) -> Result<Option<u16>> {
        let limit = limit.min(self.request_timeout());
        let mut recorder = self.clone().retries(0);
        let mut target = recorder.target_url()?;
        recorder.take_credentials(&mut target);
        run_online(async move || {
            let live = Live::connect(recorder.settings(target.clone(), None)?).await?;
            let request = Request::new(Key::get(Agent::Browser, target));
            let exchange = tokio::time::timeout(limit, live.send(&request)).await;
            Ok((exchange.ok().flatten()).and_then(|exchange| Some(exchange.response()?.status)))
        })
    }
}
