//! Asking whether a server that is starting answers yet.

use super::Recorder;
use crate::cassette::{Agent, Key};
use crate::error::Result;
use crate::transport::live::Live;
use crate::transport::{Request, Transport, run_online};

impl Recorder {
    /// The status of one request for the target, if it gets an answer. It takes the recording's own route.
    pub(crate) fn knock(&self) -> Result<Option<u16>> {
        let mut recorder = self.clone().retries(0);
        let mut target = recorder.target_url()?;
        recorder.take_credentials(&mut target);
        run_online(async move || {
            let live = Live::connect(recorder.settings(target.clone(), None)?).await?;
            let request = Request::new(Key::get(Agent::Browser, target));
            let exchange = live.send(&request).await;
            Ok(exchange.and_then(|exchange| Some(exchange.response()?.status)))
        })
    }
}
