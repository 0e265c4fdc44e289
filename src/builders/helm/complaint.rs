//! Turning helm's complaint into findings.

use std::sync::LazyLock;

use regex::Regex;

use super::context::{Context, pattern};
use super::gaps::{GIVE_VALUES, prints_blanks};
use super::release::Purpose;
use super::rules::{CHART_FAULT, NOT_RENDERED, TEMPLATE, VALUES};
use crate::builders::build::Remark;
use crate::files::CHART;
use crate::finding::Finding;

impl Context<'_> {
    pub fn remarks(&self, complaint: &str) -> Vec<Remark> {
        if complaint.starts_with("values don't meet the specifications") {
            return self.of_schema(complaint);
        }
        Vec::from([self
            .of_output(complaint)
            .or_else(|| self.of_template(complaint))
            .unwrap_or_else(|| self.of_chart(complaint))])
    }

    fn of_chart(&self, complaint: &str) -> Remark {
        let metadata = self.chart.metadata.root();
        let field = metadata.entries().find(|(key, _)| complaint.contains(&format!("metadata.{key}")));
        let field =
            field.map(|(_, node)| node).or(metadata.find("kubeVersion").filter(|_| complaint.contains("kubeVersion")));
        let place = field.and_then(|node| node.stretch(false)).and_then(|(file, span)| self.files.place(file, span));
        let top = || self.place_in(self.chart.files.get(CHART).filter(|_| !complaint.contains("release name")), 1, 0);
        let message = format!("helm refuses this chart: {}", self.safe(complaint));
        if complaint.starts_with("chart requires kubeVersion") && !self.is_version_chosen {
            return self.remark(&NOT_RENDERED, message, "name your cluster's with `--kubernetes-version`", place);
        }
        // A pipeline may write the version when it packages the chart.
        if complaint.ends_with("metadata.version is required") && self.release.purpose != Purpose::Deployment {
            return self.remark(&NOT_RENDERED, "a chart has no version".into(), "give it one in Chart.yaml", top());
        }
        let rule = if complaint.contains("--set") { &VALUES } else { &CHART_FAULT };
        self.remark(rule, message, "run `helm template` on it for more", place.or_else(top))
    }

    /// A template has rendered, and has given no YAML.
    fn of_output(&self, complaint: &str) -> Option<Remark> {
        static LINE: LazyLock<Regex> = LazyLock::new(|| pattern(r"yaml: line (\d+): ([a-zA-Z ',:<>\]}-]+)"));
        let (name, reason) = complaint.strip_prefix("YAML parse error on ")?.split_once(": ")?;
        let (file, found) = (self.chart.file_called(name), LINE.captures(reason));
        let message = match &found {
            Some(found) => format!("{name} gives broken YAML, in line {} of its output: {}", &found[1], &found[2]),
            None if reason.contains("annotations") => format!("{name} gives an annotation that is no string"),
            None => format!("{name} gives something that is no Kubernetes object"),
        };
        let text = file.and_then(|file| str::from_utf8(&file.bytes).ok()).unwrap_or_default();
        let line = found.and_then(|found| found[1].parse().ok()).map_or(1, |line| template_line(text, line));
        if self.alone.is_some_and(|it| it.needs_values) && prints_blanks(text, self.values) {
            return Some(self.remark(&NOT_RENDERED, message, GIVE_VALUES, self.place_in(file, line, 0)));
        }
        let help = "look at its indentation and quotes; `helm template --debug` shows the output";
        Some(self.remark(&TEMPLATE, message, help, self.place_in(file, line, 0)))
    }

    fn of_template(&self, complaint: &str) -> Option<Remark> {
        static POSITION: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"([^\s(]+/templates/[^\s:]+):(\d+)(?::(\d+))?\)?:?"));
        static CALL: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?s)^executing "[^"]*" at <(.*?)>:\s+"#));
        let positions: Vec<_> = POSITION.captures_iter(complaint).collect();
        let is_own = |found: &&regex::Captures| self.chart.file_called(&found[1]).is_some_and(|it| it.origin.is_some());
        let (last, shown) = (positions.last()?, positions.iter().rfind(is_own).or(positions.last())?);
        let number = |index| shown.get(index).and_then(|it| it.as_str().parse().ok()).unwrap_or(0);
        let file = self.chart.file_called(&shown[1]);
        let place = self.place_in(file, number(2), number(3));
        let reason = complaint[last.get(0)?.end()..].trim();
        let reason = self.safe(&CALL.replace(reason, "`$1`: "));
        let within = if place.is_none() { format!(" at {}:{}", &last[1], &last[2]) } else { String::new() };

        let is_demand = complaint.starts_with("execution error at");
        let involved = positions.iter().filter_map(|it| str::from_utf8(&self.chart.file_called(&it[1])?.bytes).ok());
        let words: String = reason.chars().take_while(|c| c.is_alphabetic() || *c == ' ').take(24).collect();
        let demanding = self.chart.templates().filter(|text| is_demand && text.contains(&words));
        let mut involved = involved.chain(demanding);
        let asks_cluster = !complaint.starts_with("parse error")
            && involved.any(|text| text.contains("lookup ") || is_demand && text.contains("APIVersions"));
        // Globals come from a parent chart, or from whatever installs it.
        let lacks_value = self.alone.is_some_and(|it| it.needs_values || reason.contains(".Values.global."))
            && ["nil", "interface {}", "invalid value", "zero Value"].iter().any(|it| complaint.contains(it));
        let (rule, message, help) = match self.release.purpose {
            Purpose::Defaults | Purpose::Test if is_demand || lacks_value => {
                (&NOT_RENDERED, "a chart needs other values", GIVE_VALUES)
            }
            _ if asks_cluster => (
                &NOT_RENDERED,
                "a chart that asks the cluster fails without it",
                "check the output of `helm template --dry-run=server`",
            ),
            _ if is_demand => (&TEMPLATE, "the chart refuses these values", "set what it asks for"),
            _ => (&TEMPLATE, "a template does not render", "correct the template, or give it the value that it reads"),
        };
        let mut remark = self.remark(rule, format!("{message}{within}: {reason}"), help, place);
        // A mistake in a template's syntax is one with any values.
        if complaint.starts_with("parse error") {
            remark.finding =
                Finding::whole(&TEMPLATE, format!("a template cannot be read{within}: {reason}"), "correct it");
        }
        Some(remark)
    }
}

/// The line of a template that gives `output_line`, if each of its lines gave one and those with only control gave none.
fn template_line(template: &str, output_line: usize) -> usize {
    let is_silent = |line: &str| line.trim_start().starts_with("{{-") && !line.contains("indent");
    let lines = template.lines().zip(1..).filter(|(line, _)| !is_silent(line));
    let lines = lines.skip_while(|(line, _)| line.trim().is_empty() || line.starts_with("{{") || *line == "---");
    lines.take(output_line).last().map_or(1, |(_, number)| number)
}
