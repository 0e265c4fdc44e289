//! Times as Go reads them: RFC 3339, and also a one-digit hour, a decimal comma, and a zone of up to 24:60.

use std::ops::RangeInclusive;

use crate::rules::kit::syntax::is_digits;

pub(super) fn is_valid(text: &str) -> bool {
    decimals(text).is_some()
}

/// Whether this is a time with exactly six decimals.
pub(super) fn has_microseconds(text: &str) -> bool {
    decimals(text) == Some(6)
}

/// How many decimals the seconds have, if `text` is a time.
fn decimals(text: &str) -> Option<usize> {
    let (day, rest) = text.split_once('T')?;
    let (clock, offset) = rest.split_at(rest.find(['Z', '+', '-'])?);
    date(day)?;
    zone(offset)?;
    match clock.split_once(['.', ',']) {
        Some((whole, fraction)) => time_of_day(whole).filter(|()| is_digits(fraction)).map(|()| fraction.len()),
        None => time_of_day(clock).map(|()| 0),
    }
}

fn date(text: &str) -> Option<()> {
    let (year, month, day) = three_parts(text, '-')?;
    let year = number(year, 4..=4, 9999)?.try_into().ok()?;
    chrono::NaiveDate::from_ymd_opt(year, number(month, 2..=2, 12)?, number(day, 2..=2, 31)?).map(drop)
}

fn time_of_day(text: &str) -> Option<()> {
    let (hour, minute, second) = three_parts(text, ':')?;
    number(hour, 1..=2, 23)?;
    number(minute, 2..=2, 59)?;
    number(second, 2..=2, 59).map(drop)
}

fn zone(text: &str) -> Option<()> {
    if text == "Z" {
        return Some(());
    }
    let (hours, minutes) = text.strip_prefix(['+', '-'])?.split_once(':')?;
    number(hours, 2..=2, 24)?;
    number(minutes, 2..=2, 60).map(drop)
}

fn three_parts(text: &str, separator: char) -> Option<(&str, &str, &str)> {
    let (first, rest) = text.split_once(separator)?;
    let (second, third) = rest.split_once(separator)?;
    Some((first, second, third))
}

fn number(digits: &str, width: RangeInclusive<usize>, largest: u32) -> Option<u32> {
    digits.parse().ok().filter(|&number| width.contains(&digits.len()) && is_digits(digits) && number <= largest)
}
