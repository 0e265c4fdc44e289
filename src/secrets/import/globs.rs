//! From a `path_regex` of sops's to patterns of `.ksp.yaml`.

use regex_syntax::hir::{Class, Hir, HirKind, Look};

/// More alternatives than this would be no help to whoever reads the result.
const MOST_PATTERNS: usize = 16;

// While a pattern is put together, these characters, which no path has, stand for what is no text.
const ANYTHING: char = '\u{1}';
const START: char = '\u{2}';
const END: char = '\u{3}';

/// The patterns that match the same paths, or nothing if the expression is beyond them.
pub(super) fn of_regex(expression: &str) -> Option<Vec<String>> {
    let mut patterns = Vec::new();
    for text in alternatives(&regex_syntax::parse(expression).ok()?)? {
        let text = text.strip_prefix(START).map_or(format!("{ANYTHING}{text}"), str::to_owned);
        // An extension is meant as the end. Otherwise every `a.yaml.j2` would be taken for a secret.
        let has_extension = ["yaml", "yml", "json", ".env"].iter().any(|extension| text.ends_with(extension));
        let open_end = if has_extension { text.clone() } else { format!("{text}{ANYTHING}") };
        let text = text.strip_suffix(END).map_or(open_end, str::to_owned);
        if text.contains([START, END]) {
            return None;
        }
        let mut pieces = text.split(ANYTHING);
        let mut globs = vec![pieces.next()?.to_owned()];
        for piece in pieces {
            globs = globs.iter().flat_map(|before| across_folders(before, piece)).collect();
        }
        patterns.extend(globs.into_iter().map(|glob| tidy(&glob)));
    }
    patterns.dedup();
    Some(patterns).filter(|all| all.len() <= MOST_PATTERNS)
}

/// `before` and `after` with anything between them, slashes too.
fn across_folders(before: &str, after: &str) -> Vec<String> {
    let before = before.strip_suffix('*').filter(|rest| !rest.ends_with('\\')).unwrap_or(before);
    let after = after.trim_start_matches('*');
    match before {
        _ if before.ends_with("**/") => vec![format!("{before}*{after}")],
        _ if before.is_empty() || before.ends_with('/') => vec![format!("{before}**/*{after}")],
        // A pattern that matches a folder matches all below it.
        _ if after.is_empty() => vec![format!("{before}*")],
        _ => vec![format!("{before}*{after}"), format!("{before}*/**/*{after}")],
    }
}

fn tidy(glob: &str) -> String {
    let glob = glob.strip_suffix("**/*").map_or(glob.to_owned(), |folder| format!("{folder}**"));
    match glob.strip_prefix("**/") {
        Some(name) if !name.contains('/') => name.to_owned(),
        _ if glob.contains('/') || glob == "**" => glob,
        _ => format!("/{glob}"),
    }
}

fn alternatives(expression: &Hir) -> Option<Vec<String>> {
    let one = |text: &str| Some(vec![text.to_owned()]);
    let found = match expression.kind() {
        HirKind::Empty => one(""),
        HirKind::Literal(literal) => one(&globset::escape(str::from_utf8(&literal.0).ok()?)),
        HirKind::Look(Look::Start) => one(&START.to_string()),
        HirKind::Look(Look::End) => one(&END.to_string()),
        HirKind::Look(_) => None,
        HirKind::Capture(group) => alternatives(&group.sub),
        // Nearly always a dot that lacks its backslash.
        HirKind::Class(_) if takes(expression, '\u{10FFFF}') => one("?"),
        HirKind::Class(Class::Unicode(class)) => {
            let characters = class.iter().flat_map(|range| range.start()..=range.end()).take(MOST_PATTERNS + 1);
            Some(characters.map(|each| globset::escape(&each.to_string())).collect())
        }
        HirKind::Class(_) => None,
        HirKind::Repetition(repeated) => match (repeated.min, repeated.max) {
            (0, Some(1)) => alternatives(&repeated.sub).map(|all| [all, vec![String::new()]].concat()),
            (0 | 1, None) if takes(&repeated.sub, '\u{10FFFF}') && takes(&repeated.sub, '.') => {
                one(&if takes(&repeated.sub, '/') { ANYTHING.to_string() } else { "*".into() })
            }
            _ => None,
        },
        HirKind::Alternation(all) => Some(all.iter().map(alternatives).collect::<Option<Vec<_>>>()?.concat()),
        HirKind::Concat(parts) => parts.iter().try_fold(vec![String::new()], |starts, part| {
            let ends = alternatives(part)?;
            let joined = starts.iter().flat_map(|start| ends.iter().map(move |end| format!("{start}{end}")));
            Some(joined.collect::<Vec<_>>()).filter(|all| all.len() <= MOST_PATTERNS)
        }),
    };
    found.filter(|all| all.len() <= MOST_PATTERNS)
}

fn takes(expression: &Hir, character: char) -> bool {
    let HirKind::Class(Class::Unicode(class)) = expression.kind() else { return false };
    class.iter().any(|range| (range.start()..=range.end()).contains(&character))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_usual_expressions_have_patterns() {
        for (expression, expected) in [
            ("", "**"),
            (".*", "**"),
            (r"\.sops\.ya?ml$", "*.sops.yaml *.sops.yml"),
            (r"^prod/.*\.env$", "prod/**/*.env"),
            (r"^(dev|test)/[^/]+\.json$", "dev/*.json test/*.json"),
            (r".+\.y(a)?ml", "*.yaml *.yml"),
            ("prod/.*", "**/*prod/**"),
            (r"(^|/)secrets/", "secrets/** **/*/secrets/**"),
            (r"^values.*\.yaml$", "/values*.yaml values*/**/*.yaml"),
        ] {
            assert_eq!(of_regex(expression).unwrap().join(" "), expected, "{expression}");
        }
        assert_eq!(of_regex(r"^v\d+/"), None);
    }
}
