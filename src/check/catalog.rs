//! The list of all rules.

use std::sync::LazyLock;

use super::{built, exported, malformed, refs, secrets, suppress, unused, verdict};
use crate::config::{Config, ConfigError};
use crate::finding::Rule;
use crate::rules::common::decode::closest;

/// Every rule there is, sorted by id.
pub(crate) fn catalog() -> &'static [&'static Rule] {
    static CATALOG: LazyLock<Vec<&Rule>> = LazyLock::new(|| {
        let own = [
            built::RULES,
            exported::RULES,
            malformed::RULES,
            secrets::RULES,
            suppress::RULES,
            unused::RULES,
            verdict::RULES,
        ];
        let mut rules = [crate::rules::catalog(), crate::builders::catalog(), refs::catalog(), own.concat()].concat();
        rules.sort_unstable_by_key(|rule| rule.id);
        rules
    });
    &CATALOG
}

/// The rule called `id`, or else what to tell the user.
pub(crate) fn find_rule(id: &str) -> Result<&'static Rule, String> {
    let rules = catalog();
    if let Ok(index) = rules.binary_search_by_key(&id, |rule| rule.id) {
        return Ok(rules[index]);
    }
    Err(match closest(id, rules.iter().map(|rule| rule.id)) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => "`ksplint explain` lists the rules".into(),
    })
}

/// A misspelled id would leave its rule as it was, in silence.
pub(crate) fn check_rule_ids(config: &Config) -> Result<(), ConfigError> {
    let overridden = config.overrides.iter().flat_map(|entry| entry.rules.keys()).map(|id| ("overrides", id));
    config.rules.keys().map(|id| ("rules", id)).chain(overridden).try_for_each(|(key, id)| {
        let path = config.root.join(crate::config::FILE_NAME);
        find_rule(id)
            .map(drop)
            .map_err(|help| ConfigError { path, problem: format!("{key}: there is no rule `{id}`; {help}") })
    })
}
