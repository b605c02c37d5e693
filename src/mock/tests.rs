//! The mock against recordings of the sample shop.
