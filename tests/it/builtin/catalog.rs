//! The catalog is a list kept by hand, so a file's rules could be left out of it.

use std::collections::BTreeSet;

use regex::Regex;
use walkdir::WalkDir;

use crate::support::{Folder, project};

#[test]
fn every_declared_rule_is_in_the_catalog() {
    let declaration = Regex::new(r#"(?m)^ +[A-Z_0-9]+ = (?:Error|Warning|Unchecked|Off) "([^"]+)""#).unwrap();
    let mut declared = BTreeSet::new();
    for entry in WalkDir::new(project("src")).into_iter().map(Result::unwrap) {
        if entry.path().extension().is_some_and(|extension| extension == "rs") {
            let text = std::fs::read_to_string(entry.path()).unwrap();
            declared.extend(declaration.captures_iter(&text).map(|found| found[1].to_owned()));
        }
    }
    let listing = Folder::with(&[]).run("ksplint explain").success().stdout;
    let listed: BTreeSet<String> = listing.lines().filter_map(|line| line.split(' ').next()).map(Into::into).collect();
    assert_eq!(Vec::from_iter(declared.symmetric_difference(&listed)), [""; 0]);
}
