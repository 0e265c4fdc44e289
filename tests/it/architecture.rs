//! The order of modules that the architecture page states is the one that the code has.

use std::path::{Path, PathBuf};

use crate::support::project;

/// The names in the first column of the page's table of modules.
fn documented_order() -> Vec<String> {
    let page = std::fs::read_to_string(project("docs/architecture.md")).unwrap();
    let rows = page.lines().skip_while(|line| !line.starts_with("| Module")).take_while(|line| line.starts_with('|'));
    let cells = rows.map(|row| row.split('|').nth(1).unwrap());
    cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).map(str::to_owned).collect()
}

fn source_files(path: &Path) -> Vec<PathBuf> {
    match path.read_dir() {
        Ok(children) => children.flat_map(|child| source_files(&child.unwrap().path())).collect(),
        Err(_) => Vec::from_iter(Some(path.with_extension("rs")).filter(|file| file.exists())),
    }
}

#[test]
fn a_module_uses_only_those_above_it() {
    let order = documented_order();
    assert_eq!((order[0].as_str(), order.last().unwrap().as_str()), ("document", "cli"));
    for (position, module) in order.iter().enumerate() {
        let files = source_files(&project("src").join(module));
        assert!(!files.is_empty(), "there is no module {module}");
        for file in files {
            let text = std::fs::read_to_string(&file).unwrap();
            // A unit test may go through the whole pipeline.
            let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
            for used in code.split("crate::").skip(1) {
                // Either one path, or several in braces.
                let paths = used
                    .strip_prefix('{')
                    .map_or(vec![used], |list| list.split('}').next().unwrap().split(',').map(str::trim).collect());
                for path in paths {
                    let name = path.split(|c: char| !c.is_ascii_alphanumeric()).next().unwrap();
                    let name = if name == "admit" { "admission" } else { name };
                    assert!(!order[position + 1..].iter().any(|below| below == name), "{file:?} uses {name}");
                }
            }
        }
    }
}
