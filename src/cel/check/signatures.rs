//! The overloads of every function, read from `signatures.txt` when they are first needed.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::types::Type;

pub(super) struct Overload {
    pub is_method: bool,
    /// The minor release that brought it.
    pub since: u8,
    /// The first that lacks it again.
    pub gone_in: u8,
    parameters: &'static str,
    result: &'static str,
    /// What `T` stands for.
    t: &'static str,
}

static FUNCTIONS: LazyLock<HashMap<&str, Vec<Overload>>> = LazyLock::new(|| {
    let (mut functions, mut since) = (HashMap::<_, Vec<_>>::new(), 0);
    for line in include_str!("signatures.txt").lines().filter(|line| !line.starts_with('#')) {
        since = line.strip_prefix("since ").and_then(|minor| minor.parse().ok()).unwrap_or(since);
        let (line, gone_in) = line.split_once(" before ").unwrap_or((line, ""));
        let gone_in = gone_in.parse().unwrap_or(u8::MAX);
        let (signature, choices) = line.split_once(" where T is ").unwrap_or((line, ""));
        let Some((names, rest)) = signature.split_once(" (") else { continue };
        let Some((parameters, result)) = rest.split_once(") ") else { continue };
        for name in names.split(' ') {
            let overload = |t| Overload { is_method: name.starts_with('.'), since, gone_in, parameters, result, t };
            functions.entry(name.trim_start_matches('.')).or_default().extend(choices.split(' ').map(overload));
        }
    }
    functions
});

pub(super) fn overloads(name: &str) -> &'static [Overload] {
    FUNCTIONS.get(name).map_or(&[], Vec::as_slice)
}

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    FUNCTIONS.keys().copied()
}

impl Overload {
    /// The types of the parameters and of the result, with the given types for `A` and `B`.
    pub fn instantiate<'a>(&self, variables: &[Type<'a>; 2]) -> (Vec<Type<'a>>, Type<'a>) {
        let parameters = self.parameters.split_whitespace().map(|text| self.read(text, variables)).collect();
        (parameters, self.read(self.result, variables))
    }

    fn read<'a>(&self, text: &'static str, variables: &[Type<'a>; 2]) -> Type<'a> {
        let read = |text| self.read(text, variables);
        match (text, text.split_at(1)) {
            ("A", _) => variables[0].clone(),
            ("B", _) => variables[1].clone(),
            ("T", _) => read(self.t),
            ("dyn", _) => Type::Dyn,
            (_, ("?", inner)) => read(inner).optional(),
            (_, ("[", item)) => read(&item[..item.len() - 1]).list(),
            (_, ("{", entry)) if let Some((key, value)) = entry.split_once(':') => {
                read(key).map_to(read(&value[..value.len() - 1]))
            }
            _ => Type::Named(text),
        }
    }
}
