//! Telling a price with its tax from another price.

use rust_decimal::Decimal;

/// No country's tax on goods is higher, in percent.
const HIGHEST_RATE: i64 = 28;

/// Whether the higher of two amounts could be the lower one with tax.
pub(crate) fn could_part(a: Decimal, b: Decimal) -> bool {
    let net = a.min(b);
    let gross = a.max(b);
    let most = net.checked_mul(Decimal::new(100 + HIGHEST_RATE, 2));
    net < gross && most.is_some_and(|most| gross <= most)
}

/// Whether two pairs of a net and a gross price have one rate of tax, as far as amounts that are rounded to this many
/// digits can tell.
pub(crate) fn is_same_rate(
    known: (Decimal, Decimal),
    other: (Decimal, Decimal),
    digits: u32,
) -> bool {
    let ((known_net, known_gross), (net, gross)) = (known, other);
    let is_within_rounding = || {
        if net == known_net {
            return Some(gross.round_dp(digits) == known_gross.round_dp(digits));
        }
        let scale = net.checked_div(known_net)?;
        // The known pair's error grows with the price.
        let margin = Decimal::new(1, digits).checked_mul(scale.checked_add(Decimal::ONE)?)?;
        Some(known_gross.checked_mul(scale)?.checked_sub(gross)?.abs() <= margin)
    };
    known_net < known_gross
        && could_part(known_net, known_gross)
        && is_within_rounding() == Some(true)
}
