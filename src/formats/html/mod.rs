//! HTML as the standard's tree, with the byte offsets of every node.

mod dom;
mod effort;
mod name;
#[cfg(test)]
pub(crate) mod oracle;
mod parse;
mod sink;
mod sniff;
mod tag;
mod text;
mod tree;

pub(crate) use dom::{Dom, Node};
pub(crate) use sniff::is_html;
