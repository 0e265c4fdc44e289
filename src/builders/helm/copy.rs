//! The copy of a chart that helm is given.

use std::collections::BTreeSet;

use super::chart::{Chart, File};
use super::context::Context;
use super::program::Job;
use super::rules::{CHART_FAULT, NOT_RENDERED};
use super::schema;
use super::target::deny_unserved_apis;
use crate::builders::build::Remark;
use crate::finding::Finding;

/// Adds the chart's files to the job, each made fit for a render without network or cluster.
pub(super) fn copy_chart(
    chart: &Chart,
    folder: &str,
    served: &BTreeSet<String>,
    cx: &Context,
    job: &mut Job,
    remarks: &mut Vec<Remark>,
) {
    for (path, file) in &chart.files {
        let bytes = match path.as_str() {
            schema::FILE_NAME if cx.release.skip_schema => None,
            schema::FILE_NAME => offline_schema(file, cx, remarks),
            _ if path.starts_with("templates/") => Some(deny_unserved_apis(&file.bytes, served)),
            _ => Some(file.bytes.clone()),
        };
        job.files.extend(bytes.map(|bytes| (format!("{folder}{path}"), bytes)));
    }
    for (number, subchart) in chart.subcharts.iter().enumerate() {
        copy_chart(subchart, &format!("{folder}charts/{number}/"), served, cx, job, remarks);
    }
}

fn offline_schema(file: &File, cx: &Context, remarks: &mut Vec<Remark>) -> Option<Vec<u8>> {
    let offline = schema::offline(&file.bytes).inspect_err(|error| {
        let (message, place) =
            (format!("a chart's schema is no JSON: {error}"), cx.place_in(Some(file), error.line(), 0));
        remarks.push(cx.remark(&CHART_FAULT, message, "correct it", place));
    });
    let offline = offline.ok()?;
    if let Some(reference) = offline.dropped.filter(|_| file.origin.is_some()) {
        let line = String::from_utf8_lossy(&file.bytes).lines().position(|line| line.contains(&reference)).unwrap_or(0);
        let message = "a chart's schema refers to another file, so values are not checked against all of it";
        let finding = Finding::whole(&NOT_RENDERED, message, "copy that schema into `$defs`");
        remarks.extend(cx.place_in(Some(file), line + 1, 0).map(|place| Remark::new(finding, place)));
    }
    offline.text
}
