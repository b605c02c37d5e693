//! Judgement about pages: price and stock, cart and checkout, walls, and what words are about.

pub(crate) mod dates;
pub(crate) mod page;
pub(crate) mod refresh;
pub(crate) mod route;
pub(crate) mod tax;
pub(crate) mod template;
pub(crate) mod wall;
pub(crate) mod words;
