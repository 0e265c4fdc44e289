//! Values and objects that no cluster gets as they are written. They are looked for only once an object has an error.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::malformed::TOOL_CONFIG;
use super::object::Object;
use super::secrets::is_reference;
use crate::document::{FieldPath, Node};
use crate::files::{self, Tree};
use crate::finding::Finding;
use crate::rules::common::decode::UNKNOWN_FIELD;
use crate::rules::common::placeholder::{self, PLACEHOLDER};
use crate::yaml;

/// Whether an error comes from a `${VAR}` in a file that is called a template, as those for `envsubst` mostly are.
pub(super) fn blames_a_template(object: &Object, tree: &Tree, findings: &[Finding]) -> bool {
    findings.iter().any(|finding| finding.help.as_deref() == Some(placeholder::ADVICE))
        && is_called_template(object, tree)
}

fn is_called_template(object: &Object, tree: &Tree) -> bool {
    is_undeployed(object) && files::is_named_as_template(&object.source.origin, Some(&tree.root))
}

/// Replaces the errors on stand-ins with a notice. `allow_placeholders` is the user's own setting.
pub(super) fn excuse(object: &Object, tree: &Tree, allow_placeholders: bool, findings: &mut Vec<Finding>) {
    if is_policy_test_input(object, tree) {
        findings.retain(|finding| !finding.is_error());
        let message = "this is an input of a policy's test, and is not judged";
        return findings.push(Finding::whole(&TOOL_CONFIG, message, "if it is deployed too, move it out of the test"));
    }
    let allows_tokens = allow_placeholders || is_called_template(object, tree);
    let is_filled_in = |path: &FieldPath| {
        let (node, is_present) = object.document.root().nearest(path);
        let (value, api_version) = (node.str(), object.document.api_version());
        is_present
            && (is_for_vault_plugin(object, value)
                || has_kpt_setter(object, path)
                || is_undeployed(object) && files::is_left_to_a_template(value, api_version)
                || is_undeployed(object) && value.contains("://") && is_reference(value.as_bytes())
                || allows_tokens && has_token(value))
    };
    let is_excused = |finding: &mut Finding| {
        finding.is_error() && finding.rule() != UNKNOWN_FIELD.id && finding.places().any(is_filled_in)
    };
    let excused: Vec<Finding> = findings.extract_if(.., is_excused).collect();
    findings.extend(excused.into_iter().next().map(|first| {
        let mut notice = Finding::new(&PLACEHOLDER, first.path, "values that another tool fills in are not judged");
        notice.help("to judge them, fill them in and pipe the result into `ksplint check -`");
        notice
    }));
}

/// Whether the object is in a plain file or an overlay, and neither rendered nor asked for by a sync.
fn is_undeployed(object: &Object) -> bool {
    !object.source.is_stdin()
        && object.plan().is_none_or(|plan| plan.requested_in.is_none() && plan.name.noun == "overlay")
}

/// Whether `value` has one of the tokens that scripts fill in with `sed` or `envsubst`. Flux fills in none of them.
fn has_token(value: &str) -> bool {
    const TOKEN: &str = r"\$[A-Z_][A-Z0-9_]|__[A-Z][A-Z0-9_]*__|<[A-Z][A-Z0-9_-]*>|%[A-Z][A-Z0-9_]*%|\{\{[^}]+\}\}";
    static TOKENS: LazyLock<Regex> = LazyLock::new(|| Regex::new(TOKEN).expect("the pattern is valid"));
    TOKENS.is_match(value)
}

/// argocd-vault-plugin fills in `<path:SECRET#KEY>`, and also `<KEY>` if an annotation names the secret.
fn is_for_vault_plugin(object: &Object, value: &str) -> bool {
    let names_secret = object.document.root().dig("metadata.annotations").get("avp.kubernetes.io/path").is_set();
    let mut bracketed = value.split('<').skip(1).filter_map(|rest| Some(rest.split_once('>')?.0));
    bracketed.any(|inside| names_secret || inside.starts_with("path:") && inside.contains('#'))
}

/// kpt replaces a value that has a `# kpt-set:` comment on its line.
fn has_kpt_setter(object: &Object, path: &FieldPath) -> bool {
    /// A whole file may be one line.
    const REACH: usize = 1000;
    let place = object.locate(path, false);
    let rest = place.source.text.get(place.span.range().start..).unwrap_or_default();
    let rest_of_line = rest[..rest.floor_char_boundary(REACH)].lines().next().unwrap_or_default();
    is_undeployed(object) && rest_of_line.contains("# kpt-set:")
}

/// `kyverno test` and `gator verify` run policies on objects that need have no more than the fields which those look at.
fn is_policy_test_input(object: &Object, tree: &Tree) -> bool {
    /// How many folders above an input its suite is looked for.
    const SUITE_REACH: usize = 4;
    let file = &object.source.origin;
    let is_named_in = |test: &Path, inputs: fn(Node) -> Vec<Node>| {
        let is_this_file = |name: Node| files::normalize(&test.with_file_name(name.str())) == *file;
        let Ok(test) = tree.files.read(test) else { return false };
        yaml::documents(&test.text).any(|test| inputs(test.root()).into_iter().any(is_this_file))
    };
    let mut suites = file.ancestors().take(SUITE_REACH).map(|below| below.with_file_name("suite.yaml"));
    object.plan().is_none()
        && !object.source.is_stdin()
        && (is_named_in(&file.with_file_name("kyverno-test.yaml"), kyverno_inputs)
            || suites.any(|suite| is_named_in(&suite, gator_inputs)))
}

fn kyverno_inputs(test: Node) -> Vec<Node> {
    const OUTCOMES: [&str; 3] = ["patchedResource", "patchedResources", "generatedResource"];
    let outcomes = test.get("results").items().flat_map(|result| OUTCOMES.map(|key| result.get(key)));
    test.get("resources").items().chain(outcomes).collect()
}

fn gator_inputs(suite: Node) -> Vec<Node> {
    let cases = suite.get("tests").items().flat_map(|test| test.get("cases").items());
    cases.flat_map(|case| case.get("inventory").items().chain([case.get("object")])).collect()
}
