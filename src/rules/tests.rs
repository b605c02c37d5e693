//! Rules on recordings of the sample shop.
