//! HTML as the standard's tree, with the byte offsets of every node.

mod dom;
mod lexer;
mod name;
mod shortcut;
mod text;
mod tokens;
mod tree;

pub(crate) use dom::{Dom, Node};
