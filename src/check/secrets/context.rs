//! What the checks of one run look up: policies, the recipients' keys, and what git had before.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};

use super::committed::Committed;
use super::policy::{Policies, Policy, read_team};
use super::rules::{FIX_THE_CONFIG, Fault};
use super::values::Value;
use crate::report::count;
use crate::sealed::team::Team;
use crate::sealed::{Reader, recipients};
use crate::sync::lock;

/// The team of each list of recipients, or why it cannot be read.
type Teams = HashMap<Vec<recipients::Source>, Arc<Result<Team, String>>>;

#[derive(Default)]
pub(super) struct Context {
    pub policies: Policies,
    teams: Mutex<Teams>,
    /// In the pre-commit hook, what was there before. It is read when the first plain value is met.
    committed: Option<OnceLock<Committed>>,
}

impl Context {
    pub fn new(pre_commit: bool) -> Context {
        Context { committed: pre_commit.then(OnceLock::new), ..Context::default() }
    }

    /// Whether this is the hook, and the commit adds the value.
    pub fn is_new(&self, path: &Path, value: &Value) -> bool {
        let Some(committed) = &self.committed else { return false };
        !committed.get_or_init(|| Committed::around(path, &self.policies)).has(path, value)
    }

    /// One fault for the values whose readers are not the path's recipients. A leak comes first.
    pub fn other_readers<P>(
        &self,
        policy: &Policy,
        values: impl Iterator<Item = (P, String, Vec<Reader>)>,
        fault: impl Fn(P, String, &str) -> Fault,
    ) -> Option<Fault> {
        let mut values = values.peekable();
        values.peek()?;
        let team = lock(&self.teams)
            .entry(policy.recipients.clone())
            .or_insert_with_key(|key| Arc::new(read_team(key)))
            .clone();
        let team = match &*team {
            Ok(team) => team,
            Err(why) => {
                let (place, subject, _) = values.next()?;
                return Some(fault(
                    place,
                    format!("{subject} has recipients that cannot be compared: {why}"),
                    FIX_THE_CONFIG,
                ));
            }
        };
        let mut differing: Vec<_> =
            values.filter_map(|(place, subject, readers)| Some((place, subject, team.difference(&readers)?))).collect();
        let first = differing.iter().position(|(_, _, difference)| difference.is_leak).unwrap_or(0);
        let (place, subject, difference) = (!differing.is_empty()).then(|| differing.swap_remove(first))?;
        let mut fault =
            fault(place, format!("{subject} {}", difference.predicate), "run `ksp rekey`").error_if(difference.is_leak);
        if !differing.is_empty() {
            fault.finding.label(format!("and {}", count(differing.len(), "other value")));
        }
        Some(fault)
    }
}
