//! CronJobs and their schedules.
//!
//! Follows `ValidateCronJobCreate` in `pkg/apis/batch/validation`.

use super::job;
use super::scaffolds::CRON_JOB;
use crate::document::Node;
use crate::finding::rules;
use crate::go::cron::{self, Seconds};
use crate::rules::common::metadata;
use crate::rules::kit::Context;
use crate::rules::kit::expect::{Expect, NOT_NEGATIVE};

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

/// A Job's name may have 63 characters, and a CronJob adds 11 to its own.
const LONGEST_NAME: usize = 52;
/// How many characters the server adds to a `generateName`.
const GENERATED_SUFFIX: usize = 5;

pub(super) fn check(cx: &mut Context, object: Node) {
    let spec = object.get("spec");
    name(cx, object.get("metadata"));
    schedule(cx, spec.get("schedule"));
    if let Some(zone) = spec.find("timeZone") {
        time_zone(cx, zone);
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

fn name(cx: &mut Context, metadata: Node) {
    let (name, prefix) = (metadata.get("name"), metadata.get("generateName"));
    let (name, suffix) = if name.str().is_empty() { (prefix, GENERATED_SUFFIX) } else { (name, 0) };
    if name.str().len() + suffix > LONGEST_NAME {
        let message = format!("a CronJob's name has at most {LONGEST_NAME} characters, since its Jobs add 11 to it");
        cx.report(&metadata::NAME, name, message).help("shorten the name");
    }
}

fn time_zone(cx: &mut Context, zone: Node) {
    if crate::go::zone::exists(zone.str()) {
        return;
    }
    let help = match crate::go::zone::spelling(zone.str()) {
        Some(meant) => format!("write `{meant}`"),
        None => "write a name such as `Europe/Oslo` or `Etc/UTC`".into(),
    };
    cx.report(&TIME_ZONE, zone, format!("{} is not a time zone", zone.shown())).help(help);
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
    } else if let Err(fault) = cron::check(schedule.str(), Seconds::Refused) {
        cx.report(&SCHEDULE, schedule, fault.message).help(fault.help);
    }
}
