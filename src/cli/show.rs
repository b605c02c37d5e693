//! The flags that say how a result is shown.

use clap::{Args, ValueEnum};

use crate::error::{Error, Result};
use crate::render::TextStyle;

#[derive(Args, Clone, Copy)]
pub(super) struct Show {
    #[arg(long, default_value = "text", help_heading = "Output")]
    pub format: Format,
    /// Show everything, not only what matters most
    #[arg(short, long, help_heading = "Output")]
    pub verbose: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(super) enum Format {
    Text,
    Json,
    Markdown,
    Html,
    Jsonl,
    Sarif,
    Prompt,
    Junit,
    Github,
}

impl Show {
    /// The output stream strips the colours where they aren't wanted.
    pub fn style(self) -> TextStyle {
        TextStyle::default().colour(true).verbose(self.verbose)
    }
}

impl Format {
    /// Fails before any work is done, if the command has no such format.
    pub fn allow(self, extra: &[Self]) -> Result<()> {
        if matches!(self, Self::Text | Self::Json | Self::Markdown) || extra.contains(&self) {
            return Ok(());
        }
        Err(Error::invalid(format!(
            "that --format is not available here; use {}",
            Self::names(extra)
        )))
    }

    /// The formats of every command, and these.
    pub fn names(extra: &[Self]) -> String {
        let names = extra.iter().filter_map(Self::to_possible_value);
        let names: String = names.map(|name| format!(", {}", name.get_name())).collect();
        format!("text, json, markdown{names}")
    }
}
