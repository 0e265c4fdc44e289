//! The expected values here are what kubectl 1.34 made of the same text.

use std::sync::Arc;

use fastrand::Rng;
use serde_json::{Value as Json, json};

use super::*;

fn value_of(yaml: &str) -> Result<Json, SyntaxError> {
    Ok(read(format!("v: {yaml}"))?.documents[0].document.root().get("v").to_json())
}

#[test]
fn scalars_resolve_as_in_yaml_1_1() {
    let numbers = "[0b11, -0b11, 0b-1, +0x1f, 0O7, 0644, 1_000, 0x_f, 1e3, 1_0.5, .5_0, +.5, 1., 1.e3, 09, -0.0, 1e21]";
    let expected = json!([3, -3, -1, 31, 7, 420, 1000, 15, 1000, 10.5, 0.5, 0.5, 1, 1000, 9, 0, 1e21]);
    assert_eq!(value_of(numbers), Ok(expected));
    for text in ["_1", "._5", ".e3", "1e999", "0x1p4", "+", "=", "0o8", "+inf", "0x", "1:20", "2001-01-01", "yEs"] {
        assert_eq!(value_of(text), Ok(json!(text)));
    }
    assert_eq!(
        value_of("[y, Off, ~, Null, ! 12, !!str 1, !!int '7']"),
        Ok(json!([true, false, null, null, "12", "1", 7]))
    );
}

#[test]
fn keys_become_strings() {
    let keys = "{1.50: a, 1e3: b, 0x10: c, .inf: d, 1e7: e, 3.14159265358979: f, 0.00001: g, on: h}";
    let expected = json!({"1.5": "a", "1000": "b", "16": "c", ".inf": "d", "1e+07": "e", "3.1415927": "f", "1e-05": "g", "true": "h"});
    assert_eq!(value_of(keys), Ok(expected));
}

#[test]
fn kubectl_is_followed_where_libyaml_differs() {
    assert_eq!(value_of("{a:, b: c}"), Ok(json!({"a:": null, "b": "c"})));
    assert_eq!(value_of("[a;:, b:]"), Ok(json!(["a;:", "b:"])));
    assert_eq!(value_of(r#""it\'s \0""#), Ok(json!("it's \0")));
    assert_eq!(value_of("[!a, b]"), Ok(json!(["b"])));
    assert_eq!(value_of("!!str |\n  no final newline"), Ok(json!("no final newline\n")));
    assert_eq!(value_of("[a: b, {c: d}]"), Ok(json!([{"a": "b"}, {"c": "d"}])));
    for refused in
        ["[a?b]", r#""\/""#, "{a:[b]}", "&a [*a]", "{<<: null}", "{x: &s [{a: 1}], <<: *s}", "!!int 1.5", ".inf"]
    {
        assert!(value_of(refused).is_err(), "{refused}");
    }
}

#[test]
fn a_first_character_that_starts_like_a_byte_order_mark_is_text() {
    assert_eq!(Document::parse("\u{FF21}: &a 1").unwrap()[0].root().get("\u{FF21}").int(), 1);
}

#[test]
fn merges_apply_in_the_order_written() {
    assert_eq!(value_of("{<<: [{a: 1}, {a: 2, b: 3}], b: 4}"), Ok(json!({"a": 1, "b": 4})));
    assert_eq!(value_of("{a: 1, <<: {a: 2}, '<<': 3}"), Ok(json!({"a": 2, "<<": 3})));
    assert!(read("a: 1\n<<: {a: 2}").unwrap().documents[0].duplicates.is_empty());
}

#[test]
fn limits_are_refusals() {
    let levels = (1..12).map(|n| format!("l{n}: &l{n} [{}]\n", format!("*l{}, ", n - 1).repeat(9)));
    let bomb = format!("l0: &l0 x\n{}", levels.collect::<String>());
    for text in [bomb, format!("a: {}", "[".repeat(5000)), "- ".repeat(5000), "{\"a\":".repeat(5000)] {
        assert!(read(text).unwrap_err().is_limit);
    }
}

#[test]
fn aliases_may_give_as_much_as_kubectl_allows() {
    let with_aliases = |count: usize| {
        let (items, aliases) = ("1,".repeat(200), "*a,".repeat(count));
        read(format!("apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: a}}\nx: &a [{items}]\nz: [{aliases}]\n"))
    };
    assert!(with_aliases(207).is_ok());
    assert!(with_aliases(208).unwrap_err().is_limit);

    // A merge counts all that it goes through, however few entries come of it.
    let merges = |levels: usize| {
        let level = |at: usize| format!("- &a{at} {{<<: [{}]}}\n", format!("*a{},", at - 1).repeat(10));
        read(format!("<<:\n- &a0 {{a: b}}\n{}", (1..=levels).map(level).collect::<String>()))
    };
    assert!(merges(2).is_ok());
    assert!(merges(3).unwrap_err().is_limit);
}

#[test]
fn a_comma_is_part_of_a_tag() {
    let documents = Document::parse("a: !one,two three\nb: !dev,!test\nc: {d: !x,y e}").unwrap();
    assert_eq!(documents[0].root().to_json().to_string(), r#"{"a":"three","b":"","c":{"d":"e"}}"#);
}

const SCALARS: &[&str] = &[
    "web",
    "a b",
    "80",
    "0644",
    "1.50",
    "yes",
    "~",
    "",
    "a:b",
    "a#b",
    "é",
    "-x",
    "http://a/b?c",
    "'it''s'",
    "\"a\\n\\\"\"",
    "''",
    "[]",
    "{}",
    "[a, 'b', [1]]",
    "{a: b, \"c\": [d],}",
    "a # note",
    "a\n@b\n\n@c",
    "'a \n@b\n\n@c'",
    "\"a \\\n@\\ b\"",
    "|\n@a\n\n@ b\n",
    "|-\n\n@a\t\n@# b",
    ">\n@a\n@b\n\n@ c\n@d",
    ">+\n@a\n\n",
    "|+ # note",
    "[\n@a, # note\n@b\n@]",
];
const NOISE: &[&str] = &[
    " ", "  ", "\n", "\t", "\r\n", "\r", ":", ": ", "-", "- ", "#", " #", "'", "\"", "\\", "[", "]", "{", "}", ",",
    "?", "|", ">", "&a ", "*a", "!", "%", "...", "\n...\n", "<<", "é", "\u{85}", "1",
];

fn generate(random: &mut Rng, indent: usize, out: &mut String) {
    let (pad, is_list) = (" ".repeat(indent), random.u8(..3) == 0);
    for _ in 0..random.usize(1..4) {
        let lead = if is_list { "-" } else { random.choice(["a:", "name:", "b c :", "'q':", "x.y/z:"]).unwrap() };
        out.push_str(&format!("{pad}{lead}"));
        if indent < 8 && random.u8(..3) == 0 {
            let (deeper, mut nested) = (indent + random.usize(..4), String::new());
            generate(random, deeper, &mut nested);
            let is_compact = is_list && deeper > indent + 1 && random.bool();
            out.push_str(&if is_compact { nested[indent + 1..].to_owned() } else { format!("\n{nested}") });
        } else {
            let scalar = random.choice(SCALARS).unwrap().replace('@', &format!("{pad}  "));
            out.push_str(&format!(" {scalar}\n{}", random.choice(["", "", "", "\n", " # note\n"]).unwrap()));
        }
    }
}

fn random_text(seed: u64) -> String {
    let (mut random, mut text) = (Rng::with_seed(seed), String::new());
    generate(&mut random, 0, &mut text);
    for _ in 0..random.usize(..3) {
        let at = text.floor_char_boundary(random.usize(..=text.len()));
        let end = text.ceil_char_boundary(at + random.usize(..2));
        text.replace_range(at..end, if random.u8(..5) == 0 { "" } else { random.choice(NOISE).unwrap() });
    }
    if seed.is_multiple_of(7) { text.replace('\n', "\r\n") } else { text }
}

#[test]
fn the_fast_path_and_the_full_parser_agree() {
    let cases = 30_000;
    let taken = (0..cases).filter(|&seed| agreement::assert_on(&Arc::new(random_text(seed)))).count();
    assert!(taken > cases as usize / 4, "the fast path took only {taken} of {cases}");
}

#[cfg(feature = "ksp")]
#[test]
fn what_is_emitted_reads_back_the_same() {
    let awkward = json!({"on": ["1_000", "y", "", " a", "a\n\n", "\na", "a\n  ", "---\n---\n", "\u{85}\u{0}", "<<", 0.1, 1e21], "k".repeat(2000): {"a": [[]]}});
    let generated = (0..3000).flat_map(|seed| Document::parse(&random_text(seed)).unwrap_or_default());
    for document in generated.chain([Document::from_json(&awkward)]).filter(|document| document.root().is_set()) {
        let text = emit(document.root());
        assert!(Document::parse(&text).unwrap()[0].root().same(document.root()), "{text}");
    }
}
