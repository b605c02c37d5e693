//! No part of the product: sample recordings, the tests on public data, and the harness for `fuzz/`.

#[cfg(test)]
mod corpus;
#[cfg(test)]
pub(crate) mod fixture;
pub mod fuzzing;
