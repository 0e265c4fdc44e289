//! The schedules of a TimeTrigger: version 3 of Go's robfig/cron, with an optional field for seconds.

use crate::document::quoted;
use crate::schema::go;

const DESCRIPTORS: [&str; 7] = ["@yearly", "@annually", "@monthly", "@weekly", "@daily", "@midnight", "@hourly"];

struct Field {
    name: &'static str,
    first: i64,
    last: i64,
    /// Names for the numbers from `first` on.
    names: &'static str,
}

const FIELDS: [Field; 6] = [
    Field { name: "second", first: 0, last: 59, names: "" },
    Field { name: "minute", first: 0, last: 59, names: "" },
    Field { name: "hour", first: 0, last: 23, names: "" },
    Field { name: "day", first: 1, last: 31, names: "" },
    Field { name: "month", first: 1, last: 12, names: "jan feb mar apr may jun jul aug sep oct nov dec" },
    Field { name: "weekday", first: 0, last: 6, names: "sun mon tue wed thu fri sat" },
];

/// What is wrong with a schedule, to follow it in a sentence.
pub(crate) fn fault(mut schedule: &str) -> Option<String> {
    if let Some(rest) = schedule.strip_prefix("TZ=").or(schedule.strip_prefix("CRON_TZ=")) {
        let Some((zone, rest)) = rest.split_once(' ') else { return Some("has nothing after its time zone".into()) };
        if !matches!(zone, "" | "Local") && zone.parse::<chrono_tz::Tz>().is_err() {
            return Some(format!("names the unknown time zone {}", quoted(zone)));
        }
        schedule = rest.trim();
    }
    if let Some(interval) = schedule.strip_prefix("@every ") {
        return go::duration(interval)
            .is_none()
            .then(|| "needs a duration such as `90s` or `24h` after `@every`".into());
    }
    if schedule.starts_with('@') {
        return (!DESCRIPTORS.contains(&schedule))
            .then(|| format!("is not `@every` or one of `{}`", DESCRIPTORS.join("`, `")));
    }
    let words: Vec<&str> = schedule.split_whitespace().collect();
    if !matches!(words.len(), 5 | 6) {
        return Some(format!("has {} fields, not five, or six with the second first", words.len()));
    }
    FIELDS[FIELDS.len() - words.len()..].iter().zip(words).find_map(|(field, word)| {
        let term = word.split(',').find(|term| !term.is_empty() && field.term(term).is_none())?;
        Some(format!("has {} for the {}, which goes from {} to {}", quoted(term), field.name, field.first, field.last))
    })
}

impl Field {
    fn term(&self, term: &str) -> Option<()> {
        let (range, step) = term.split_once('/').unwrap_or((term, "1"));
        let (from, to) = range.split_once('-').unwrap_or((range, range));
        // Whatever follows `*-` is ignored.
        let is_in_order = from == "*" || from == "?" || self.number(from)? <= self.number(to)?;
        (is_in_order && step.parse::<i64>().ok()? > 0).then_some(())
    }

    fn number(&self, text: &str) -> Option<i64> {
        let named = self.names.split_whitespace().zip(self.first..).find(|(name, _)| name.eq_ignore_ascii_case(text));
        let number = named.map(|(_, number)| number).or(text.parse().ok().filter(|_| !text.contains('-')))?;
        (self.first..=self.last).contains(&number).then_some(number)
    }
}

#[cfg(test)]
mod tests {
    use super::fault;

    #[test]
    fn what_fission_schedules() {
        let schedules = "*/5 * * * *|0 30 9 * * MON-fri|@daily|@every -1h|TZ=Europe/Oslo  @hourly |CRON_TZ= 0 0 * * *|\
                         , ? +1 jan,,02 *-x/9|0 0 31 2 *|5/999 * * * *";
        for schedule in schedules.split('|') {
            assert_eq!(fault(schedule), None, "{schedule}");
        }
    }

    #[test]
    fn what_it_does_not() {
        let schedules = "|* * * *|* * * * * * *|* * * * 7|60 * * * *|5-1 * * * *|*/0 * * * *|1/2/3 * * * *|1-2-3 * * * *|\
                         0 0 L * *|@reboot|@Daily|@daily |@every 1d|@every  1h|TZ=UTC|TZ=Mars/Base @daily|0--0 * * * *";
        for schedule in schedules.split('|') {
            assert!(fault(schedule).is_some(), "{schedule}");
        }
    }
}
