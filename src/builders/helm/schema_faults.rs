//! Findings on values that a chart's schema refuses.

use std::sync::LazyLock;

use regex::Regex;

use super::chart::Chart;
use super::context::{Context, pattern};
use super::gaps::GIVE_VALUES;
use super::release::Purpose;
use super::rules::{CHART_FAULT, NOT_RENDERED, VALUES};
use super::schema;
use crate::builders::build::Remark;
use crate::document::{Node, quoted};

impl Context<'_> {
    /// helm lists the faults under the name of each chart, as `- at '/a/b': why`, or before 3.18 as `- a.b: why`.
    pub fn of_schema(&self, complaint: &str) -> Vec<Remark> {
        static FAULT: LazyLock<Regex> = LazyLock::new(|| pattern(r"^( *)- (?:at '(.*?)'|(\S+)): (.*)"));
        let (mut remarks, mut values, mut choice_at) = (Vec::new(), self.values, None);
        for line in complaint.lines().skip(1) {
            let Some(found) = FAULT.captures(line) else {
                values = line
                    .strip_suffix(':')
                    .map_or(values, |name| member_values(self.chart, name, self.values).unwrap_or(self.values));
                continue;
            };
            // What each alternative has against a value is no fault by itself.
            let (depth, why) = (found[1].len(), &found[4]);
            choice_at = choice_at.filter(|above| depth > *above);
            if choice_at.is_some() || why == "validation failed" || why.starts_with("'allOf'") {
                continue;
            }
            choice_at = (why.starts_with("'anyOf'") || why.starts_with("'oneOf'")).then_some(depth);
            let keys: Vec<String> = match (found.get(2), found.get(3)) {
                (Some(pointer), _) => {
                    pointer.as_str().split('/').skip(1).map(|it| it.replace("~1", "/").replace("~0", "~")).collect()
                }
                (_, path) => path
                    .iter()
                    .flat_map(|it| it.as_str().split('.'))
                    .filter(|it| *it != "(root)")
                    .map(Into::into)
                    .collect(),
            };
            remarks.push(self.of_value(values, &keys, why));
        }
        if remarks.is_empty() {
            let reason = self.safe(&complaint.lines().skip(2).collect::<Vec<_>>().join(" "));
            let place = self.place_in(self.chart.files.get(schema::FILE_NAME), 1, 0);
            remarks.push(self.remark(
                &CHART_FAULT,
                format!("helm cannot use this schema: {reason}"),
                "correct it",
                place,
            ));
        }
        remarks
    }

    fn of_value(&self, values: Node, keys: &[String], why: &str) -> Remark {
        static EXTRA: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)^additional propert(?:y|ies) '?([^' ]+)"));
        let step = |node, key: &str| Node::find(node, key).or_else(|| Node::item(node, key.parse().ok()?));
        let value = keys.iter().try_fold(values, |node, key| step(node, key));
        let extra = EXTRA.captures(why).and_then(|found| value?.find(&found[1]));
        let place =
            extra.or(value).filter(|node| node.parent().is_some()).and_then(|node| node.stretch(extra.is_some()));
        let place = place.and_then(|(file, span)| self.files.place(file, span));
        let why = match value.map(Node::str).filter(|text| !text.is_empty()) {
            _ if why.starts_with("'anyOf'") || why.starts_with("'oneOf'") => "it fits none of the forms, or several",
            // A fault of a pattern or a format starts with the value.
            Some(_) if why.starts_with('\'') => {
                why.rsplit_once("' does not").map_or("it has not the right format", |_| "it does not match the pattern")
            }
            _ => why,
        };
        let name = if keys.is_empty() { "the values".into() } else { quoted(&keys.join(".")) };
        let message = format!("the chart's schema refuses {name}: {why}");
        let is_blank = value.is_some_and(|it| !it.is_set() || it.as_str() == Some(""));
        let is_lacking = why.starts_with("missing propert") || why.ends_with("is required") || is_blank;
        match self.release.purpose {
            Purpose::Defaults if is_lacking => self.remark(&NOT_RENDERED, message, GIVE_VALUES, place),
            _ => self.remark(&VALUES, message, "see values.schema.json in the chart", place),
        }
    }
}

/// The values of the subchart that is called `name`.
fn member_values<'a>(chart: &Chart, name: &str, values: Node<'a>) -> Option<Node<'a>> {
    chart.members().into_iter().find_map(|(own_name, member)| {
        let own = values.find(own_name)?;
        if own_name == name { Some(own) } else { member_values(member, name, own) }
    })
}
