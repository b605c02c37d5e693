//! `schema` and `completions`, which describe sitetape to other programs.

use clap::{Args, Command};
use schemars::generate::SchemaSettings;

use super::io;
use crate::error::Result;
use crate::{Diff, Report};

#[derive(Args)]
pub(super) struct SchemaArgs {
    /// Whose schema
    #[arg(value_parser = ["report", "diff"])]
    of: String,
}

#[derive(Args)]
pub(super) struct CompletionsArgs {
    /// The shell
    shell: clap_complete::Shell,
}

pub(super) fn schema(args: &SchemaArgs) -> Result<()> {
    let generator = SchemaSettings::draft2020_12()
        .for_serialize()
        .into_generator();
    let schema = if args.of == "diff" {
        generator.into_root_schema_for::<Diff>()
    } else {
        generator.into_root_schema_for::<Report>()
    };
    io::print(&io::json(&schema, true)).map(drop)
}

pub(super) fn completions(args: &CompletionsArgs, mut commands: Command) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut commands, "sitetape", &mut script);
    io::print(&String::from_utf8_lossy(&script)).map(drop)
}
