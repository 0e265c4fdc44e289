//! Arbitrary bytes in arbitrary layouts come back as they went in.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use fastrand::Rng;

use super::Teammate;

type Values = BTreeMap<String, Vec<u8>>;

/// Writes a random Secret, and remembers its values and comments.
struct Writer {
    random: Rng,
    values: Values,
    comments: Vec<String>,
}

impl Writer {
    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.random.usize(..choices.len())]
    }

    fn comment(&mut self, before: &str, after: &str) -> String {
        if self.random.u8(..3) > 0 {
            return String::new();
        }
        let comment = format!("# note {}: it's {{é}}, |", self.comments.len());
        self.comments.push(comment.clone());
        format!("{before}{comment}{after}")
    }

    fn text(&mut self) -> String {
        let pieces = [
            "a", "no", "007", " ", "\n", "\n", "\r", "\t", ": ", " #", "é", "😀", "\"", "'", "\\", "\0", "\u{85}",
            "---", "~",
        ];
        (0..self.random.usize(..7)).map(|_| self.pick(&pieces)).collect()
    }

    /// A value of the section and one way to write it, with `indent` before any further line.
    fn scalar(&mut self, section: &str, indent: Option<&str>) -> (Vec<u8>, String) {
        let comment = if indent.is_some() { self.comment("  ", "") } else { String::new() };
        if section == "data" {
            let bytes: Vec<u8> = if self.random.bool() {
                self.text().into()
            } else {
                (0..self.random.usize(..60)).map(|_| self.random.u8(..)).collect()
            };
            let written = format!("'{}'{comment}", BASE64_STANDARD.encode(&bytes));
            return (bytes, written);
        }
        let (value, written) = match (self.random.u8(..9), indent) {
            (0, Some(pad)) => ("one\n# two\n".into(), format!("|{comment}\n{pad}one\n{pad}# two")),
            (1, Some(pad)) => ("one two".into(), format!(">-{comment}\n{pad}one\n{pad}two")),
            (2, Some(pad)) => ("one two".into(), format!("one\n{pad}two{comment}")),
            (3, Some(pad)) => ("below".into(), format!("\n{pad}below{comment}")),
            (4, _) => ("42".into(), format!("!!str 42{comment}")),
            (5, _) => ("it's".into(), format!("&a{} 'it''s'{comment}", self.values.len())),
            _ => {
                let text = self.text();
                let quoted = serde_json::to_string(&text).unwrap().replace('\u{85}', "\\N");
                (text, quoted + &comment)
            }
        };
        (value.into_bytes(), written)
    }

    fn section(&mut self, section: &str, pad: &str) -> String {
        let (is_flow, deeper) = (self.random.u8(..4) == 0, format!("{pad}  "));
        let count = [1, 2, 3, 14][self.random.usize(..4)];
        let entry = |_| {
            let key = format!("{}{}", self.pick(&["key", ".Key-", "0"]), self.values.len());
            let (value, written) = self.scalar(section, (!is_flow).then_some(&deeper));
            self.values.insert(key.clone(), value);
            let key = if key.starts_with('k') { key } else { format!("\"{key}\"") };
            if is_flow {
                return format!("{key}: {written}");
            }
            format!("{}{}{pad}{key}: {written}\n", self.pick(&["", "", "\n"]), self.comment(pad, "\n"))
        };
        let entries: Vec<String> = (0..count).map(entry).collect();
        let comment = self.comment(" ", "");
        match is_flow {
            true => format!("{section}: {{{}}}{comment}\n", entries.join(self.pick(&[", ", ",\n    "]))),
            false => format!("{section}:{comment}\n{}", entries.concat()),
        }
    }

    fn secret(&mut self, name: &str) -> String {
        let pad = self.pick(&[" ", "  ", "    "]);
        let annotations = self.pick(&[
            "",
            "annotations:",
            "annotations: {}",
            "annotations: ~",
            "annotations: {a: b}",
            "finalizers:\n@- a/b",
            "annotations:\n@@a: |+\n@@@b\n",
        ]);
        let metadata = match self.random.u8(..4) {
            0 => format!("metadata: {{name: {name}}}\n"),
            _ => format!(
                "metadata:\n{pad}name: {name}{}\n{pad}{}\n",
                self.comment(" ", ""),
                annotations.replace('@', pad)
            ),
        };
        let mut fields = vec!["apiVersion: v1\n".to_owned(), "kind: Secret\n".to_owned(), metadata];
        for section in self.pick(&["data", "stringData", "stringData", "data stringData"]).split(' ') {
            let pad = self.pick(&[pad, pad, "   "]);
            fields.push(self.section(section, pad));
        }
        self.random.shuffle(&mut fields);
        let mut text = fields.concat();
        if self.random.u8(..4) == 0 {
            text =
                format!("apiVersion: v1\nkind: List\nitems:\n- {}\n", text.replace('\n', "\n  ").trim_end_matches(' '));
        }
        text = format!("{}{}{text}", self.comment("", "\n"), self.pick(&["", "---\n"]));
        text.replace('\n', self.pick(&["\n", "\n", "\r\n"]))
    }
}

#[test]
fn random_secrets_survive_encrypting_and_decrypting() {
    let ann = Teammate::with_key();
    let write = |seed| {
        let mut writer = Writer { random: Rng::with_seed(seed), values: Values::new(), comments: Vec::new() };
        let (file, text) = (format!("secrets/{seed:04}.yaml"), writer.secret(&format!("s{seed}")));
        ann.write(&file, &text);
        (file, text, writer)
    };
    let cases: Vec<_> = (0..250).map(write).collect();
    for step in ["encrypt", "decrypt -i", "encrypt"] {
        ann.run(&format!("ksp gpg {step} secrets")).success();
        let rendered = (step == "encrypt").then(|| ann.rendered("secrets"));
        for (index, (file, original, writer)) in cases.iter().enumerate() {
            let text = ann.read(file);
            let context = format!("{step}:\n{original}\nbecame\n{text}");
            assert!(writer.comments.iter().all(|comment| text.contains(comment)), "{context}");
            let carriage_returns = if original.contains('\r') { text.matches('\n').count() } else { 0 };
            assert_eq!(text.matches("\r\n").count(), carriage_returns, "{context}");
            rendered.iter().for_each(|secrets| assert_eq!(secrets[index], writer.values, "{context}"));
        }
    }
}

#[test]
fn a_mebibyte_comes_back() {
    let ann = Teammate::with_key();
    let mut random = Rng::with_seed(1);
    let value: Vec<u8> = (0..1 << 20).map(|_| random.u8(..)).collect();
    ann.write("a.yaml", "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\n");
    ann.pipe("ksp gpg set a.yaml big", &value).success();
    ann.run("ksplint check a.yaml").success();
    assert!(ann.rendered("a.yaml")[0]["big"] == value);
}
