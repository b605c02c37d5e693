//! Structured data on the subject page: the first product page that is in stock, or else home.

pub(crate) mod page;
pub(crate) mod product;

#[cfg(test)]
pub(crate) mod cases;
