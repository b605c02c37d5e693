//! HTML as the standard's tree, with the byte offsets of every node.

mod category;
mod dom;
pub(crate) mod fast_path;
mod interner;
mod name;
#[cfg(test)]
pub(crate) mod oracle;
mod parse;
mod pending;
mod reader;
mod sink;
mod sniff;
mod strings;
mod text;
mod tokens;
mod tree;

pub(crate) use dom::{Dom, Node};
pub(crate) use sniff::is_html;
