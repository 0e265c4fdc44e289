//! Which values of a nested YAML or JSON file are secret.

use regex::Regex;

use crate::document::{Node, Segment};

/// The `fields` of an entry of `secrets`. A pattern that matches a map or a list takes all below it.
#[derive(Clone, Debug, Default, serde::Deserialize)]
#[serde(try_from = "Vec<String>")]
pub(crate) struct Fields(Vec<Pattern>);

#[derive(Clone, Debug)]
enum Pattern {
    /// `password`, `*Token` or `/^(key|token)$/`: a key at any depth.
    Key(Regex),
    /// `db.password`, `users.*.password` or `.password`: the whole way from the top.
    Path(Regex),
}

impl TryFrom<Vec<String>> for Fields {
    type Error = regex::Error;

    fn try_from(written: Vec<String>) -> Result<Fields, regex::Error> {
        let glob = |text: &str, star| Regex::new(&format!("(?s)^{}$", regex::escape(text).replace(r"\*", star)));
        let compile = |text: &String| match text.strip_prefix('/').and_then(|rest| rest.strip_suffix('/')) {
            Some(expression) => Regex::new(expression).map(Pattern::Key),
            None if text.contains('.') => glob(text.strip_prefix('.').unwrap_or(text), "[^.]*").map(Pattern::Path),
            None => glob(text, ".*").map(Pattern::Key),
        };
        written.iter().map(compile).collect::<Result<_, _>>().map(Fields)
    }
}

impl Fields {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether `node` is named, or lies below something that is.
    pub fn select(&self, node: Node<'_>) -> bool {
        let names = |node: Node<'_>| {
            self.0.iter().any(|pattern| match pattern {
                Pattern::Key(pattern) => node.parent().is_some_and(Node::is_map) && pattern.is_match(node.key()),
                Pattern::Path(pattern) => pattern.is_match(&dotted_path(node)),
            })
        };
        std::iter::successors(Some(node), |node| node.parent()).any(names)
    }
}

/// The way to a node as users write it, such as `users.0.password`.
pub(crate) fn dotted_path(node: Node<'_>) -> String {
    let step = |segment: &Segment| match segment {
        Segment::Key(key) => key.to_string(),
        Segment::Index(index) => index.to_string(),
    };
    node.path().segments().iter().map(step).collect::<Vec<_>>().join(".")
}

/// The strings, numbers and booleans below `node`, in the order of the file.
pub(crate) fn scalars(node: Node<'_>) -> Vec<Node<'_>> {
    if node.is_map() || node.is_list() {
        node.children().flat_map(scalars).collect()
    } else {
        Vec::from_iter(node.if_set())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::document::Document;

    #[test]
    fn a_pattern_names_a_key_anywhere_or_a_path_from_the_top() {
        let document = &Document::parse("key: a\ndb: {key: b, port: 1}\nusers: [{apiKey: c, key: null}]").unwrap()[0];
        for (pattern, expected) in [
            ("key", "key db.key"),
            (".key", "key"),
            ("db", "db.key db.port"),
            ("users.*.apiKey", "users.0.apiKey"),
            ("*Key", "users.0.apiKey"),
            ("/^p|K/", "db.port users.0.apiKey"),
            ("*", "key db.key db.port users.0.apiKey"),
        ] {
            let fields = Fields::try_from(vec![pattern.to_owned()]).unwrap();
            let selected = scalars(document.root()).into_iter().filter(|node| fields.select(*node));
            assert_eq!(selected.map(dotted_path).collect::<Vec<_>>().join(" "), expected, "{pattern}");
        }
    }
}
