//! Runs every rule's examples through a whole check.

use std::collections::BTreeMap;
use std::path::PathBuf;

use rayon::prelude::*;

use super::{Options, Selection, Shard, Workspace, catalog};
use crate::config::{Config, Setting};
use crate::finding::{Level, Rule, Severity};
use crate::report::{Format, Report};

fn in_scaffold(rule: &Rule, snippet: &str) -> String {
    let (before, after) = rule.scaffold.template.split_once("$\n").unwrap();
    let (head, margin) = before.split_at(before.trim_end_matches(' ').len());
    format!("{head}{}{after}", snippet.lines().map(|line| format!("{margin}{line}\n")).collect::<String>())
}

/// The example's files. Either the scaffold names the files, or each manifest among them goes into the scaffold.
fn files(rule: &Rule, example: &str) -> BTreeMap<String, String> {
    let names_files = rule.scaffold.template.contains("# file: ");
    let whole = if names_files { in_scaffold(rule, example) } else { example.to_owned() };
    let (mut files, mut name) = (BTreeMap::<String, String>::new(), "example.yaml");
    for line in whole.lines() {
        match line.strip_prefix("# file: ") {
            Some(next) => name = next,
            None => files.entry(name.into()).or_default().extend([line, "\n"]),
        }
    }
    for (name, text) in files.iter_mut().filter(|_| !names_files) {
        if name.ends_with(".yaml") && name != ".ksp.yaml" && !text.starts_with("apiVersion:") {
            *text = in_scaffold(rule, text);
        }
    }
    files
}

/// The workspace of an example, for as long as the folder is kept.
pub(crate) fn open(rule: &Rule, example: &str) -> (Workspace, Selection, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().canonicalize().unwrap();
    let mut paths: Vec<PathBuf> = Vec::new();
    for (name, text) in files(rule, example) {
        std::fs::create_dir_all(root.join(&name).parent().unwrap()).unwrap();
        std::fs::write(root.join(&name), text).unwrap();
        paths.extend((!name.starts_with("state/") && !name.starts_with(".git/")).then(|| root.join(name)));
    }
    std::fs::create_dir_all(root.join(".git")).unwrap();
    let mut config = Config::find(&root).unwrap();
    if rule.level == Level::Off {
        config.rules.insert(rule.id.into(), Setting::Warning);
    }
    let state = Vec::from_iter(Some(root.join("state")).filter(|state| state.exists()));
    let (version, namespace) = (config.kubernetes_version.unwrap_or_default(), config.namespace.clone());
    let options = Options {
        paths,
        state,
        version,
        namespace,
        allow_placeholders: config.allow_placeholders,
        config,
        ..Options::default()
    };
    let (workspace, selection) = Workspace::open(options, Default::default()).unwrap();
    (workspace, selection, folder)
}

fn check(rule: &Rule, example: &str) -> Report {
    let (workspace, selection, _folder) = open(rule, example);
    workspace.check(&selection, Shard::WHOLE)
}

fn fault(rule: &Rule) -> Option<String> {
    let (bad, good) = (check(rule, rule.bad), check(rule, rule.good));
    let fires = |report: &Report| {
        report.diagnostics.iter().chain(report.notices.firsts()).any(|each| each.finding.rule() == rule.id)
    };
    let report = if !fires(&bad) {
        bad
    } else if fires(&good) || good.count(Severity::Error) > 0 || good.objects == 0 {
        good
    } else {
        return None;
    };
    let mut text = Vec::new();
    report.write(Format::Short, false, &mut text).unwrap();
    Some(format!("{}:\n{}", rule.id, String::from_utf8_lossy(&text)))
}

#[test]
fn each_bad_example_breaks_its_rule_and_each_good_one_passes() {
    // No short text can show these. The integration tests make files for them.
    let rules = catalog().iter().copied().filter(|rule| !rule.bad.is_empty());
    let rules: Vec<&Rule> = rules.collect();
    let faults: Vec<String> = rules.par_iter().filter_map(|rule| fault(rule)).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn ids_are_unique_and_well_formed() {
    let rules = catalog();
    assert_eq!(rules.windows(2).find(|pair| pair[0].id == pair[1].id).map(|pair| pair[0].id), None);
    for rule in rules {
        let is_word = |word: &str| crate::go::names::Format::Label.accepts(word);
        assert!(rule.id.split_once('/').is_some_and(|(family, name)| is_word(family) && is_word(name)), "{}", rule.id);
    }
}
