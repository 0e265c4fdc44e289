//! Expressions and patterns that would take too long, too much memory or too much stack end in a finding.

use super::{check, queue, queue_crd, rules};

fn with_rule(rule: &str) -> String {
    queue_crd(&format!("{{type: string, x-kubernetes-validations: [{{rule: \"{rule}\"}}]}}"))
}

#[test]
fn deep_expressions_are_unchecked() {
    let nested = format!("{}true{}", "(".repeat(5000), ")".repeat(5000));
    for rule in [
        nested,
        "1 + ".repeat(9000) + "1 > 0",
        "true ? true : ".repeat(5000) + "true",
        "self".to_owned() + &".a".repeat(9000),
    ] {
        assert_eq!(rules(&check(&queue("a"), &with_rule(&rule)).success()), ["warning unchecked/cel"]);
        assert_eq!(rules(&check(&with_rule(&rule), "").success()), ["warning unchecked/cel"]);
    }
}

#[test]
fn the_deepest_expressions_that_are_allowed_run() {
    let loops = format!("{}true{}", "[1].all(a, ".repeat(48), ")".repeat(48));
    for rule in [loops, "1 + ".repeat(95) + "1 > 0"] {
        assert_eq!(rules(&check(&queue("a"), &with_rule(&rule))), [""; 0]);
        assert_eq!(rules(&check(&with_rule(&rule), "")), [""; 0]);
    }
}

#[test]
fn values_and_types_that_keep_growing_are_unchecked() {
    let strings = format!("[self]{}.size() > 0", ".map(a, a + a)".repeat(60));
    assert_eq!(rules(&check(&queue("a"), &with_rule(&strings)).success()), ["warning unchecked/cel"]);
    let wrapped = format!("[self]{}.size() > 0", format!(".map(a, {}a{})", "[".repeat(45), "]".repeat(45)).repeat(45));
    assert_eq!(rules(&check(&queue("a"), &with_rule(&wrapped)).success()), ["warning unchecked/cel"]);
    let types = format!("[self]{}.size() > 0", ".map(a, {a: a})".repeat(60));
    assert_eq!(rules(&check(&with_rule(&types), "").success()), ["warning unchecked/cel"]);
}

#[test]
fn a_rule_that_the_server_would_cancel_is_an_error() {
    let rule = format!("{}true{}", "[0, 1, 2, 3, 4, 5, 6, 7, 8, 9].all(a, ".repeat(12), ")".repeat(12));
    let output = check(&queue("a"), &with_rule(&rule)).exits(1);
    assert!(output.stdout.contains("costs more than the API server allows"), "{}", output.stdout);
}

#[test]
fn a_huge_pattern_is_unchecked() {
    let crd = queue_crd(&format!("{{type: string, pattern: '{}'}}", r"\pL{1000}".repeat(100)));
    assert_eq!(rules(&check(&queue("é"), &crd).success()), ["warning unchecked/cel"]);
}

#[test]
fn a_pattern_too_large_to_read_leaves_its_crd_unchecked() {
    let crd = queue_crd(&format!("{{type: string, pattern: '{}a{}'}}", "(".repeat(200), ")".repeat(200)));
    assert_eq!(rules(&check(&crd, "").success()), ["warning unchecked/cel"]);
}

#[test]
fn defaults_that_multiply_are_unchecked() {
    let list_of = |item: String| {
        format!(
            "{{type: array, default: [{}], items: {{type: object, properties: {{a: {item}}}}}}}",
            ["{}"; 10].join(", ")
        )
    };
    let nested = |depth| queue_crd(&(0..depth).fold("{type: integer}".into(), |item, _| list_of(item)));
    assert_eq!(rules(&check(&queue("[{}]"), &nested(4))), [""; 0]);
    assert_eq!(rules(&check(&queue("[{}]"), &nested(12)).success()), ["warning unchecked/cel"]);
}

#[test]
fn random_expressions_never_crash() {
    let pieces: Vec<&str> = "self oldSelf 1 -1 1u 2.5 'é' b'a' null true [ ] { } ( ) ( ) , : ? . .? ! - + * / % == < in && || a \
                             .all(a, .map(a, .optMap(a, .size() .split( .substring( .format( .sum() has( quantity( timestamp( dyn("
        .split_whitespace()
        .collect();
    let mut random = fastrand::Rng::with_seed(4);
    let mut expression =
        || (0..random.usize(1..7)).map(|_| pieces[random.usize(..pieces.len())]).collect::<Vec<_>>().join(" ");
    let all: Vec<String> = (0..3000).map(|_| format!("{{rule: \"{}\"}}", expression())).collect();
    let crd = queue_crd(&format!("{{type: string, x-kubernetes-validations: [{}]}}", all.join(", ")));
    for output in [check(&queue("a"), &crd), check(&crd, "")] {
        assert_eq!(output.exits(1).stderr, "");
    }
}
