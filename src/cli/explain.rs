//! `explain`: the checks as text.

use clap::Args;

use super::io;
use super::show::Format;
use crate::checks::rules::{RuleInfo, Rules, is_rule_id};
use crate::config::Config;
use crate::error::Result;
use crate::render::plain;
use crate::report::CheckInfo;
use crate::score::rubrics::readiness::PROTOCOL_STEPS;

/// The terms that the rules use, and what holds for all of them.
const INTRODUCTION: &str = include_str!("explain.md");

#[derive(Args)]
pub(super) struct ExplainArgs {
    /// A check's id, or rule.NAME for a rule in sitetape.toml
    check: Option<String>,
    /// text, json or markdown
    #[arg(long, default_value = "text", hide_possible_values = true)]
    format: Format,
}

impl ExplainArgs {
    /// Our own checks can be explained while `sitetape.toml` has a mistake.
    pub(super) fn needs_config(&self) -> bool {
        (self.check.as_deref()).map_or(self.format == Format::Text, is_rule_id)
    }
}

pub(super) fn run(config: &Config, args: &ExplainArgs) -> Result<()> {
    args.format.allow(&[])?;
    let rules = config.all_rules();
    let text = match args.check.as_deref() {
        Some(id) if is_rule_id(id) => one_rule(&rules.explain(id)?, args.format),
        Some(id) => render(Some(id), args.format)?,
        None => render(None, args.format)? + &rule_lines(&rules)?,
    };
    io::print(&text).map(drop)
}

fn one_rule(info: &RuleInfo, format: Format) -> String {
    if format == Format::Json {
        return io::json(info);
    }
    let why = (info.why.as_deref()).map(|why| format!("Why:  {}\n", plain(why)));
    format!(
        "{}: Your rule\n\nRule: {}\n{}",
        info.id,
        plain(&info.rule),
        why.unwrap_or_default()
    )
}

/// The team's rules, in the columns of the list of checks.
fn rule_lines(rules: &Rules) -> Result<String> {
    let line = |(id, _)| {
        Ok(format!(
            "{id:<28} {:<28}{}\n",
            "rules",
            plain(&rules.explain(id)?.rule)
        ))
    };
    rules.iter().map(line).collect()
}

/// A journey step's rule and fix for the `protocol` persona, if that observes it.
fn through_ucp(id: &str) -> String {
    let step = PROTOCOL_STEPS.iter().find(|step| step.check.id == id);
    step.map_or(String::new(), |step| {
        format!(
            "\nThrough UCP:\nRule: {}\nFix:  {}\n",
            step.check.rule, step.check.fix
        )
    })
}

fn with_rule_through_ucp(info: &CheckInfo) -> String {
    match PROTOCOL_STEPS.iter().find(|step| step.check.id == info.id) {
        Some(step) => format!("{} *Through UCP:* {}", info.rule, step.check.rule),
        None => info.rule.to_owned(),
    }
}

pub(super) fn render(check: Option<&str>, format: Format) -> Result<String> {
    let checks = check.map_or_else(
        || Ok(CheckInfo::all()),
        |id| CheckInfo::find(id).map(|info| vec![info]),
    )?;
    let section = |group: &[CheckInfo]| {
        let rows = group.iter().map(|info| {
            format!(
                "| `{}` ({}; {}) | **{}.** {} | {} | {} |\n",
                info.id,
                info.standing,
                info.severity.in_words(),
                info.title,
                with_rule_through_ucp(info),
                info.why,
                info.fix
            )
        });
        format!(
            "\n## {}: {}\n\n| Check | Rule | Why | Fix |\n|---|---|---|---|\n{}",
            group[0].rubric.title(),
            group[0].group,
            rows.collect::<String>()
        )
    };
    Ok(match (format, &checks[..]) {
        (Format::Json, [one]) => io::json(one),
        (Format::Json, all) => io::json(&all),
        (Format::Markdown, all) => {
            let sections: String = all
                .chunk_by(|a, b| (a.rubric, &a.group) == (b.rubric, &b.group))
                .map(section)
                .collect();
            format!("{INTRODUCTION}{sections}")
        }
        (_, [one]) => format!(
            "{}: {}\n{}, {}, {}\nA regression: {}\n\nRule: {}\nWhy:  {}\nFix:  {}\n{}",
            one.id,
            one.title,
            one.rubric.title(),
            one.group,
            one.standing,
            one.severity.in_words(),
            one.rule,
            one.why,
            one.fix,
            through_ucp(one.id)
        ),
        (_, all) => all
            .iter()
            .map(|info| {
                format!(
                    "{:<29}{:<14}{:<14}{}\n",
                    info.id,
                    info.rubric.title(),
                    info.group,
                    info.title
                )
            })
            .collect(),
    })
}
