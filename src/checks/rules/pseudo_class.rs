//! The pseudo-classes that a page's markup decides, as a browser has them before any script or user acts.

use std::fmt;

use cssparser::{ToCss, match_ignore_ascii_case};
use selectors::parser::NonTSPseudoClass;

use crate::formats::html::{Dom, Node};

const CAN_BE_DISABLED: [&str; 7] = [
    "button", "fieldset", "input", "optgroup", "option", "select", "textarea",
];
const CAN_BE_REQUIRED: [&str; 3] = ["input", "select", "textarea"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum PseudoClass {
    /// Also `:link`, since a recording has visited nothing.
    AnyLink,
    Checked,
    Disabled,
    Enabled,
    Open,
    Optional,
    Required,
    /// With its language ranges, in lower case.
    Lang(Vec<String>),
}

impl PseudoClass {
    /// One that takes no argument.
    pub fn named(name: &str) -> Option<Self> {
        Some(match_ignore_ascii_case! { name,
            "any-link" | "link" => Self::AnyLink,
            "checked" => Self::Checked,
            "disabled" => Self::Disabled,
            "enabled" => Self::Enabled,
            "open" => Self::Open,
            "optional" => Self::Optional,
            "required" => Self::Required,
            _ => return None,
        })
    }

    /// `default_language` is that of an element with no `lang` on or above it.
    pub fn matches(&self, node: Node<'_>, default_language: &str) -> bool {
        let tag = node.tag();
        match self {
            Self::AnyLink => matches!(tag, "a" | "area") && node.has("href"),
            Self::Checked => is_checked(node),
            Self::Disabled => CAN_BE_DISABLED.contains(&tag) && is_disabled(node),
            Self::Enabled => CAN_BE_DISABLED.contains(&tag) && !is_disabled(node),
            Self::Open => matches!(tag, "details" | "dialog") && node.has("open"),
            Self::Optional => CAN_BE_REQUIRED.contains(&tag) && !node.has("required"),
            Self::Required => CAN_BE_REQUIRED.contains(&tag) && node.has("required"),
            Self::Lang(ranges) => {
                let mut inward = std::iter::once(node).chain(node.ancestors());
                let own = inward.find_map(|node| node.attr("lang"));
                let language = own.unwrap_or(default_language).to_ascii_lowercase();
                ranges.iter().any(|range| is_in_range(&language, range))
            }
        }
    }
}

/// What `<meta http-equiv=content-language>` says.
pub(super) fn default_language(dom: &Dom) -> &str {
    let pragmas = dom
        .all("meta")
        .filter(|meta| meta.lists("http-equiv", "content-language"));
    let language = pragmas.filter_map(|meta| meta.value("content")).last();
    language.unwrap_or_default()
}

/// The extended filtering of RFC 4647, by which `de-CH` also takes `de-Latn-CH`.
fn is_in_range(language: &str, range: &str) -> bool {
    let mut subtags = language.split('-');
    let mut wanted = range.split('-');
    let primary = wanted.next();
    let is_wildcard = primary == Some("*") && !language.is_empty();
    if subtags.next() != primary && !is_wildcard {
        return false;
    }
    // One letter starts an extension, which is not searched.
    wanted
        .filter(|subtag| *subtag != "*")
        .all(|wanted| subtags.find(|subtag| *subtag == wanted || subtag.len() == 1) == Some(wanted))
}

fn is_checked(node: Node<'_>) -> bool {
    let is_input = |node: Node<'_>, kind| node.tag() == "input" && node.lists("type", kind);
    if node.tag() == "option" {
        return is_selected(node);
    }
    if !node.has("checked") {
        return false;
    }
    // Of a group of radio buttons, the last that is checked stays so.
    let replaces_it = |other: Node<'_>| {
        other.index > node.index
            && node.value("name").is_some()
            && other.attr("name") == node.attr("name")
            && is_input(other, "radio")
            && other.form() == node.form()
    };
    is_input(node, "checkbox")
        || (is_input(node, "radio") && !node.dom().with_attribute("checked").any(replaces_it))
}

fn is_selected(option: Node<'_>) -> bool {
    let select = option.ancestors().find(|node| node.tag() == "select");
    let Some(select) = select.filter(|select| !select.has("multiple")) else {
        return option.has("selected");
    };
    let options = || select.descendants().filter(|node| node.tag() == "option");
    let last_selected = || options().rfind(|other| other.has("selected"));
    if option.has("selected") {
        return last_selected() == Some(option);
    }
    // A drop-down always shows one option, and a list box needn't.
    let rows = select.value("size").and_then(|size| size.parse().ok());
    rows.unwrap_or(1_usize) <= 1
        && options().find(|other| !is_disabled(*other)) == Some(option)
        && last_selected().is_none()
}

fn is_disabled(control: Node<'_>) -> bool {
    let is_disabled = |node: Node<'_>, tag| node.tag() == tag && node.has("disabled");
    let is_in_legend_of = |fieldset: Node<'_>| {
        let legend = fieldset.children().find(|child| child.tag() == "legend");
        legend.is_some_and(|legend| legend.contains(control))
    };
    let mut ancestors = control.ancestors();
    control.has("disabled")
        || match control.tag() {
            "optgroup" => false,
            "option" => ancestors.any(|node| is_disabled(node, "optgroup")),
            _ => ancestors.any(|node| is_disabled(node, "fieldset") && !is_in_legend_of(node)),
        }
}

impl ToCss for PseudoClass {
    /// The engine asks for this, but a selector is always shown as its author wrote it.
    fn to_css<W: fmt::Write>(&self, out: &mut W) -> fmt::Result {
        write!(out, ":{self:?}")
    }
}

impl NonTSPseudoClass for PseudoClass {
    fn is_active_or_hover(&self) -> bool {
        false
    }

    fn is_user_action_state(&self) -> bool {
        false
    }
}
