//! Operability and commerce: whether an agent can search, choose and buy.

pub(crate) mod buying;
pub(crate) mod protocols;

#[cfg(test)]
pub(crate) mod cases;
