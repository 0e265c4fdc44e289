//! Schedules as version 3 of Go's robfig/cron reads them, for a CronJob and for Fission's TimeTrigger.

use std::ops::RangeInclusive;

use crate::document::quoted;

/// Whether a sixth field, for the second, may stand before the five usual ones.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Seconds {
    Refused,
    Optional,
}

/// What is wrong with a schedule, and what to write instead.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Fault {
    pub message: String,
    pub help: String,
}

struct Field {
    name: &'static str,
    values: RangeInclusive<u64>,
    /// The words for the values, from the least on.
    words: &'static [&'static str],
}

const DESCRIPTORS: [&str; 7] = ["@yearly", "@annually", "@monthly", "@weekly", "@daily", "@midnight", "@hourly"];
const MONTHS: &[&str] = &["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const WEEKDAYS: &[&str] = &["sun", "mon", "tue", "wed", "thu", "fri", "sat"];
const FIELDS: &[Field] = &[
    Field { name: "second", values: 0..=59, words: &[] },
    Field { name: "minute", values: 0..=59, words: &[] },
    Field { name: "hour", values: 0..=23, words: &[] },
    Field { name: "day of the month", values: 1..=31, words: &[] },
    Field { name: "month", values: 1..=12, words: MONTHS },
    Field { name: "day of the week", values: 0..=6, words: WEEKDAYS },
];

/// Checks an optional time zone, and then a descriptor such as `@daily`, or the fields.
pub(crate) fn check(schedule: &str, seconds: Seconds) -> Result<(), Fault> {
    let schedule = after_zone(schedule)?;
    if schedule.starts_with('@') { check_descriptor(schedule) } else { check_fields(schedule, seconds) }
}

fn after_zone(schedule: &str) -> Result<&str, Fault> {
    let Some(zoned) = schedule.strip_prefix("TZ=").or(schedule.strip_prefix("CRON_TZ=")) else { return Ok(schedule) };
    let message = match zoned.split_once(' ') {
        Some(("" | "Local", rest)) => return Ok(rest.trim()),
        Some((zone, rest)) if super::zone::exists(zone) => return Ok(rest.trim()),
        Some((zone, _)) => format!("the schedule's time zone {} does not exist", quoted(zone)),
        None => "the schedule has nothing after its time zone".into(),
    };
    Err(Fault { message, help: "write a zone and a schedule, as in `TZ=Europe/Oslo 30 2 * * 1`".into() })
}

fn check_descriptor(schedule: &str) -> Result<(), Fault> {
    if DESCRIPTORS.contains(&schedule) || schedule.strip_prefix("@every ").and_then(super::duration).is_some() {
        return Ok(());
    }
    let help = "write `@hourly`, `@daily`, `@weekly`, `@monthly`, `@yearly`, or an interval such as `@every 1h30m`";
    Err(Fault { message: format!("{} is not a schedule", quoted(schedule)), help: help.into() })
}

fn check_fields(schedule: &str, seconds: Seconds) -> Result<(), Fault> {
    let fields = match (schedule.split_whitespace().count(), seconds) {
        (5, _) => &FIELDS[1..],
        (6, Seconds::Optional) => FIELDS,
        (count, _) => {
            let or_six = if seconds == Seconds::Optional { ", or 6 with the second first" } else { "" };
            return Err(Fault {
                message: format!("a schedule has 5 fields{or_six}, and this one has {count}"),
                help: "write minute, hour, day of the month, month and day of the week, as in `30 2 * * 1`".into(),
            });
        }
    };
    fields.iter().zip(schedule.split_whitespace()).try_for_each(|(field, terms)| field.check(terms))
}

impl Field {
    fn check(&self, terms: &str) -> Result<(), Fault> {
        let Some(term) = terms.split(',').find(|term| !term.is_empty() && !self.accepts(term)) else { return Ok(()) };
        let (least, most) = (self.values.start(), self.values.end());
        Err(Fault {
            message: format!("the schedule's {} cannot be {}", self.name, quoted(term)),
            help: format!("write numbers from {least} to {most}, as in `*`, `2`, `1,3`, `1-5` or `*/2`"),
        })
    }

    /// Whether `term` is a value or a range, with an optional step.
    fn accepts(&self, term: &str) -> bool {
        let (range, step) = term.split_once('/').unwrap_or((term, "1"));
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        // Whatever follows `*-` is ignored.
        let is_any = matches!(first, "*" | "?");
        let is_in_order = self.value(first).zip(self.value(last)).is_some_and(|(first, last)| first <= last);
        (is_any || is_in_order) && step.parse::<i64>().is_ok_and(|step| step > 0)
    }

    fn value(&self, text: &str) -> Option<u64> {
        let named = self.words.iter().zip(self.values.clone()).find(|(word, _)| word.eq_ignore_ascii_case(text));
        named.map(|(_, value)| value).or_else(|| text.parse().ok().filter(|value| self.values.contains(value)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn valid_schedules() {
        let schedules = "*/5 * * * *|30 9 * * MON-fri|@daily|@every -1h|TZ=Europe/Oslo  @hourly |CRON_TZ= 0 0 * * *|\
                         , ? +1 jan,,02 *-x/9|0 0 31 2 *|5/999 * * * *";
        for schedule in schedules.split('|') {
            assert_eq!(check(schedule, Seconds::Refused), Ok(()), "{schedule}");
        }
    }

    #[test]
    fn invalid_schedules() {
        let schedules = "|* * * *|* * * * * * *|* * * * 7|60 * * * *|5-1 * * * *|*/0 * * * *|1/2/3 * * * *|1-2-3 * * * *|\
                         0 0 L * *|@reboot|@Daily|@daily |@every 1d|@every  1h|TZ=UTC|TZ=Mars/Base @daily|0--0 * * * *";
        for schedule in schedules.split('|') {
            assert!(check(schedule, Seconds::Optional).is_err(), "{schedule}");
        }
    }

    #[test]
    fn the_second_comes_first_where_it_is_allowed() {
        assert_eq!(check("59 30 9 * * 1", Seconds::Optional), Ok(()));
        assert!(check("59 30 9 * * 1", Seconds::Refused).is_err());
        assert!(check("30 9 * * 1 59", Seconds::Optional).is_err());
    }
}
