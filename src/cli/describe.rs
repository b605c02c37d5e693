//! `schema` and `completions`, which describe sitetape to other programs.

use clap::{Args, Command, ValueEnum};
use schemars::generate::SchemaSettings;

use super::io;
use crate::error::Result;
use crate::report::{PageReading, PageSize};
use crate::{Assessment, Config, Diff, Report};

#[derive(Args)]
pub(super) struct SchemaArgs {
    /// Whose schema
    of: Described,
}

#[derive(Clone, Copy, ValueEnum)]
enum Described {
    /// What score and record print
    Report,
    /// What diff and try print
    Diff,
    /// What assert and check print
    Assessment,
    /// What read prints for a page
    Reading,
    /// Each item of the list that read prints without one
    PageSize,
    /// sitetape.toml
    Config,
}

#[derive(Args)]
pub(super) struct CompletionsArgs {
    /// The shell
    shell: clap_complete::Shell,
}

pub(super) fn schema(args: &SchemaArgs) -> Result<()> {
    let settings = SchemaSettings::draft2020_12();
    let written = settings.clone().for_serialize().into_generator();
    let schema = match args.of {
        Described::Report => written.into_root_schema_for::<Report>(),
        Described::Diff => written.into_root_schema_for::<Diff>(),
        Described::Assessment => written.into_root_schema_for::<Assessment>(),
        Described::Reading => written.into_root_schema_for::<PageReading>(),
        Described::PageSize => written.into_root_schema_for::<PageSize>(),
        Described::Config => settings.into_generator().into_root_schema_for::<Config>(),
    };
    io::print(&io::json(&schema)).map(drop)
}

pub(super) fn completions(args: &CompletionsArgs, mut commands: Command) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut commands, "sitetape", &mut script);
    io::print(&String::from_utf8_lossy(&script)).map(drop)
}
