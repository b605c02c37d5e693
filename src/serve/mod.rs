//! What listens for clients: the mock of a recorded site, and the engine over HTTP and MCP.

#[cfg(feature = "server")]
pub(crate) mod api;
#[cfg(feature = "mock")]
pub(crate) mod mock;
