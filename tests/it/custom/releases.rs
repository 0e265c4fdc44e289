//! CRDs and CEL in 1.35 to 1.37. These are read from the source, since no such server could be asked.

use super::{check, queue, queue_crd, rules};
use crate::support::Folder;

/// The rules of the errors in each of two releases. `spec` is that of a Queue, if there is one beside the CRD.
fn errors(crd: &str, spec: Option<&str>, releases: [&str; 2]) -> [String; 2] {
    let object = spec.map(|spec| format!("---\n{}", queue(spec))).unwrap_or_default();
    let folder = Folder::with(&[("all.yaml", &format!("{crd}{object}"))]);
    releases.map(|release| {
        let report = folder.run(&format!("ksplint check all.yaml --format json --kubernetes-version {release}")).json();
        let errors = report["findings"].as_array().unwrap().iter().filter(|it| it["severity"] == "error");
        errors.map(|it| it["rule"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
    })
}

fn with_rule(schema: &str, rule: &str) -> String {
    queue_crd(&format!("{{{schema}, x-kubernetes-validations: [{{rule: \"{rule}\"}}]}}"))
}

const LABELS: &str = "type: object, additionalProperties: {type: string}";

#[test]
fn from_1_37_a_field_may_stand_in_backticks() {
    let crd = with_rule(LABELS, "has(self.`a.b/c-d`) && self.?`e f`.orValue('') == ''");
    assert_eq!(errors(&crd, Some("{a.b/c-d: x}"), ["1.36", "1.37"]), ["cel/compile", ""]);
    assert_eq!(errors(&crd, Some("{a: x}"), ["1.36", "1.37"]), ["cel/compile", "custom/rule"]);
    for rule in ["self.`size`() > 0", "has(self.``)", "has(self.`a+b`)", "`self`.size() > 0"] {
        assert_eq!(errors(&with_rule(LABELS, rule), None, ["1.36", "1.37"]), ["cel/compile"; 2], "{rule}");
    }
    let typed = with_rule("type: object, properties: {a-b: {type: string}}", "has(self.`a-b`)");
    assert_eq!(errors(&typed, None, ["1.36", "1.37"]), ["cel/compile"; 2]);
}

#[test]
fn release_1_37_evaluates_some_corners_in_another_way() {
    let set = "type: array, maxItems: 5, x-kubernetes-list-type: set, items: {type: string, maxLength: 5}";
    for (crd, spec, expected) in [
        (with_rule(set, "self != ['a', 'a']"), "[a, b]", ["custom/rule", ""]),
        (with_rule(set, "self == ['b', 'a']"), "[a, b]", ["", ""]),
        (with_rule("type: integer", "lists.range(self).size() == 0"), "-1", ["", "custom/rule"]),
    ] {
        let without_cost =
            errors(&crd, Some(spec), ["1.36", "1.37"]).map(|it| it.replace("crd/cost", "").trim().to_owned());
        assert_eq!(without_cost, expected, "{crd}");
    }
    let crd = with_rule("type: integer", "duration(self) > duration('0s')");
    assert_eq!(errors(&crd, None, ["1.36", "1.37"]), ["", "cel/compile"]);
}

#[test]
fn the_list_functions_have_costs_and_sizes() {
    let list = |most: usize| format!("type: array, maxItems: {most}, items: {{type: integer}}");
    for (most, rule, expected) in [
        (20, "self.sort().all(x, x > 0) && self.reverse().all(x, x > 0) && self.slice(0, 2).all(x, x > 0)", ""),
        (20, "lists.range(5).all(x, x < 9) && [self].flatten().all(x, x > 0)", ""),
        (20, "lists.range(self.size()).all(x, x >= 0)", "crd/cost"),
        (2200, "self.distinct().size() > 0", ""),
        (2300, "self.distinct().size() > 0", "crd/cost"),
        (2200, "self.sortBy(x, -x).size() > 0", ""),
        (2200, "self.sortBy(x, string(x)).size() > 0", "crd/cost"),
    ] {
        assert_eq!(errors(&with_rule(&list(most), rule), None, ["1.35", "1.37"]), [expected; 2], "{most} {rule}");
    }
    let crd = with_rule(&list(1000), "self.sort().size() > 0");
    let numbers = |count: usize| format!("{:?}", (0..count).collect::<Vec<_>>());
    assert_eq!(errors(&crd, Some(&numbers(707)), ["1.35", "1.37"]), ["", ""]);
    assert_eq!(errors(&crd, Some(&numbers(708)), ["1.35", "1.37"]), ["custom/rule"; 2]);
}

#[test]
fn a_size_that_is_not_known_makes_a_rule_too_costly() {
    let crd = with_rule("type: integer", "('is ' + string(self)).size() > 0");
    assert_eq!(errors(&crd, None, ["1.34", "1.37"]), ["crd/cost"; 2]);
}

#[test]
fn release_1_37_knows_more_of_a_rules_cost() {
    let at_root = |rule: &str| {
        let rules = format!("type: object, x-kubernetes-validations: [{{rule: \"{rule}\"}}], properties");
        queue_crd("{type: array, maxItems: 100, items: {type: string, maxLength: 63}}")
            .replace("type: object, properties", &rules)
    };
    let bounded = at_root("self.spec.all(word, self.metadata.name.contains(word))");
    assert_eq!(errors(&bounded, None, ["1.36", "1.37"]), ["crd/cost", ""]);
    let unbounded = at_root("self.spec.all(word, self.kind.contains(word) && self.metadata.name != '')");
    assert_eq!(errors(&unbounded, None, ["1.36", "1.37"]), ["crd/cost"; 2]);
    let searching =
        with_rule("type: array, maxItems: 100, items: {type: string}", "self.all(x, matches(x, '^[a-z]+$'))");
    assert_eq!(rules(&check(&searching, "")), ["warning crd/cost"]);
    assert_eq!(errors(&searching.replace("matches(x, ", "x.matches("), None, ["1.36", "1.37"]), ["crd/cost"; 2]);
}

#[test]
fn from_1_36_a_bound_has_to_fit_its_type() {
    for (schema, is_refused) in [
        ("type: integer, format: int32, maximum: 4294967295", true),
        ("type: integer, format: int32, minimum: -2147483648, maximum: 2147483647", false),
        ("type: integer, format: uint32, maximum: 4294967295", false),
        ("type: integer, format: int64, maximum: 9223372036854775807", true),
        ("type: integer, minimum: 0.5", true),
        ("type: integer, multipleOf: 1.5", true),
        ("type: number, format: float, maximum: 1.0e39", true),
        ("type: number, maximum: 1.0e39", false),
        ("x-kubernetes-int-or-string: true, minimum: 0.5", false),
    ] {
        let expected = ["", if is_refused { "custom/range" } else { "" }];
        assert_eq!(errors(&queue_crd(&format!("{{{schema}}}")), Some("3"), ["1.35", "1.36"]), expected, "{schema}");
    }
    assert_eq!(errors(&queue_crd("{type: integer}"), Some("1.0000000001"), ["1.35", "1.36"]), ["", "schema/type"]);
}

#[test]
fn from_1_36_an_example_counts_as_a_keyword() {
    let pair = queue_crd("{x-kubernetes-int-or-string: true, anyOf: [{type: integer, example: 1}, {type: string}]}");
    let metadata = queue_crd("{type: string}, metadata: {type: object, example: {name: a}}");
    for crd in [pair, metadata] {
        let [before, since] = errors(&crd, None, ["1.35", "1.36"]);
        assert!(before.is_empty() && since.starts_with("crd/structural"), "{crd}: {before}, {since}");
    }
}
