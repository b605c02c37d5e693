//! Accessible names, as far as markup without styles decides them.

use super::Node;
use crate::formats::{first_characters, squeeze};

const ENOUGH: usize = 300;

impl<'a> Node<'a> {
    /// The `type` of an input or a button, in lower case, with its default filled in.
    pub fn control_type(self) -> String {
        let default = match self.tag() {
            "button" => "submit",
            "input" => "text",
            _ => return String::new(),
        };
        self.value("type").unwrap_or(default).to_ascii_lowercase()
    }

    pub fn is_button(self) -> bool {
        self.tag() == "button"
            || self.lists("role", "button")
            || (self.tag() == "input"
                && matches!(
                    self.control_type().as_str(),
                    "submit" | "button" | "reset" | "image"
                ))
    }

    /// A control that takes a value from the user.
    pub fn is_field(self) -> bool {
        matches!(self.tag(), "select" | "textarea")
            || (self.tag() == "input" && !self.is_button() && self.control_type() != "hidden")
    }

    pub fn has_name(self) -> bool {
        !self.name().is_empty()
    }

    /// Empty when it has none.
    pub fn name(self) -> String {
        let by_reference = || match self.attr("aria-labelledby") {
            Some(ids) => {
                let labels = ids
                    .split_ascii_whitespace()
                    .take(16)
                    .filter_map(|id| self.dom().by_id(id));
                labels
                    .map(Self::text_as_label)
                    .collect::<Vec<_>>()
                    .join(" ")
            }
            None => String::new(),
        };
        let attribute = |name: &str| self.attr(name).unwrap_or_default().to_owned();
        let content = || {
            if self.is_field() || matches!(self.tag(), "iframe" | "svg") {
                String::new()
            } else {
                self.name_from_content()
            }
        };
        let placeholder = || {
            if self.tag() == "select" {
                String::new()
            } else {
                attribute("placeholder") + &attribute("aria-placeholder")
            }
        };
        let sources: [&dyn Fn() -> String; 6] = [
            &by_reference,
            &|| attribute("aria-label"),
            &|| self.native_name(),
            &content,
            &|| attribute("title"),
            &placeholder,
        ];
        let mut names = sources.iter().map(|source| squeeze(&source()));
        names.find(|name| !name.is_empty()).unwrap_or_default()
    }

    fn native_name(self) -> String {
        match (self.tag(), self.control_type().as_str()) {
            ("img" | "area", _) | ("input", "image") => {
                self.attr("alt").unwrap_or_default().to_owned()
            }
            ("input", kind @ ("submit" | "reset")) => self.attr("value").unwrap_or(kind).to_owned(),
            ("input", "button") => self.attr("value").unwrap_or_default().to_owned(),
            ("input" | "select" | "textarea" | "button", _) => self
                .labels()
                .map(Self::text_as_label)
                .collect::<Vec<_>>()
                .join(" "),
            ("svg", _) => self
                .children()
                .find(|child| child.tag() == "title")
                .map(Self::text)
                .unwrap_or_default(),
            _ => String::new(),
        }
    }

    fn labels(self) -> impl Iterator<Item = Node<'a>> {
        let wrapping = self
            .ancestors()
            .find(|ancestor| ancestor.tag() == "label" && ancestor.attr("for").is_none());
        self.dom()
            .labels_for(self.attr("id").unwrap_or(" "))
            .take(8)
            .chain(wrapping)
    }

    fn text_as_label(self) -> String {
        let known = &self.dom().label_texts;
        if let Some(text) = known.borrow().get(&self.index) {
            return text.clone();
        }
        let text = squeeze(&self.name_from_content());
        known.borrow_mut().insert(self.index, text.clone());
        text
    }

    fn name_from_content(self) -> String {
        let counts = |node: Self| {
            (self.is_hidden() || !node.is_hidden())
                && !node.lists("aria-hidden", "true")
                && !matches!(node.tag(), "script" | "style")
                && !node.is_field()
        };
        let stand_in = |node: Self| {
            node.value("aria-label").map(str::to_owned).or_else(|| {
                matches!(node.tag(), "img" | "svg").then(|| {
                    node.value("title")
                        .map_or_else(|| node.native_name(), str::to_owned)
                })
            })
        };
        let mut name = self
            .value("aria-label")
            .or(self.value("alt"))
            .unwrap_or_default()
            .to_owned();
        let nodes = self.walk(|node| node.is_element() && counts(node) && stand_in(node).is_none());
        for node in nodes.filter(|node| counts(*node)).take(2000) {
            match node.own_text() {
                Some(_) if node.trimmed_text().is_none() => name.push(' '),
                Some(text) => {
                    let text = text.trim_start_matches(['\n', '\r', '\t']);
                    name.push_str(first_characters(text, ENOUGH * 4));
                }
                None => match stand_in(node) {
                    Some(text) => name.extend([" ", &text, " "]),
                    None if node.is_inline() => {}
                    None => name.push(' '),
                },
            }
            if name.len() > ENOUGH && name.trim().len() > ENOUGH {
                break;
            }
        }
        name
    }
}

#[cfg(test)]
mod tests {
    use crate::site::extract::page::Page;

    #[test]
    fn names_follow_the_order_of_the_standard() {
        let cases = [
            (
                "<button id=x><svg aria-hidden=true><title>Icon</title></svg><span class=sr-only>Add</span></button>",
                "Add",
            ),
            (
                "<p id=a hidden>One</p><p id=b>Two</p><input id=x aria-labelledby='a gone b' aria-label=No>",
                "One Two",
            ),
            (
                "<label>Size <select id=x><option>Small</select></label>",
                "Size",
            ),
            (
                "<label for=x>Mail</label><input id=x placeholder=No>",
                "Mail",
            ),
            ("<input id=x type=submit>", "submit"),
            ("<a id=x href=/><img alt=Home></a>", "Home"),
            ("<a id=x href=/><img alt=''></a>", ""),
            ("<input id=x name=q>", ""),
        ];
        for (source, name) in cases {
            assert_eq!(
                Page::of(source).dom.by_id("x").unwrap().name(),
                name,
                "{source}"
            );
        }
    }
}
