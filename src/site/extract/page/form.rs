//! Forms, and what a browser without scripts would send for them.

use std::collections::HashMap;

use url::Url;

use super::Page;
use crate::formats::html::Node;
use crate::site::extract::words::Topic;

pub(crate) struct Form {
    node: usize,
    controls: Vec<usize>,
    pub action: Url,
    pub is_post: bool,
}

pub(super) fn read_all(page: &Page) -> Vec<Form> {
    let mut controls = HashMap::<usize, Vec<usize>>::new();
    for control in page.dom.all_of(&["input", "select", "textarea", "button"]) {
        if let Some(form) = control.form() {
            controls.entry(form.index).or_default().push(control.index);
        }
    }
    let read = |node: Node<'_>| {
        let action = node
            .value("action")
            .map_or_else(|| Some(page.url.clone()), |action| page.resolve(action))?;
        Some(Form {
            node: node.index,
            controls: controls.remove(&node.index).unwrap_or_default(),
            action,
            is_post: node.lists("method", "post"),
        })
    };
    page.dom.all("form").filter_map(read).collect()
}

impl Page {
    /// The first search form that works without scripts, and the name of its field.
    pub fn get_search_form(&self) -> Option<(&Form, &str)> {
        let mut forms = self
            .forms()
            .iter()
            .filter(|form| !form.is_post && form.action.scheme() != "javascript");
        forms.find_map(|form| Some((form, form.search_field(self)?.value("name")?)))
    }
}

impl Node<'_> {
    pub fn is_submit(self) -> bool {
        matches!(self.control_type().as_str(), "submit" | "image")
    }

    pub fn is_disabled(self) -> bool {
        self.has("disabled") || self.lists("aria-disabled", "true")
    }

    fn option_value(self) -> String {
        self.attr("value")
            .map_or_else(|| self.text(), str::to_owned)
    }
}

impl Form {
    pub fn node<'a>(&self, page: &'a Page) -> Node<'a> {
        page.dom.node(self.node)
    }

    /// Its controls, with those that join it from outside.
    pub fn controls<'a>(&'a self, page: &'a Page) -> impl Iterator<Item = Node<'a>> {
        self.controls.iter().map(|&index| page.dom.node(index))
    }

    /// Where it goes when `submitter` is pressed.
    pub fn target(&self, page: &Page, submitter: Option<Node<'_>>) -> Url {
        let own = submitter.and_then(|button| page.resolve(button.value("formaction")?));
        own.unwrap_or_else(|| self.action.clone())
    }

    pub fn has_password(&self, page: &Page) -> bool {
        self.controls(page)
            .any(|control| control.lists("type", "password"))
    }

    /// The field that takes the words, if this is a search form.
    pub fn search_field<'a>(&'a self, page: &'a Page) -> Option<Node<'a>> {
        let node = self.node(page);
        let is_search = node.lists("role", "search")
            || node.is_inside("search")
            || node.is_styled_as(&["search"])
            || Topic::Search.is_in(node.attr("action").unwrap_or_default());
        let mut fields = self
            .controls(page)
            .filter(|control| matches!(control.control_type().as_str(), "text" | "search"));
        fields.find(|field| {
            is_search
                || field.lists("type", "search")
                || matches!(
                    field.attr("name"),
                    Some("q" | "s" | "query" | "keyword" | "keywords")
                )
                || Topic::Search.is_in(&format!(
                    "{} {}",
                    field.attr("name").unwrap_or_default(),
                    field.name()
                ))
        })
    }

    /// The names and values sent when `submitter` is pressed. Where the form leaves a choice open,
    /// the first one that can be bought is taken.
    pub fn values(&self, page: &Page, submitter: Option<Node<'_>>) -> Vec<(String, String)> {
        let mut values: Vec<(String, String)> = Vec::new();
        for control in self.controls(page) {
            let Some(name) = control.value("name") else {
                continue;
            };
            let own = control.attr("value").unwrap_or_default().to_owned();
            let kind = control.control_type();
            let value = match (control.tag(), kind.as_str()) {
                _ if control.is_button() => (Some(control.index)
                    == submitter.map(|submitter| submitter.index))
                .then_some(own),
                // Themes ship the variant's id disabled, for a script to enable.
                (_, "hidden") => Some(own),
                _ if control.has("disabled") => None,
                ("select", _) => {
                    choose(control.find("option").collect(), "selected").map(Node::option_value)
                }
                (_, "radio") if values.iter().any(|(sent, _)| sent == name) => None,
                (_, "radio") => choose(
                    self.controls(page)
                        .filter(|radio| radio.attr("name") == Some(name))
                        .collect(),
                    "checked",
                )
                .map(Node::option_value),
                (_, "checkbox") => control
                    .has("checked")
                    .then(|| control.attr("value").unwrap_or("on").to_owned()),
                (_, "file") => None,
                ("textarea", _) => Some(control.raw_text().into_owned()),
                _ if own.is_empty() && (name.starts_with("qty") || name.contains("quantity")) => {
                    Some("1".to_owned())
                }
                _ => Some(own),
            };
            values.extend(value.map(|value| (name.to_owned(), value)));
        }
        values
    }
}

fn choose<'a>(choices: Vec<Node<'a>>, preset: &str) -> Option<Node<'a>> {
    let mut open = choices
        .into_iter()
        .filter(|choice| {
            !choice.has("disabled")
                && !choice.option_value().is_empty()
                && !Topic::OutOfStock.is_in(&choice.name())
        })
        .peekable();
    let first = open.peek().copied();
    open.find(|choice| choice.has(preset)).or(first)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_form_sends_what_a_browser_would() {
        let page = Page::of(
            "<table><form id=f method=POST><tr><td><input type=hidden name=t value=1><input name=quantity><input type=checkbox name=gift>
             <select name=size><option value=''>Pick<option value=s>S - sold out<option value=m>M</select><button name=other value=1>X</button></table>
             <button id=go form=f name=add value=7>Add</button>",
        );
        let sent: Vec<_> = page.forms()[0]
            .values(&page, page.dom.by_id("go"))
            .into_iter()
            .map(|(name, value)| format!("{name}={value}"))
            .collect();
        assert_eq!(sent, ["t=1", "quantity=1", "size=m", "add=7"]);
    }
}
