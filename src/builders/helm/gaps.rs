//! Telling whether a chart's defaults are all that it is installed with.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::chart::{Chart, DEFAULTS};
use super::context::pattern;
use super::release::{Purpose, Release};
use super::schema;
use crate::builders::build::Alone;
use crate::document::Node;

pub(crate) const GIVE_VALUES: &str = "give the values in a file `ci/NAME-values.yaml` of the chart";

/// Nothing for a release that the repository deploys.
pub(super) fn of(release: &Release, chart: &Chart, values: Node) -> Option<Alone> {
    let is_other_values = |path: &String| path.starts_with("values") && path != DEFAULTS && path != schema::FILE_NAME;
    let has_no_defaults = !chart.files.contains_key(DEFAULTS);
    (release.purpose != Purpose::Deployment).then(|| Alone {
        needs_values: release.purpose == Purpose::Defaults
            && (has_no_defaults || release.is_named_elsewhere || chart.files.keys().any(is_other_values)),
        prints_blanks: chart.templates().any(|text| prints_blanks(text, values)),
    })
}

/// Whether a template prints a value that is blank or not there.
pub(super) fn prints_blanks(template: &str, values: Node) -> bool {
    printed_values(template).any(|path| value_at(path, values).is_none_or(is_blank))
}

/// The printed values that are left to whoever installs the chart. One that is not there at all is as likely
/// misspelled, unless the chart plainly needs more values.
pub(super) fn left_blank(chart: &Chart, values: Node, alone: Alone) -> BTreeSet<String> {
    let is_left = |path: &&str| value_at(path, values).map_or(alone.needs_values, is_blank);
    chart.templates().flat_map(printed_values).filter(is_left).map(str::to_owned).collect()
}

/// The path of each value that a template prints as it is.
pub(crate) fn printed_values(template: &str) -> impl Iterator<Item = &str> {
    static PRINTED: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"\{\{-? *\$?\.Values\.([A-Za-z0-9_.]+) *(?:\| *quote *)?-?\}\}"));
    PRINTED.captures_iter(template).map(|found| found.extract::<1>().1[0])
}

fn value_at<'a>(path: &str, values: Node<'a>) -> Option<Node<'a>> {
    path.split('.').try_fold(values, Node::find)
}

/// Whether a value is null, an empty string, list or map, or a blank to fill in such as `<your host>`.
pub(crate) fn is_blank(node: Node) -> bool {
    let is_to_fill_in = node.str().starts_with('<') && node.str().ends_with('>') && !node.str().contains("</");
    is_to_fill_in || !node.is_set() || node.as_str() == Some("") || node.is_empty() && (node.is_map() || node.is_list())
}
