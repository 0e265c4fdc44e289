//! Durations, days and times.

use chrono::{DateTime, FixedOffset, NaiveDate};

use super::text::split_digits;

pub(crate) const SECOND: i64 = 1_000_000_000;

/// A duration such as `1h30m` or `-1.5s`, in nanoseconds.
pub(crate) fn duration(text: &str) -> Option<i64> {
    let mut rest = text.strip_prefix(['+', '-']).unwrap_or(text);
    if rest == "0" {
        return Some(0);
    }
    let mut total = None;
    while !rest.is_empty() {
        let (whole, after) = split_digits(rest);
        let (fraction, after) = after.strip_prefix('.').map_or(("", after), split_digits);
        let unit;
        (unit, rest) = after.split_at(after.find(|c: char| c == '.' || c.is_ascii_digit()).unwrap_or(after.len()));
        let unit = i128::from(match unit {
            _ if whole.is_empty() && fraction.is_empty() => return None,
            "ns" => 1,
            "us" | "µs" | "μs" => 1000,
            "ms" => 1_000_000,
            "s" => SECOND,
            "m" => 60 * SECOND,
            "h" => 3600 * SECOND,
            _ => return None,
        });
        let number =
            |digits: &str| if digits.is_empty() { Some(0) } else { digits.parse::<u64>().ok().map(i128::from) };
        let fraction = &fraction[..fraction.len().min(18)];
        let part = number(whole)? * unit + number(fraction)? * unit / 10i128.pow(fraction.len() as u32);
        total = Some(part.checked_add(total.unwrap_or(0))?);
    }
    i64::try_from(if text.starts_with('-') { -total? } else { total? }).ok()
}

fn fixed_digits(text: &str, count: usize) -> Option<u32> {
    (text.len() == count && split_digits(text).1.is_empty()).then(|| text.parse().ok())?
}

/// A day such as `2024-02-29`.
pub(crate) fn date(text: &str) -> Option<NaiveDate> {
    let (year, rest) = text.split_once('-')?;
    let (month, day) = rest.split_once('-')?;
    NaiveDate::from_ymd_opt(fixed_digits(year, 4)? as i32, fixed_digits(month, 2)?, fixed_digits(day, 2)?)
}

/// An RFC 3339 time. Go wants `T` and `Z` in upper case and no leap second, and lets a one-digit hour pass.
pub(crate) fn timestamp(text: &str) -> Option<DateTime<FixedOffset>> {
    let (day, rest) = text.split_once('T')?;
    let (hour, rest) = rest.split_once(':')?;
    let (minute, rest) = rest.split_once(':')?;
    let (second, rest) = split_digits(rest);
    let (fraction, zone) = rest.strip_prefix(['.', ',']).map_or(("0", rest), split_digits);
    let nanos = format!("{:0<9}", fraction.get(..fraction.len().clamp(1, 9))?).parse().ok()?;
    let hour = fixed_digits(hour, 2).or(fixed_digits(hour, 1))?;
    let time = date(day)?.and_hms_nano_opt(hour, fixed_digits(minute, 2)?, fixed_digits(second, 2)?, nanos)?;
    let east = match zone.strip_prefix(['+', '-']) {
        None => (zone == "Z").then_some(0)?,
        Some(offset) => {
            let (hours, minutes) = offset.split_once(':')?;
            let minutes = fixed_digits(hours, 2)? * 60 + fixed_digits(minutes, 2).filter(|&minutes| minutes <= 60)?;
            minutes as i32 * if zone.starts_with('-') { -60 } else { 60 }
        }
    };
    time.and_local_timezone(FixedOffset::east_opt(east)?).single()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations() {
        for (text, seconds) in [("0", 0), ("1h30m", 5400), ("-1.5m", -90), (".5m1.s", 31), ("+2000ms", 2)] {
            assert_eq!(duration(text), Some(seconds * SECOND), "{text}");
        }
        for text in ["", "-", "600", "1d", "h", ".s", "1 s", "1s ", "2562048h", "99999999999999999999999s"] {
            assert_eq!(duration(text), None, "{text}");
        }
    }

    #[test]
    fn timestamps() {
        assert_eq!(timestamp("2024-01-01T02:00:00.5+02:00"), timestamp("2024-01-01T0:00:00,500Z"));
        assert_eq!(timestamp("1970-01-01T00:00:01Z").map(|time| time.timestamp()), Some(1));
        for text in ["2023-02-29T00:00:00Z", "2024-01-01t00:00:00z", "2024-01-01T00:00:60Z", "2024-01-01T00:00:00.Z"] {
            assert_eq!(timestamp(text), None, "{text}");
        }
    }
}
