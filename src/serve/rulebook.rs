//! ksplint's rules as the two servers use them: on one object at a time, with findings as lines of text.

use std::borrow::Borrow;
use std::path::PathBuf;

use super::text::one_line;
use crate::check::{ServedState, check_rule_ids};
use crate::config::Config;
use crate::finding::Finding;
use crate::request::Request;
use crate::secrets::Failure;
use crate::version::Version;

/// Nobody reads more in a terminal, and the API server cuts a longer list of warnings anyway.
const MOST_SHOWN: usize = 20;

/// Where a [`Rulebook`] comes from.
#[derive(Clone)]
pub(crate) struct RuleSources {
    /// The absolute folder from which `.ksp.yaml` is looked for.
    pub folder: PathBuf,
    pub state: Vec<PathBuf>,
    pub version: Option<Version>,
}

#[derive(Default)]
pub(crate) struct Rulebook {
    pub state: ServedState,
    pub config: Config,
}

impl RuleSources {
    /// The state that the flags name, or else the configuration's.
    pub fn state(&self, config: &Config) -> Vec<PathBuf> {
        if self.state.is_empty() { config.state.clone() } else { self.state.clone() }
    }

    pub fn load(&self) -> Result<Rulebook, Failure> {
        let config = Config::find(&self.folder)?;
        check_rule_ids(&config)?;
        let version = self.version.or(config.kubernetes_version).unwrap_or_default();
        Ok(Rulebook { state: ServedState::load(version, &self.state(&config))?, config })
    }
}

impl Rulebook {
    /// The findings, at the levels that `.ksp.yaml` gives their rules.
    pub fn judge(&self, request: &Request<'_>) -> Vec<Finding> {
        let mut findings = self.state.judge(request);
        findings.retain_mut(|finding| self.config.adjust(finding));
        findings
    }
}

/// A line for each finding, such as `spec.replicas: what is wrong; what to do [family/rule]`.
pub(super) fn describe(findings: &[impl Borrow<Finding>]) -> Vec<String> {
    let line = |finding: &Finding| {
        let field = if finding.field().is_root() { String::new() } else { format!("{}: ", finding.field()) };
        let advice = finding.advice().map(|advice| format!("; {advice}")).unwrap_or_default();
        one_line(&format!("{field}{}{advice} [{}]", finding.message(), finding.rule()))
    };
    let more = (findings.len() > MOST_SHOWN).then(|| format!("and {} more", findings.len() - MOST_SHOWN));
    findings.iter().take(MOST_SHOWN).map(|finding| line(finding.borrow())).chain(more).collect()
}
