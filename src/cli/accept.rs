//! `accept`.

use clap::Args;

use super::io;
use crate::config::Config;
use crate::error::Result;
use crate::project;
use crate::render::plain;

#[derive(Args)]
pub(super) struct AcceptArgs {
    /// The checks to accept [default: every error]
    checks: Vec<String>,
    /// Why the change is meant, for its reviewer
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
}

pub(super) fn run(config: &Config, args: &AcceptArgs) -> Result<()> {
    let changes = project::accept(config, args.reason.as_deref(), &args.checks)?;
    let mut lines = Vec::new();
    for change in &changes {
        lines.push(format!("In [sites.{}.accept]:", change.site));
        lines.extend(change.added.iter().map(|key| format!("  accepted {key}")));
        lines.extend(
            change
                .dropped
                .iter()
                .map(|key| format!("  dropped {key}, which matches nothing now")),
        );
    }
    lines.push(if changes.is_empty() {
        "The last check has no error to accept, and no acceptance is stale.".to_owned()
    } else {
        "Commit sitetape.toml with your change, so that its reviewer sees this.".to_owned()
    });
    io::print(&String::from_iter(
        lines.iter().map(|line| plain(line) + "\n"),
    ))
    .map(drop)
}
