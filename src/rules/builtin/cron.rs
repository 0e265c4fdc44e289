//! CronJobs and their schedules.

use super::expect::{Expect, NOT_NEGATIVE};
use super::job;
use super::scaffolds::CRON_JOB;
use crate::document::{Node, quoted};
use crate::finding::rules;
use crate::rules::{Context, metadata};
use crate::schema::go;

rules! {
    /// A schedule has five fields: minute, hour, day of the month, month and day of the week. It can also be a word
    /// such as `@daily`, or `@every 90m`. Sunday is 0, and there is no `L`, `W` or `#`.
    SCHEDULE = Error "cronjob/schedule" in CRON_JOB,
    bad: "schedule: \"0 3 * * 7\"",
    good: "schedule: \"0 3 * * 0\"";

    /// A time zone is a name of the IANA database, and stands in `timeZone`, not in the schedule.
    TIME_ZONE = Error "cronjob/time-zone" in CRON_JOB,
    bad: "schedule: TZ=Europe/Oslo 0 3 * * *",
    good: "schedule: 0 3 * * *\ntimeZone: Europe/Oslo";

    /// A CronJob's `concurrencyPolicy` is `Allow`, `Forbid` or `Replace`, and its limits are not negative.
    SETTING = Error "cronjob/setting" in CRON_JOB,
    bad: "schedule: \"@daily\"\nconcurrencyPolicy: Skip",
    good: "schedule: \"@daily\"\nconcurrencyPolicy: Forbid";
}

struct Field {
    name: &'static str,
    least: u64,
    most: u64,
    /// The words for the values, from the least on.
    words: &'static [&'static str],
}

const MONTHS: &[&str] = &["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const FIELDS: [Field; 5] = [
    Field { name: "minute", least: 0, most: 59, words: &[] },
    Field { name: "hour", least: 0, most: 23, words: &[] },
    Field { name: "day of the month", least: 1, most: 31, words: &[] },
    Field { name: "month", least: 1, most: 12, words: MONTHS },
    Field { name: "day of the week", least: 0, most: 6, words: &["sun", "mon", "tue", "wed", "thu", "fri", "sat"] },
];

pub(super) fn check(cx: &mut Context, object: Node) {
    let (name, spec) = (object.get("metadata").get("name"), object.get("spec"));
    let prefix = object.get("metadata").get("generateName");
    let (name, length) =
        if name.str().is_empty() { (prefix, prefix.str().len() + 5) } else { (name, name.str().len()) };
    if length > 52 {
        cx.report(&metadata::NAME, name, "a CronJob's name has at most 52 characters, since its Jobs add 11 to it")
            .help("shorten the name");
    }
    schedule(cx, spec.get("schedule"));
    if let Some(zone) = spec.find("timeZone").filter(|zone| zone.str().parse::<chrono_tz::Tz>().is_err()) {
        let near = chrono_tz::TZ_VARIANTS.iter().find(|known| known.name().eq_ignore_ascii_case(zone.str()));
        let help =
            near.map_or("write a name such as `Europe/Oslo` or `Etc/UTC`".into(), |near| format!("write `{near}`"));
        cx.report(&TIME_ZONE, zone, format!("{} is not a time zone", zone.shown())).help(help);
    }
    cx.choice(&SETTING, spec.get("concurrencyPolicy"), &["Allow", "Forbid", "Replace"]);
    for key in ["startingDeadlineSeconds", "successfulJobsHistoryLimit", "failedJobsHistoryLimit"] {
        cx.number(&SETTING, spec.get(key), NOT_NEGATIVE);
    }
    let job = spec.get("jobTemplate").get("spec");
    job::check_spec(cx, job);
    for field in job.find("selector").into_iter().chain(job.find("manualSelector").filter(|manual| manual.bool())) {
        cx.forbid(&job::SELECTOR, field, "in a CronJob, whose Jobs each get a selector of their own");
    }
}

fn schedule(cx: &mut Context, schedule: Node) {
    if !cx.required(&SCHEDULE, schedule) {
        return;
    }
    let has_zone = |schedule: Node| schedule.str().contains("TZ");
    if has_zone(schedule) {
        let old_schedule = cx.request.old_object.map(|old| old.root().dig("spec.schedule"));
        let finding =
            cx.report(&TIME_ZONE, schedule, "a schedule cannot name a time zone").help("move it to `timeZone`");
        // A CronJob that has one from an earlier release may keep it.
        if old_schedule.is_some_and(has_zone) {
            finding.warning();
        }
    } else if let Err((message, help)) = parse(schedule.str()) {
        cx.report(&SCHEDULE, schedule, message).help(help);
    }
}

/// Fails with a message and its help.
fn parse(schedule: &str) -> Result<(), (String, String)> {
    if let Some(word) = schedule.strip_prefix('@') {
        let is_word = matches!(word, "yearly" | "annually" | "monthly" | "weekly" | "daily" | "midnight" | "hourly");
        if is_word || word.strip_prefix("every ").and_then(go::duration).is_some() {
            return Ok(());
        }
        let help = "write `@hourly`, `@daily`, `@weekly`, `@monthly`, `@yearly`, or an interval such as `@every 1h30m`";
        return Err((format!("{} is not a schedule", quoted(schedule)), help.into()));
    }
    let count = schedule.split_whitespace().count();
    if count != FIELDS.len() {
        let help = "write minute, hour, day of the month, month and day of the week, as in `30 2 * * 1`";
        return Err((format!("a schedule has 5 fields, and this one has {count}"), help.into()));
    }
    for (field, list) in FIELDS.iter().zip(schedule.split_whitespace()) {
        if let Some(part) = list.split(',').find(|part| !part.is_empty() && field.read(part).is_none()) {
            let Field { name, least, most, .. } = field;
            let help = format!("write numbers from {least} to {most}, as in `*`, `2`, `1,3`, `1-5` or `*/2`");
            return Err((format!("the schedule's {name} cannot be {}", quoted(part)), help));
        }
    }
    Ok(())
}

impl Field {
    /// Reads a value or a range, with an optional step.
    fn read(&self, part: &str) -> Option<()> {
        let (range, step) = part.split_once('/').unwrap_or((part, "1"));
        step.parse::<i64>().ok().filter(|step| *step > 0)?;
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        if matches!(first, "*" | "?") {
            return Some(());
        }
        let value = |text: &str| {
            let by_word = self.words.iter().zip(self.least..).find(|(word, _)| word.eq_ignore_ascii_case(text));
            by_word.map(|(_, value)| value).or_else(|| text.parse().ok())
        };
        let (first, last) = (value(first)?, value(last)?);
        (self.least <= first && first <= last && last <= self.most).then_some(())
    }
}
