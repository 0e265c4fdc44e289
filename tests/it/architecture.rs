//! The modules are in the order that the architecture page states, and no files use each other in a circle.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::Path;

use regex::Regex;

use crate::support::project;

type ModulePath = Vec<String>;

/// A source file, without its comments, strings and tests.
struct Module {
    code: String,
    /// Each name that it imports only to hand it on, with the path as written.
    exports: BTreeMap<String, ModulePath>,
}

struct Crate(BTreeMap<ModulePath, Module>);

impl Crate {
    fn read() -> Crate {
        let noise = Regex::new(r##"//[^\n]*|'(?:\\.|[^'\\])'|r#"(?s:.*?)"#|"(?:\\(?s:.)|[^"\\])*""##).unwrap();
        let export = Regex::new(r"pub(?:\([^)]*\))? use ([^;]*);").unwrap();
        let mut modules = BTreeMap::new();
        for entry in walkdir::WalkDir::new(project("src")).into_iter().map(Result::unwrap) {
            let relative = entry.path().strip_prefix(project("src")).unwrap();
            let is_test = relative.iter().any(|step| Path::new(step).file_stem().unwrap() == "tests");
            if relative.extension().is_none_or(|it| it != "rs") || relative.starts_with("bin") || is_test {
                continue;
            }
            let mut path: ModulePath =
                relative.with_extension("").iter().map(|it| it.to_str().unwrap().into()).collect();
            path.pop_if(|last| last == "mod" || last == "lib");
            let text = std::fs::read_to_string(entry.path()).unwrap();
            // A unit test may go through the whole pipeline.
            let code = noise.replace_all(text.split("#[cfg(test)]\nmod tests {").next().unwrap(), "");
            let exported = export.captures_iter(&code).flat_map(|found| paths_in(&found[1]));
            let exports = exported.map(|path| (path.last().unwrap().clone(), path)).collect();
            modules.insert(path, Module { code: export.replace_all(&code, "").into_owned(), exports });
        }
        Crate(modules)
    }

    /// The file that defines what `path` names, as the module `from` writes it.
    fn resolve(&self, from: &[String], path: &[String]) -> Option<ModulePath> {
        let mut at = from.to_vec();
        for (position, step) in path.iter().enumerate() {
            match step.as_str() {
                "crate" => at.clear(),
                "super" => drop(at.pop()),
                "self" => {}
                _ if self.0.contains_key(&[&at[..], std::slice::from_ref(step)].concat()) => at.push(step.clone()),
                _ if position == 0 => return None,
                _ => return self.0[&at].exports.get(step).and_then(|target| self.resolve(&at, target)).or(Some(at)),
            }
        }
        Some(at)
    }

    /// For each file, the others that it uses.
    fn uses(&self) -> BTreeMap<&ModulePath, BTreeSet<ModulePath>> {
        let (import, inline) =
            (Regex::new(r"\buse ([^;<]*);").unwrap(), Regex::new(r"\b[a-z_0-9]+(?:::\w+)+").unwrap());
        let used_by = |(path, module): (&ModulePath, &Module)| {
            let imported: Vec<_> = import.captures_iter(&module.code).flat_map(|found| paths_in(&found[1])).collect();
            let body = import.replace_all(&module.code, "");
            // A path may start with a module that has been imported.
            let in_full =
                |mut written: ModulePath| match imported.iter().find(|import| import.last() == written.first()) {
                    Some(import) => [import.clone(), written.split_off(1)].concat(),
                    None => written,
                };
            let written = inline.find_iter(&body).flat_map(|found| paths_in(found.as_str())).map(in_full);
            let items =
                imported.iter().filter(|it| self.resolve(path, it).is_some_and(|file| file.last() != it.last()));
            let words: BTreeSet<&str> = body.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
            let is_used_here = |name: &str| name.starts_with(char::is_uppercase) && words.contains(name);
            let exports = module.exports.iter().filter(|(name, _)| is_used_here(name)).map(|(_, path)| path);
            written
                .chain(items.chain(exports).cloned())
                .filter_map(|used| self.resolve(path, &used))
                .filter(|used| used != path)
                .collect()
        };
        self.0.iter().map(|module| (module.0, used_by(module))).collect()
    }
}

/// The paths of a `use` tree, such as `a::{b, c::{self, d as e}}`.
fn paths_in(tree: &str) -> Vec<ModulePath> {
    let (mut paths, mut path, mut starts) = (Vec::new(), ModulePath::new(), vec![0]);
    for part in tree.split_inclusive(['{', '}', ',']) {
        let names = part.trim_end_matches(['{', '}', ',']).split(" as ").next().unwrap().split("::").map(str::trim);
        let names: Vec<&str> = names.filter(|name| !name.is_empty()).collect();
        path.extend(names.iter().filter(|name| **name != "self").map(|name| name.to_string()));
        if part.ends_with('{') {
            starts.push(path.len());
            continue;
        }
        paths.extend((!names.is_empty()).then(|| path.clone()));
        starts.pop_if(|_| part.ends_with('}'));
        path.truncate(*starts.last().unwrap());
    }
    paths
}

/// The names in the first column of the page's table of modules.
fn documented_order() -> Vec<String> {
    let page = std::fs::read_to_string(project("docs/architecture.md")).unwrap();
    let rows = page.lines().skip_while(|line| !line.starts_with("| Module")).take_while(|line| line.starts_with('|'));
    let cells = rows.map(|row| row.split('|').nth(1).unwrap());
    cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).map(str::to_owned).collect()
}

#[test]
fn the_page_has_every_module_and_each_uses_only_those_above_it() {
    let (source, order) = (Crate::read(), documented_order());
    let modules: BTreeSet<&String> = source.0.keys().filter_map(|path| path.first()).collect();
    assert_eq!(modules, order.iter().collect());
    let position = |path: &ModulePath| order.iter().position(|module| Some(module) == path.first());
    for (file, used) in source.uses() {
        for other in used.iter().filter(|_| !file.is_empty()) {
            assert!(position(other) <= position(file), "{} uses {}", file.join("::"), other.join("::"));
        }
    }
}

#[test]
fn no_files_use_each_other_in_a_circle() {
    let source = Crate::read();
    let uses = source.uses();
    assert!(uses.values().map(BTreeSet::len).sum::<usize>() > uses.len(), "the uses have not been found");
    // The shortest way from a file back to itself.
    let circle_through = |start: &ModulePath| {
        let (mut ways, mut seen) = (VecDeque::from([vec![start]]), BTreeSet::new());
        while let Some(way) = ways.pop_front() {
            let next = &uses[way[way.len() - 1]];
            if next.contains(start) {
                return Some(way.iter().map(|file| file.join("::")).collect::<Vec<_>>().join(" -> "));
            }
            ways.extend(next.iter().filter(|file| seen.insert(*file)).map(|file| [&way[..], &[file]].concat()));
        }
        None
    };
    let circles: Vec<String> = uses.keys().filter_map(|file| circle_through(file)).collect();
    assert!(circles.is_empty(), "{}", circles.join("\n"));
}
