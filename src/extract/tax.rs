//! Telling a price with its tax from another price.

use rust_decimal::Decimal;

/// No country's tax on goods is higher, in percent.
const HIGHEST_RATE: i64 = 28;

/// Whether the higher of two amounts could be the lower one with tax.
pub(crate) fn could_part(a: Decimal, b: Decimal) -> bool {
    let (net, gross) = (a.min(b), a.max(b));
    let most = net.checked_mul(Decimal::new(100 + HIGHEST_RATE, 2));
    net < gross && most.is_some_and(|most| gross <= most)
}
