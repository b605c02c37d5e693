//! What a recording needs around the journey through UCP: the agent's profile before it, and hidden ids after it.

mod ids;
mod profile_server;

use std::hash::{BuildHasher, RandomState};

use url::Url;

pub(super) use self::ids::hide_ids;
use self::profile_server::ProfileServer;
use super::{Recorder, parse_url};
use crate::cassette::{Options, UcpOptions, UcpRun};
use crate::error::{Error, Result};
use crate::formats::host::is_loopback;

/// The agent that the `protocol` persona shops as. Its profile is served for as long as this lives.
pub(super) struct UcpAgent {
    pub options: UcpOptions,
    _server: Option<ProfileServer>,
}

impl Recorder {
    /// `None` without `--ucp`.
    pub(super) fn ucp_agent(&self, place: &Options) -> Result<Option<UcpAgent>> {
        if !self.options.ucp {
            return match self.options.agent_profile {
                Some(_) => Err(Error::invalid(
                    "--agent-profile is for the journey through UCP; add --journey --ucp",
                )),
                None => Ok(None),
            };
        }
        if !self.options.journey {
            return Err(Error::invalid(
                "--ucp opens a cart and a checkout, so it is a part of the journey; add --journey",
            ));
        }
        let agent_profile = self
            .options
            .agent_profile
            .as_deref()
            .map(profile_url)
            .transpose()?;
        let target = place.preview.as_ref().unwrap_or(&place.url);
        let server = match agent_profile {
            Some(_) => None,
            None if is_loopback(target) => Some(ProfileServer::start()?),
            None => {
                return Err(Error::invalid(format!(
                    "a UCP shop fetches the agent's profile, and {} can't fetch it from this machine; publish one, and name its URL with --agent-profile",
                    target.authority()
                )));
            }
        };
        let run = UcpRun {
            profile_origin: server.as_ref().map(ProfileServer::origin),
            seed: fresh_seed(),
        };
        Ok(Some(UcpAgent {
            options: UcpOptions { agent_profile, run },
            _server: server,
        }))
    }
}

fn profile_url(text: &str) -> Result<Url> {
    let url = parse_url(text, "https").map_err(|error| error.about("--agent-profile"))?;
    if !text.contains("://") || !url.username().is_empty() || url.password().is_some() {
        return Err(Error::invalid(
            "--agent-profile takes a public URL with no password, such as https://agent.example/profile.json",
        ));
    }
    Ok(url)
}

/// The standard library keys each hasher from the system's randomness.
fn fresh_seed() -> u128 {
    let hasher = RandomState::new();
    u128::from(hasher.hash_one(0)) << 64 | u128::from(hasher.hash_one(1))
}
