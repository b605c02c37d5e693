//! Trust and authority: whether an agent can tell who speaks, and rely on the connection.

pub(crate) mod authority;
pub(crate) mod connection;

#[cfg(test)]
pub(crate) mod cases;
