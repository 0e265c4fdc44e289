//! The `${...}` expressions of Flux, which follow `fluxcd/pkg/envsubst` and not quite any shell.

/// Expressions may nest this deep.
const MAX_DEPTH: usize = 50;
/// What one text may grow to. Nested replacements multiply.
const MAX_BYTES: usize = 8 << 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Lookup<'a> {
    Value(&'a str),
    Undefined,
    /// It is encrypted, or lies outside the repository.
    Unknown,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Expanded<'a> {
    pub text: String,
    /// The variables that have no value and no default, and have become nothing.
    pub undefined: Vec<&'a str>,
    /// The text rests on a variable whose value is not known.
    pub is_unknown: bool,
}

/// The start of an expression that Flux cannot read, with the rest of the text.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Malformed<'a>(pub &'a str);

pub(super) fn expand<'a, 'v>(
    text: &'a str,
    lookup: &dyn Fn(&str) -> Lookup<'v>,
) -> Result<Expanded<'a>, Malformed<'a>> {
    let mut parser = Parser { rest: text, lookup, expanded: Expanded::default() };
    while let Some(at) = parser.rest.find('$') {
        parser.expanded.text.push_str(&parser.rest[..at]);
        parser.rest = &parser.rest[at..];
        let start = parser.rest;
        if parser.eat("${") {
            let value = parser.expression(0).filter(|value| parser.expanded.text.len() + value.len() <= MAX_BYTES);
            parser.expanded.text.push_str(&value.ok_or(Malformed(start))?);
        } else {
            // `$$` stands for one dollar sign, and so does one alone.
            let _ = parser.eat("$$") || parser.eat("$");
            parser.expanded.text.push('$');
        }
    }
    parser.expanded.text.push_str(parser.rest);
    Ok(parser.expanded)
}

struct Parser<'a, 'l, 'v> {
    rest: &'a str,
    lookup: &'l dyn Fn(&str) -> Lookup<'v>,
    expanded: Expanded<'a>,
}

impl<'a, 'v> Parser<'a, '_, 'v> {
    fn eat(&mut self, start: &str) -> bool {
        self.rest.strip_prefix(start).map(|rest| self.rest = rest).is_some()
    }

    /// Takes the longest start whose characters are accepted, if there is any.
    fn take(&mut self, most: usize, accept: impl Fn(char) -> bool) -> Option<&'a str> {
        let length = self.rest.chars().take(most).take_while(|&c| accept(c)).map(char::len_utf8).sum();
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        (length > 0).then_some(taken)
    }

    fn value_of(&mut self, name: &'a str, has_default: bool) -> &'v str {
        match (self.lookup)(name) {
            Lookup::Value(value) => return value,
            Lookup::Undefined => self.expanded.undefined.extend((!has_default).then_some(name)),
            Lookup::Unknown => self.expanded.is_unknown = true,
        }
        ""
    }

    /// Reads what follows a `${`, up to and with its closing brace.
    fn expression(&mut self, depth: usize) -> Option<String> {
        let wants_length = self.eat("#");
        let name = self.take(usize::MAX, |c| c.is_alphanumeric() || c == '_').filter(|_| depth < MAX_DEPTH)?;
        let has_default = !wants_length && [":=", ":-", ":?", ":+", "="].iter().any(|operator| self.eat(operator));
        let value = self.value_of(name, has_default);
        let result = if wants_length {
            value.len().to_string()
        } else if has_default {
            let mut default = String::new();
            while !self.rest.starts_with('}') {
                default += &self.argument(depth, &['}'], false)?;
            }
            if value.is_empty() { default } else { value.to_owned() }
        } else {
            self.operation(value, depth)?
        };
        self.eat("}").then_some(result)
    }

    fn operation(&mut self, value: &str, depth: usize) -> Option<String> {
        if self.eat(":") {
            let start = self.argument(depth, &[':', '}'], false)?;
            let has_length = self.take(usize::MAX, |c| c == ':').is_some();
            let length = if has_length { Some(self.argument(depth, &['}'], false)?) } else { None };
            substring(value, &start, length.as_deref())
        } else if self.eat("/") {
            let mode = self.take(1, |c| "/#%".contains(c)).unwrap_or_default();
            let old = self.argument(depth, &['/'], true)?;
            self.take(usize::MAX, |c| c == '/')?;
            let new = if self.rest.starts_with('}') { None } else { Some(self.argument(depth, &['}'], true)?) };
            let is_bounded = (value.len() + 1).saturating_mul(new.as_ref().map_or(0, String::len)) <= MAX_BYTES;
            is_bounded.then(|| replace(value, mode, &old, new.as_deref()))
        } else if let Some(operator) = self.take(2, |c| c == '#').or_else(|| self.take(2, |c| c == '%')) {
            Some(trim(value, operator, &self.argument(depth, &['}'], false)?))
        } else {
            Some(change_case(value, self.take(2, |c| c == ',' || c == '^').unwrap_or_default()))
        }
    }

    /// One nested expression, or the text up to one or to an `end`, which must not be empty.
    fn argument(&mut self, depth: usize, ends: &[char], has_escapes: bool) -> Option<String> {
        if self.eat("${") {
            return self.expression(depth + 1);
        }
        let mut text = String::new();
        while !self.rest.starts_with(ends) && !self.rest.starts_with("${") {
            if has_escapes && ["$$", "\\/", "\\\\"].iter().any(|escape| self.rest.starts_with(escape)) {
                self.rest = &self.rest[1..];
            }
            text += self.take(1, |_| true)?;
        }
        (!text.is_empty()).then_some(text)
    }
}

/// Counts in bytes. A start or a length that is no number leaves the value as it is.
fn substring(value: &str, start: &str, length: Option<&str>) -> Option<String> {
    let size = value.len() as i64;
    let (Ok(start), Ok(length)) = (start.parse::<i64>(), length.map(str::parse::<i64>).transpose()) else {
        return Some(value.to_owned());
    };
    let start = if start < 0 { (size + start).max(0) } else { start };
    let end = length.map_or(size, |length| start.saturating_add(length).min(size));
    if end == size && start >= size {
        return Some(String::new());
    }
    Some(String::from_utf8_lossy(value.as_bytes().get(start as usize..usize::try_from(end).ok()?)?).into_owned())
}

fn replace(value: &str, mode: &str, old: &str, new: Option<&str>) -> String {
    let replaced = match (mode, new) {
        ("", _) => Some(value.replacen(old, new.unwrap_or_default(), 1)),
        ("/", _) => Some(value.replace(old, new.unwrap_or_default())),
        ("#", Some(new)) => value.strip_prefix(old).map(|rest| format!("{new}{rest}")),
        (_, Some(new)) => value.strip_suffix(old).map(|rest| format!("{rest}{new}")),
        (_, None) => None,
    };
    replaced.unwrap_or_else(|| value.to_owned())
}

/// Takes off the shortest or the longest start or end that matches a glob. Flux mirrors both texts for an end.
fn trim(value: &str, operator: &str, glob: &str) -> String {
    let mirror = |text: &str| if operator.starts_with('%') { text.chars().rev().collect() } else { text.to_owned() };
    let (value, glob) = (mirror(value), mirror(glob).replace('{', "\\{").replace('}', "\\}"));
    let Ok(glob) = globset::GlobBuilder::new(&glob).backslash_escape(true).build() else { return mirror(&value) };
    let glob = glob.compile_matcher();
    let mut ends = value.char_indices().map(|(at, c)| at + c.len_utf8()).filter(|&end| glob.is_match(&value[..end]));
    let end = if operator.len() == 1 { ends.next() } else { ends.next_back() };
    mirror(&value[end.unwrap_or_default()..])
}

fn change_case(value: &str, operator: &str) -> String {
    let (first, rest) = value.split_at(value.ceil_char_boundary(1));
    match operator {
        "," => first.to_lowercase() + rest,
        "^" => first.to_uppercase() + rest,
        ",," => value.to_lowercase(),
        "^^" => value.to_uppercase(),
        _ => value.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    const VARIABLES: [(&str, &str); 3] = [("A", "shop/Front.tar.gz"), ("B", "2"), ("E", "")];
    const PIECES: [&str; 30] = [
        "${A", "${B", "${E", "${U", "${#A}", "${B}", "${", "}", "}", "}", "$", "$$", ":", ":-", ":=", "=", "/", "//",
        "#", "##", "%", "%%", ",", "^^", "*", ".", "1", "-3", "o", "\\/",
    ];

    fn expanded(text: &str) -> Option<Expanded<'_>> {
        let lookup = |name: &str| {
            VARIABLES.iter().find(|(each, _)| *each == name).map_or(Lookup::Undefined, |it| Lookup::Value(it.1))
        };
        expand(text, &lookup).ok()
    }

    fn strictly(text: &str) -> Option<String> {
        expanded(text).filter(|expanded| expanded.undefined.is_empty()).map(|expanded| expanded.text)
    }

    #[test]
    fn each_operator_gives_what_flux_gives() {
        for (text, expected) in [
            ("$A $${A} $$${B}", "$A ${A} $2"),
            ("${U:=x${B}y} ${E:-d} ${B:+p}", "x2y d 2"),
            ("${A:5} ${A:1:2} ${A:x} ${#A}", "Front.tar.gz ho shop/Front.tar.gz 17"),
            ("${A#*.} ${A##*.} ${A%.*} ${A%%.*}", "tar.gz gz shop/Front.tar shop/Front"),
            ("${A//./-} ${A/\\//} ${A^}", "shop/Front-tar-gz shopFront.tar.gz Shop/Front.tar.gz"),
        ] {
            assert_eq!(strictly(text).as_deref(), Some(expected), "{text}");
        }
        for text in ["${U}", "${}", "${A-x}", "${A[0]}", "${a.b}", "${A:-", "${A/o}", "${A:2:-1}"] {
            assert_eq!(strictly(text), None, "{text}");
        }
    }

    /// `ENVSUBST_CASES` and `ENVSUBST_SEED` give a longer run.
    #[test]
    fn generated_expressions_agree_with_flux() {
        let number = |name: &str, default: u64| std::env::var(name).map_or(default, |text| text.parse().unwrap());
        let mut random = fastrand::Rng::with_seed(number("ENVSUBST_SEED", 1));
        for _ in 0..number("ENVSUBST_CASES", 40) {
            let middle: String = (0..random.usize(0..5)).map(|_| PIECES[random.usize(..PIECES.len())]).collect();
            let text = format!("{}{middle}}}", PIECES[random.usize(..4)]);
            let mut flux = Command::new("flux");
            flux.arg("envsubst").envs(VARIABLES).env("KUBECONFIG", "/dev/null");
            let Ok(output) = crate::process::run(&mut flux, text.as_bytes()) else {
                assert!(std::env::var_os("CI").is_none(), "this test needs flux on PATH");
                return std::io::Write::write_all(
                    &mut std::io::stderr(),
                    b"NOT RUN: the envsubst test needs flux on PATH\n",
                )
                .unwrap();
            };
            let theirs = output
                .status
                .success()
                .then(|| String::from_utf8_lossy(&output.stdout).trim_end_matches('\n').to_owned());
            assert_eq!(expanded(&text).map(|it| it.text), theirs, "{text}");
        }
    }
}
