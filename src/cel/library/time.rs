//! Functions of timestamps and durations.

use chrono::{DateTime, Datelike, FixedOffset, NaiveDateTime, TimeDelta, Timelike};

use super::answer::Answer;
use crate::cel::meter::Meter;
use crate::cel::stop::Stop;
use crate::cel::value::{Outcome, Value};
use crate::go::SECOND;

pub(super) fn call<'a>(name: &str, arguments: &[Value<'a>], _: &Meter) -> Answer<'a> {
    let number = match arguments {
        [Value::Duration(nanos)] => match name {
            "getHours" => Some(nanos / (3600 * SECOND)),
            "getMinutes" => Some(nanos / (60 * SECOND)),
            "getSeconds" => Some(nanos / SECOND),
            "getMilliseconds" => Some(nanos / 1_000_000),
            _ => None,
        },
        [Value::Timestamp(time)] => part(name, time.naive_utc()),
        [Value::Timestamp(time), Value::Str(zone)] => {
            part(name, local(time, zone).ok_or(Stop::error("a time zone does not exist"))?)
        }
        _ => None,
    };
    Ok(number.map(Value::Int))
}

fn part(name: &str, time: NaiveDateTime) -> Option<i64> {
    Some(i64::from(match name {
        "getFullYear" => return Some(time.year().into()),
        "getMonth" => time.month0(),
        "getDayOfYear" => time.ordinal0(),
        "getDayOfMonth" => time.day0(),
        "getDate" => time.day(),
        "getDayOfWeek" => time.weekday().num_days_from_sunday(),
        "getHours" => time.hour(),
        "getMinutes" => time.minute(),
        "getSeconds" => time.second(),
        "getMilliseconds" => time.nanosecond() / 1_000_000,
        _ => return None,
    }))
}

/// The time on the clocks of a zone, which is an IANA name or an offset such as `-08:00`.
fn local(time: &DateTime<FixedOffset>, zone: &str) -> Option<NaiveDateTime> {
    let Some((hours, minutes)) = zone.split_once(':') else {
        let zone = if matches!(zone, "" | "Local") { "UTC" } else { zone };
        let east = crate::go::zone::offset_at(zone, time.timestamp())?;
        return time.naive_utc().checked_add_signed(TimeDelta::seconds(east.into()));
    };
    let (hours, minutes) = (i64::from(hours.parse::<i32>().ok()?), i64::from(minutes.parse::<i32>().ok()?));
    let east = hours * 60 + if zone.starts_with('-') { -minutes } else { minutes };
    time.naive_utc().checked_add_signed(TimeDelta::minutes(east))
}

/// The time so many nanoseconds later, which must lie in the years 1 to 9999.
pub(super) fn shifted<'a>(time: &DateTime<FixedOffset>, nanos: i64) -> Outcome<'a> {
    let later = time.checked_add_signed(TimeDelta::nanoseconds(nanos));
    later.filter(|time| (1..=9999).contains(&time.naive_utc().year())).map(Value::Timestamp).ok_or(Stop::OVERFLOW)
}
