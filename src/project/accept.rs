//! `accept`: writing the last check's errors into `sitetape.toml`, and dropping the entries that match nothing.

use toml_edit::{DocumentMut, Item, RawString, TableLike};

use super::last_check::{LastCheck, branch_of};
use crate::cassette::write_atomically;
use crate::config::{Config, SiteConfig};
use crate::error::{Error, Result};
use crate::formats::charset;
use crate::formats::prose::list;
use crate::gate::split_acceptance;

/// What changes in one site's entries.
pub(crate) struct Accepting {
    pub site: String,
    pub added: Vec<String>,
    pub dropped: Vec<String>,
}

/// With no `checks`, every error is accepted.
pub(crate) fn accept(
    config: &Config,
    reason: Option<&str>,
    checks: &[String],
) -> Result<Vec<Accepting>> {
    let Some(file) = &config.file else {
        return Err(Error::invalid(
            "acceptances are kept in sitetape.toml, and there is none; run `sitetape init`",
        ));
    };
    let checked = config
        .sites()
        .filter_map(|site| Some((site, LastCheck::read(site)?)));
    let mut changes = checked
        .map(|(site, last)| plan(site, last))
        .collect::<Result<Vec<_>>>()?;
    if changes.is_empty() {
        return Err(Error::invalid(
            "there is no result to accept; run `sitetape check` first",
        ));
    }
    keep_only(checks, &mut changes)?;
    let reason = reason.unwrap_or_default().trim();
    if reason.is_empty() && changes.iter().any(|change| !change.added.is_empty()) {
        return Err(Error::invalid(
            "say why the change is meant, for its reviewer: give --reason TEXT",
        ));
    }
    changes.retain(|change| !change.added.is_empty() || !change.dropped.is_empty());
    if !changes.is_empty() {
        let bytes = std::fs::read(file).map_err(|cause| Error::io("read", file, &cause))?;
        let text = edited(&charset::decode(&bytes, ""), &changes, reason).ok_or_else(|| {
            Error::invalid("this can't be edited safely; write the site as a [sites.NAME] table")
                .about(file.display())
        })?;
        write_atomically(file, text.as_bytes())?;
    }
    Ok(changes)
}

fn plan(site: &SiteConfig, mut last: LastCheck) -> Result<Accepting> {
    let name = site.name();
    if last.branch != branch_of(site) {
        return Err(Error::invalid(format!(
            "{name} was last checked on another branch; run `sitetape check` on this one"
        )));
    }
    if last.is_outage {
        return Err(Error::invalid(format!(
            "{name} was down in the last check, and an outage can't be accepted; run `sitetape check` when it is up"
        )));
    }
    last.needed
        .retain(|key| !site.policy.accept.contains_key(key));
    last.stale
        .retain(|key| site.policy.accept.contains_key(key));
    Ok(Accepting {
        site: name.to_owned(),
        added: last.needed,
        dropped: last.stale,
    })
}

fn keep_only(checks: &[String], changes: &mut [Accepting]) -> Result<()> {
    let check_of = |key: &String| split_acceptance(key).0.to_owned();
    let mut failing: Vec<String> = changes
        .iter()
        .flat_map(|change| &change.added)
        .map(check_of)
        .collect();
    failing.dedup();
    if let Some(other) = checks.iter().find(|check| !failing.contains(check)) {
        let errors = if failing.is_empty() {
            "none".to_owned()
        } else {
            list(&failing)
        };
        return Err(Error::invalid(format!(
            "{other} is not among the last check's open errors, which are {errors}"
        )));
    }
    for change in changes {
        change
            .added
            .retain(|key| checks.is_empty() || checks.contains(&check_of(key)));
    }
    Ok(())
}

fn edited(text: &str, changes: &[Accepting], reason: &str) -> Option<String> {
    let line_end = ["\r\n", "\r"]
        .into_iter()
        .find(|end| text.contains(end))
        .unwrap_or("\n");
    let mut document: DocumentMut = text.replace(line_end, "\n").parse().ok()?;
    let mut homeless = String::new();
    for change in changes {
        let site = document
            .get_mut("sites")?
            .get_mut(&change.site)?
            .as_table_like_mut()?;
        if !site.contains_key("accept") {
            site.insert("accept", toml_edit::table());
        }
        let item = site.get_mut("accept")?;
        let entries = item.as_table_like_mut()?;
        let comments: String = change
            .dropped
            .iter()
            .flat_map(|key| remove(entries, key))
            .collect();
        for key in &change.added {
            entries.insert(key, toml_edit::value(reason));
        }
        match item {
            Item::Table(table) if !table.is_dotted() => {
                let header = table.decor_mut();
                header.set_suffix(format!("{}{comments}", raw(header.suffix())));
                if table.is_empty()
                    && !table
                        .decor()
                        .prefix()
                        .into_iter()
                        .chain(table.decor().suffix())
                        .any(has_comment)
                {
                    site.remove("accept");
                }
            }
            _ => homeless += &comments,
        }
    }
    let mut edited = document.to_string();
    if !homeless.is_empty() {
        edited += &format!("{}\n", homeless.trim_start());
    }
    edited.parse::<DocumentMut>().ok()?;
    Some(edited.replace('\n', line_end))
}

/// Gives the comments above the entry, each after a line break, since they may be about its neighbours too.
fn remove(entries: &mut dyn TableLike, key: &str) -> Vec<String> {
    let above = entries
        .key(key)
        .map(|key| raw(key.leaf_decor().prefix()).to_owned());
    entries.remove(key);
    let lines = above.iter().flat_map(|above| above.lines());
    lines
        .filter(|line| line.contains('#'))
        .map(|line| format!("\n{line}"))
        .collect()
}

fn raw(text: Option<&RawString>) -> &str {
    text.and_then(RawString::as_str).unwrap_or_default()
}

fn has_comment(text: &RawString) -> bool {
    raw(Some(text)).contains('#')
}

#[cfg(test)]
mod tests {
    use super::*;

    fn swap(text: &str) -> String {
        let change = Accepting {
            site: "docs".to_owned(),
            added: vec!["page.served /new/".to_owned()],
            dropped: vec!["page.served /old/".to_owned()],
        };
        edited(text, &[change], "It is \"retired\"").unwrap()
    }

    #[test]
    fn comments_and_line_ends_are_kept() {
        let before = "# Ours\n[sites.docs] # the manual\nurl = 'dist'\n\n[sites.docs.accept]\n# Ask the docs team\n\
                      'page.served /old/' = 'Gone'\n\n[rules.a] # last\n";
        let after = before.replace(
            "'page.served /old/' = 'Gone'",
            r#""page.served /new/" = 'It is "retired"'"#,
        );
        assert_eq!(swap(before), after);
        for end in ["\r\n", "\r"] {
            assert_eq!(swap(&before.replace('\n', end)), after.replace('\n', end));
        }
    }

    #[test]
    fn every_way_to_write_a_site_can_be_edited() {
        for text in [
            "[sites.docs]\nurl = 'dist'\n[sites.shop]\nurl = 'shop'",
            "[sites.docs]\naccept = { 'page.served /old/' = 'Gone' }",
            "[sites.docs]\n# Ours\naccept.'page.served /old/' = 'Gone'",
            "sites.docs.url = 'dist'",
            "[sites]\ndocs = { url = 'dist' }",
        ] {
            let after = swap(text);
            let document: DocumentMut = after.parse().unwrap();
            let entries = document["sites"]["docs"]["accept"].as_table_like().unwrap();
            let keys: Vec<_> = entries.iter().map(|(key, _)| key).collect();
            assert_eq!(keys, ["page.served /new/"], "{after}");
            assert_eq!(after.contains("# Ours"), text.contains("# Ours"), "{after}");
        }
    }
}
