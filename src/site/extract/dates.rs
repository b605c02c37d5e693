//! Dates in running text, in any locale's spelling.

use super::words::{Topic, Topics};

/// The first full date (day, month and year) in running text.
pub(crate) fn find_full_date(text: &str) -> Option<&str> {
    let tokens = tokens(text);
    let number = |token: &str| token.parse::<u32>().ok();
    let is_year = |token: &str| {
        token.len() == 4 && number(token).is_some_and(|year| (1900..2200).contains(&year))
    };
    let within = |token: &str, most: u32| {
        token.len() <= 2 && number(token).is_some_and(|value| (1..=most).contains(&value))
    };
    let is_month_name = |token: &str| Topics::of_whole(token).has(Topic::Month);
    tokens.windows(3).find_map(|window| {
        let [(start, a), (middle, b), (last, c)] = *window else {
            return None;
        };
        if !is_year(a) && !is_year(c) {
            return None;
        }
        let gaps = [
            text[start + a.len()..middle].trim(),
            text[middle + b.len()..last].trim(),
        ];
        let is_numeric = (gaps[0] == gaps[1] && matches!(gaps[0], "-" | "/" | "."))
            || matches!(gaps, ["年", "月"] | ["년", "월"]);
        let is_date = if is_year(a) {
            is_numeric && within(b, 12) && within(c, 31)
        } else {
            (is_numeric && within(a, 31) && within(b, 31) && (within(a, 12) || within(b, 12)))
                || (within(a, 31) && is_month_name(b))
                || (within(b, 31) && is_month_name(a))
        };
        is_date.then(|| &text[start..last + c.len()])
    })
}

/// Runs of digits and runs of letters, without the fillers of "1st of May" and "1 de mayo".
fn tokens(text: &str) -> Vec<(usize, &str)> {
    let class = |c: char| {
        if c.is_ascii_digit() {
            1
        } else {
            2 * u8::from(c.is_alphabetic() && c < '\u{2e80}')
        }
    };
    let mut tokens = Vec::new();
    let mut start = 0;
    let mut current = 0;
    for (at, next) in text
        .char_indices()
        .map(|(at, c)| (at, class(c)))
        .chain([(text.len(), 0)])
    {
        if next != current {
            if current != 0
                && !matches!(
                    &text[start..at],
                    "st" | "nd" | "rd" | "th" | "er" | "de" | "del" | "of" | "º"
                )
            {
                tokens.push((start, &text[start..at]));
            }
            (start, current) = (at, next);
        }
    }
    tokens
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn full_dates_are_found_in_any_locale() {
        for date in [
            "2026-12-01",
            "1.12.2026",
            "12/31/2026",
            "1st of December 2026",
            "Dec. 1, 2026",
            "1. März 2026",
            "1er décembre 2026",
            "1 de mayo de 2026",
            "2026年12月1",
        ] {
            assert_eq!(find_full_date(&format!("Updated {date}.")), Some(date));
        }
        for text in [
            "© 2026",
            "December 2026",
            "version 1.2.3",
            "call 12 34 2026",
            "2026-13-40",
        ] {
            assert_eq!(find_full_date(text), None, "{text}");
        }
    }
}
