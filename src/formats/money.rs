//! Amounts of money in any locale's spelling, as exact decimals.

use rust_decimal::Decimal;

use super::{Span, currency, digits};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Money {
    pub amount: Decimal,
    /// The sign or code as written.
    pub sign: Option<String>,
    /// The number and its sign.
    pub span: Span,
}

/// What a `Decimal` always has room for.
const MAX_DIGITS: usize = 28;
const SPACES: [char; 4] = [' ', '\u{a0}', '\u{202f}', '\u{2009}'];

/// Every number in the text, with the currency sign that stands beside it. Percentages are left out.
pub(crate) fn numbers(text: &str) -> Vec<Money> {
    if text.chars().all(|c| digits::to_ascii(c) == c) {
        return ascii_numbers(text);
    }
    let ascii: String = text.chars().map(digits::to_ascii).collect();
    // For each byte of `ascii`, where its character starts in `text`.
    let sources: Vec<usize> = text
        .char_indices()
        .flat_map(|(at, c)| std::iter::repeat_n(at, digits::to_ascii(c).len_utf8()))
        .chain([text.len()])
        .collect();
    let mut found = ascii_numbers(&ascii);
    for money in &mut found {
        money.span = sources[money.span.start]..sources[money.span.end];
    }
    found
}

fn ascii_numbers(text: &str) -> Vec<Money> {
    let mut found: Vec<Money> = Vec::new();
    let mut from = 0;
    while let Some(start) = text[from..]
        .find(|c: char| c.is_ascii_digit())
        .map(|at| from + at)
    {
        if let Some(money) = in_myriads(text, start) {
            from = money.span.end;
            found.push(money);
            continue;
        }
        let end = start + number_len(&text[start..]);
        from = end;
        let is_fraction = text[..start]
            .strip_suffix('.')
            .is_some_and(|before| before.is_empty() || before.ends_with(['$', '£', '€']));
        let (start, digits) = if is_fraction {
            (start - 1, format!("0.{}", &text[start..end]))
        } else {
            (start, text[start..end].to_owned())
        };
        let before = text[..start].trim_end();
        // "12,-" has a dash for its cents.
        let after = [",-", ".-", ",–"]
            .iter()
            .find_map(|dash| text[end..].strip_prefix(dash))
            .unwrap_or(&text[end..])
            .trim_start();
        let Some(mut amount) = spelled_amount(&digits).filter(|_| !after.starts_with('%')) else {
            continue;
        };
        let mut span = start..end;
        // In "5 € 6 €" the first sign is taken already.
        let leading = currency::trailing_sign(before).filter(|sign| {
            found
                .last()
                .is_none_or(|last| last.span.end <= before.len() - sign.len())
        });
        // In "2 $5" the sign belongs to the number that it touches.
        let touches_next = |sign: &&str| {
            after[sign.len()..].starts_with(|c: char| c.is_ascii_digit())
                && text[end..].starts_with(SPACES)
        };
        let trailing = currency::leading_sign(after).filter(|sign| !touches_next(sign));
        let sign = leading.or(trailing);
        if let Some(sign) = leading {
            span.start = before.len() - sign.len();
        } else if let Some(sign) = trailing {
            span.end = text.len() - after.len() + sign.len();
            // French shops write 12€99.
            let rest = &text[span.end..];
            let rest = rest
                .strip_prefix(SPACES)
                .filter(|last| last.len() == 2)
                .unwrap_or(rest);
            let cents = rest
                .split(|c: char| !c.is_ascii_digit() && c != ',' && c != '.')
                .next()
                .filter(|cents| sign == "€" && cents.len() == 2 && amount.scale() == 0);
            if let Some(whole) =
                cents.and_then(|cents| Decimal::from_str_exact(&format!("{amount}.{cents}")).ok())
            {
                (amount, span.end) = (whole, text.len() - rest.len() + 2);
                from = span.end;
            }
        }
        // "$5 CAD" says which dollar.
        let code = trailing.filter(|code| {
            currency::is_iso_code(code) && sign.and_then(currency::code_of).is_none()
        });
        let code = code.or_else(|| code_before(&text[..span.start], leading?));
        let in_thousandths = code.or(sign).and_then(|sign| thousandths(&digits, sign));
        let money = Money {
            amount: in_thousandths.unwrap_or(amount),
            sign: code.or(sign).map(str::to_owned),
            span,
        };
        if let Some(low) = found
            .last_mut()
            .filter(|low| opens_range(text, low, &money))
        {
            low.sign.clone_from(&money.sign);
        }
        found.push(money);
    }
    found
}

/// Chinese, Japanese and Korean count in ten thousands: `3.5万元`, `3만 9,000원`. Without a sign it is a mere count.
fn in_myriads(text: &str, start: usize) -> Option<Money> {
    let (myriads, rest) = text[start..].split_at(number_len(&text[start..]));
    let rest = rest
        .trim_start()
        .strip_prefix(['万', '萬', '만'])?
        .trim_start();
    let has_units = rest.starts_with(|c: char| c.is_ascii_digit());
    let (units, rest) = rest.split_at(if has_units { number_len(rest) } else { 0 });
    let amount = spelled_amount(myriads)?
        .checked_mul(Decimal::from(10_000))?
        .checked_add(spelled_amount(units).unwrap_or_default())?;
    let before = text[..start].trim_end();
    let rest = rest.trim_start();
    let end = text.len() - rest.len();
    // In "2万 ¥99" the sign belongs to the number that it touches.
    let trailing = currency::leading_sign(rest)
        .filter(|sign| !rest[sign.len()..].starts_with(|c: char| c.is_ascii_digit()));
    let (sign, span) = match trailing {
        Some(sign) => (sign, start..end + sign.len()),
        None => {
            currency::trailing_sign(before).map(|sign| (sign, before.len() - sign.len()..end))?
        }
    };
    Some(Money {
        amount: amount.normalize(),
        sign: Some(sign.to_owned()),
        span,
    })
}

/// In `KWD 24.500` the three digits are fils, and not a group.
fn thousandths(number: &str, sign: &str) -> Option<Decimal> {
    let code = currency::code_of(sign).filter(|code| currency::minor_digits(Some(code)) == 3)?;
    let points: &[char] = match code {
        // Iraq's fils is out of use, and its prices run to thousands.
        "IQD" => &[],
        "TND" | "LYD" => &['.', ','],
        _ => &['.'],
    };
    let (whole, fraction) = number.split_once(points)?;
    Decimal::from_str_exact(&format!("{}.{fraction}", whole.replace(SPACES, ""))).ok()
}

/// An amount written so that `read` gives it back. Exactly three decimals could read as a group of thousands.
pub(crate) fn unambiguous(amount: Decimal) -> String {
    format!("{amount}{}", if amount.scale() == 3 { "0" } else { "" })
}

/// "NZD $5" and "AU $5" say which dollar too.
fn code_before(before: &str, sign: &str) -> Option<&'static str> {
    let word = before
        .trim_end()
        .rsplit(|c: char| !c.is_ascii_alphabetic())
        .next()
        .filter(|word| word.len() > 1)?;
    let is_code = currency::is_iso_code(word) && !currency::is_also_a_word(word);
    currency::code_of(&if is_code {
        word.to_owned()
    } else {
        format!("{word}{sign}")
    })
    .filter(|_| currency::code_of(sign).is_none())
}

/// In "10,00 – 12,00 €" the sign is for both. In "Size 10 - 12 €" it is not.
fn opens_range(text: &str, low: &Money, high: &Money) -> bool {
    low.sign.is_none()
        && low.amount < high.amount
        && low.amount.scale() == high.amount.scale()
        && (low.amount.scale() > 0 || low.span.start == 0)
        && text
            .get(low.span.end..high.span.start)
            .is_some_and(|between| matches!(between.trim(), "-" | "–" | "~"))
        && text[high.span.clone()].starts_with(|c: char| c.is_ascii_digit())
}

/// The amounts that have a currency sign.
pub(crate) fn prices(text: &str) -> Vec<Money> {
    numbers(text)
        .into_iter()
        .filter(|money| money.sign.is_some())
        .collect()
}

/// Reads a text that is known to state a price: the first amount with a sign, else the first number.
pub(crate) fn read(text: &str) -> Option<Money> {
    let mut numbers = numbers(text);
    let signed = numbers
        .iter()
        .position(|money| money.sign.is_some())
        .unwrap_or(0);
    if numbers.is_empty() {
        return super::has_word(text, &["free", "gratis", "kostenlos", "gratuit"]).then_some(
            Money {
                amount: Decimal::ZERO,
                sign: None,
                span: 0..text.len(),
            },
        );
    }
    Some(numbers.swap_remove(signed))
}

/// Reads a field that should be a plain decimal, and in which `1.299` therefore has decimals.
pub(crate) fn read_field(text: &str) -> Option<Decimal> {
    Decimal::from_str_exact(text.trim())
        .ok()
        .or_else(|| Some(read(text)?.amount))
}

/// An amount as reports give it: with both places of its cents, if it has any.
pub(crate) fn display(mut amount: Decimal) -> String {
    if amount.scale() > 0 {
        amount = amount.normalize();
        amount.rescale(amount.scale().max(2));
    }
    amount.to_string()
}

/// With its currency, if that is known.
pub(crate) fn spell(amount: Decimal, code: Option<&str>) -> String {
    code.map_or_else(
        || display(amount),
        |code| format!("{} {code}", display(amount)),
    )
}

/// Digits, and the separators inside a number. A space or an apostrophe only parts groups of three.
fn number_len(text: &str) -> usize {
    let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    let mut len = digits(text);
    let mut may_group = len <= 3;
    while let Some(separator) = text[len..].chars().next() {
        let group = digits(&text[len + separator.len_utf8()..]);
        let is_point = matches!(separator, '.' | ',');
        if is_point && let Some(cents) = loose_cents_len(&text[len + 1..]) {
            return len + 1 + cents;
        }
        if !((is_point && group > 0)
            || (may_group
                && group == 3
                && (SPACES.contains(&separator) || matches!(separator, '\'' | '’'))))
        {
            break;
        }
        may_group &= !is_point;
        len += separator.len_utf8() + group;
    }
    len
}

/// "$8. 94" is a price whose cents had an element of their own. "$8. 94 were sold" is two sentences.
fn loose_cents_len(after_point: &str) -> Option<usize> {
    let cents = after_point.strip_prefix(' ')?;
    let rest = cents.trim_start_matches(|c: char| c.is_ascii_digit());
    let ends = rest.trim().is_empty() || currency::leading_sign(rest.trim()) == Some(rest.trim());
    (cents.len() - rest.len() == 2 && ends).then_some(3)
}

/// The last point or comma is decimal unless exactly three digits follow it.
fn spelled_amount(number: &str) -> Option<Decimal> {
    let (whole, fraction) = match number.rfind(['.', ',']).map(|at| {
        (
            &number[..at],
            &number[at..=at],
            number[at + 1..].trim_start(),
        )
    }) {
        // 15.08.2017 is a date.
        Some((whole, point, fraction))
            if whole.contains(point)
                && fraction.len() != 3
                && whole
                    .rsplit(point)
                    .next()
                    .is_some_and(|group| group.len() != 3) =>
        {
            return None;
        }
        Some((whole, point, fraction))
            if fraction.len() != 3
                || whole == "0"
                || whole.contains(if point == "." { ',' } else { '.' }) =>
        {
            (whole, fraction)
        }
        _ => (number, ""),
    };
    let mut plain = String::with_capacity(number.len() + 1);
    plain.extend(whole.chars().filter(char::is_ascii_digit));
    let room = MAX_DIGITS.saturating_sub(plain.len());
    plain.extend([".", &fraction[..fraction.len().min(room)]]);
    Decimal::from_str_exact(plain.trim_end_matches('.')).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prices_are_read_in_any_locale() {
        let cases = [
            ("£1,249.00", "1249.00 £"),
            ("1.299,00 €", "1299.00 €"),
            ("1 299,5 zł", "1299.50 zł"),
            ("CHF 1'299.–", "1299 CHF"),
            ("$24.990", "24990 $"),
            ("¥1,200", "1200 ¥"),
            ("1,200円(税込)", "1200 円"),
            ("12€99", "12.99 €"),
            ("3.5万元起", "35000 元"),
            ("3만 9,000원부터", "39000 원"),
            ("已售2万 ¥12.98万起", "129800 ¥"),
            ("KWD 24.500", "24.50 KWD"),
            ("1,024.125 BHD", "1024.125 BHD"),
            ("OMR 1,250", "1250 OMR"),
            ("24,500 DT", "24.50 DT"),
            ("25.000 IQD", "25000 IQD"),
            ("499,- Kč", "499 Kč"),
            ("₹1,23,456", "123456 ₹"),
            ("2 for $.99", "0.99 $"),
            ("20% off: $5 CAD", "5 CAD"),
            ("Rs. 450", "450 Rs."),
            ("1.837, 32 €", "1837.32 €"),
            ("$8. 94 were sold", "8 $"),
            ("35€ 99", "35.99 €"),
            ("AU $59.95", "59.95 AUD"),
            ("SGD$4.90", "4.90 SGD"),
            ("10,00 – 12,00 €", "10.00 €"),
            ("Size 10 - 12 €", "12 €"),
            ("۱۲۰,۰۰۰ تومان", "120000 تومان"),
            ("۱٬۲۵۰٬۰۰۰ ریال", "1250000 ریال"),
            ("\u{200f}٢٤٫٥٠\u{a0}ر.س.\u{200f}", "24.50 ر.س"),
            ("٢٤٫٥٠٠ د.ك", "24.50 د.ك"),
            ("৳১,২৫০", "1250 ৳"),
            ("１,２００円", "1200 円"),
        ];
        for (text, expected) in cases {
            let money = read(text).unwrap();
            assert_eq!(
                format!("{} {}", display(money.amount), money.sign.unwrap()),
                expected
            );
        }
    }

    #[test]
    fn an_amount_in_other_digits_keeps_its_place_in_the_text() {
        let text = "۲ عدد: ۱۲۰٬۰۰۰ تومان یا $۳";
        let quoted: Vec<&str> = prices(text)
            .into_iter()
            .map(|money| &text[money.span])
            .collect();
        assert_eq!(quoted, ["۱۲۰٬۰۰۰ تومان", "$۳"]);
    }

    #[test]
    fn each_sign_belongs_to_one_amount() {
        assert_eq!(
            prices("5 € 6 items, 7 €")
                .iter()
                .map(|money| money.amount.to_string())
                .collect::<Vec<_>>(),
            ["5", "7"]
        );
        assert_eq!(read("15.08.2017"), None);
        assert_eq!(read_field("1.299").unwrap().to_string(), "1.299");
    }
}
