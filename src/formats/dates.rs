//! Dates as feeds and markup spell them.

use jiff::Timestamp;
use jiff::civil::{Date, DateTime, Time};
use jiff::tz::{Offset, TimeZone};

/// An instant from a feed or markup. With no zone it is UTC, and with no time it is at `default_time`.
/// `None` also for a date such as 01/02/2026, which could be read two ways.
pub(crate) fn instant(text: &str, default_time: Time) -> Option<Timestamp> {
    let text = text.trim();
    if let Ok(instant) = text.parse::<Timestamp>() {
        return Some(instant);
    }
    if let Ok(zoned) = jiff::fmt::rfc2822::parse(text) {
        return Some(zoned.timestamp());
    }
    let civil = match text.parse::<DateTime>() {
        Ok(civil) if text.contains(':') => civil,
        Ok(civil) => civil.date().to_datetime(default_time),
        Err(_) => match text.rsplit_once(' ').and_then(|(day, time)| {
            Some((
                day,
                time.parse::<Time>().ok().filter(|_| time.contains(':'))?,
            ))
        }) {
            Some((day, time)) => spelled_date(day)?.to_datetime(time),
            None => spelled_date(text)?.to_datetime(default_time),
        },
    };
    TimeZone::fixed(Offset::UTC).to_timestamp(civil).ok()
}

fn spelled_date(text: &str) -> Option<Date> {
    let formats = [
        "%Y/%m/%d",
        "%Y.%m.%d",
        "%d.%m.%Y",
        "%d/%m/%Y",
        "%m/%d/%Y",
        "%d-%m-%Y",
        "%m-%d-%Y",
        "%d %B %Y",
        "%d %b %Y",
        "%d-%b-%Y",
        "%B %d, %Y",
        "%b %d, %Y",
    ];
    let mut readings = formats
        .iter()
        .filter_map(|format| Date::strptime(format, text).ok())
        .filter(|date| date.year() >= 1900);
    let first = readings.next()?;
    readings.all(|other| other == first).then_some(first)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn instants_need_no_seconds_and_are_never_guessed() {
        let read = |text| instant(text, Time::MIN).map(|instant| instant.to_string());
        assert_eq!(
            read("2026-12-20T01:00+0100").as_deref(),
            Some("2026-12-20T00:00:00Z")
        );
        for text in [
            "2026-12-20",
            "2026-12-20 00:00",
            "20.12.2026",
            "12/20/2026",
            "20 Dec 2026",
            "2026/12/20 00:00",
        ] {
            assert_eq!(
                read(text).as_deref(),
                Some("2026-12-20T00:00:00Z"),
                "{text}"
            );
        }
        assert_eq!(read("01/02/2026"), None);
    }
}
