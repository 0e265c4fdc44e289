//! What all rules on CEL expressions share: compiling one, and saying why it has no answer.
//!
//! Follows `CompileCELExpression` in `apiserver/pkg/admission/plugin/cel`.

use super::context::Context;
use super::expect::{Expect, subject};
use super::syntax::Pattern;
use crate::cel::{self, Checked, Declarations, Invalid, Stop, Type};
use crate::document::{Node, quoted};
use crate::finding::{Finding, Rule, Scaffold, rules};

pub(crate) const ASK_THE_CLUSTER: &str = "ask the cluster, with `kubectl apply --dry-run=server`";

const CRD_RULE: Scaffold = Scaffold {
    place: "a CRD's rule for an object with an integer `size`",
    template: "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata:\n  name: queues.example.com\nspec:\n  group: example.com\n  scope: Namespaced\n  names: {kind: Queue, plural: queues}\n  versions:\n  - name: v1\n    served: true\n    storage: true\n    schema:\n      openAPIV3Schema:\n        type: object\n        properties:\n          size: {type: integer}\n        x-kubernetes-validations:\n        -\n          $\n---\napiVersion: example.com/v1\nkind: Queue\nmetadata:\n  name: orders\nsize: 3\n",
};

rules! {
    /// A CEL expression does not parse, does not type-check, or gives the wrong type. In a CRD, `self` has the type
    /// of the schema that the rule stands in. A new expression may use only the functions that the release before the
    /// cluster's already had.
    COMPILE = Error "cel/compile" in CRD_RULE,
    bad: "rule: self.size > '0'",
    good: "rule: self.size > 0";

    /// A CEL expression or a pattern could not be evaluated here, so its verdict is not known. It does not compile, it
    /// uses a part of CEL that ksplint lacks, or it goes past ksplint's limits on work, depth or the size of a pattern.
    UNEVALUATED = Unchecked "unchecked/cel" in CRD_RULE,
    bad: "rule: double(self.size) < double('0x1p4')",
    good: "rule: double(self.size) < double('16')";
}

/// Compiles the expression in `node`, which must give one of the `wanted` types if there are any.
pub(crate) fn compile<T>(
    cx: &mut Context,
    node: Node,
    declarations: Declarations,
    wanted: &[Type],
    then: impl FnOnce(&Checked) -> T,
) -> Option<T> {
    let program = cel::compiled(node.str());
    match program.check(declarations) {
        Ok(checked) if wanted.is_empty() || wanted.contains(checked.result()) => return Some(then(&checked)),
        Ok(checked) => {
            let help = match (checked.result(), wanted[0] == Type::BOOL) {
                _ if declarations.is_mutation => {
                    "write `Object{...}` for an apply configuration, and `[JSONPatch{...}]` for a JSON patch"
                }
                (Type::Dyn, true) => "its type is not known in advance: compare it, as in `x == true`",
                (Type::Dyn, false) => "its type is not known in advance: wrap it in `string()`",
                (_, true) => "make it a condition",
                (_, false) => "convert it with `string()`",
            };
            cx.report(&COMPILE, node, format!("{} must give a {}, not {}", subject(node), wanted[0], checked.result()))
                .help(help);
        }
        Err(invalid) if invalid.is_certain => refuse(cx, node, &invalid),
        Err(_) => _ = unevaluated(cx, node, &subject(node), &Stop::Exhausted),
    }
    None
}

/// For an expression whose variables have types that only the server knows.
pub(crate) fn check_syntax_only(cx: &mut Context, node: Node) {
    match cel::compiled(node.str()).syntax_fault(cx.cluster.version().minor()) {
        Some(invalid) if invalid.is_certain => refuse(cx, node, &invalid),
        _ => _ = unevaluated(cx, node, &subject(node), &Stop::UNSUPPORTED),
    }
}

fn refuse(cx: &mut Context, node: Node, invalid: &Invalid) {
    let rest = node.str().get(invalid.at..).unwrap_or_default();
    let place = if rest.is_empty() { "its end".into() } else { quoted(&one_line(rest)) };
    cx.report(&COMPILE, node, format!("{} does not compile: {}", subject(node), invalid.message))
        .help(format!("the fault is at {place}"));
}

pub(crate) fn unevaluated<'a>(cx: &'a mut Context, node: Node, what: &str, stop: &Stop) -> &'a mut Finding {
    cx.report(&UNEVALUATED, node, format!("{what} is not judged, because {}", stop.reason())).help(ASK_THE_CLUSTER)
}

/// An expression for a message.
pub(crate) fn shown(expression: &str) -> String {
    const LONGEST: usize = 200;
    let line = one_line(expression);
    let end = line.floor_char_boundary(LONGEST);
    format!("`{}{}`", &line[..end], if end < line.len() { "…" } else { "" })
}

pub(crate) fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// What an expression that is no mutation, and has no `variables`, may use.
pub(crate) fn declarations<'a>(cx: &Context, globals: &'a [(&'static str, Type<'a>)]) -> Declarations<'a> {
    let minor = cx.cluster.version().minor();
    Declarations { globals, variables: None, minor, may_be_stored: cx.is_update(), is_mutation: false }
}

/// Requires an expression that is more than blanks.
pub(crate) fn is_written(cx: &mut Context, rule: &'static Rule, expression: Node) -> bool {
    let is_blank = expression.str().trim().is_empty();
    if is_blank {
        cx.missing(rule, expression, "write a CEL expression".into());
    }
    !is_blank
}

pub(crate) fn check_message(cx: &mut Context, rule: &'static Rule, message: Node) {
    const ONE_LINE: Pattern = Pattern {
        accepts: |text| !text.trim().is_empty() && !text.trim().contains(['\n', '\r']),
        fault: "is not one line of text",
        advice: "write one line; `>-` in YAML folds several into one",
    };
    cx.text_if_filled(rule, message, ONE_LINE);
}
