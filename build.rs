//! Does at build time what would slow each start: reading the table of built-in kinds.

use std::collections::BTreeMap;
use std::error::Error;
use std::fmt::Write;
use std::path::Path;

const TABLE: &str = "src/schema/builtin.tsv";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rustc-check-cfg=cfg(fuzzing)");
    write_statics()
}

/// The table's head describes its columns.
fn write_statics() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={TABLE}");
    let table = std::fs::read_to_string(TABLE)?;
    let mut kinds = BTreeMap::new();
    let mut structs: BTreeMap<&str, BTreeMap<(usize, &str), String>> = BTreeMap::new();
    for line in table.lines().filter(|line| !line.starts_with('#')) {
        match line.split('\t').collect::<Vec<_>>()[..] {
            ["kind", api_version, kind, resource, scope, status, releases, shape] => {
                let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
                let code = format!(
                    "Kind {{ kind: {kind:?}, group: {group:?}, version: {version:?}, resource: {resource:?}, \
                     namespaced: {}, has_status: {}, releases: {}, shape: &{} }}",
                    scope == "namespaced",
                    status == "status",
                    releases_code(releases),
                    identifier(shape),
                );
                kinds.insert((kind, group, version), code);
            }
            ["field", shape, name, of, releases, required, list] => {
                let keys: Vec<&str> = list.strip_prefix("keys:").map_or(Vec::new(), |keys| keys.split(',').collect());
                let code = format!(
                    "Field {{ name: {name:?}, of: {}, releases: {}, required: {}, list_keys: &{keys:?}, is_set: {} }}",
                    type_code(of),
                    releases_code(releases),
                    releases_code(required),
                    list == "set",
                );
                structs.entry(shape).or_default().insert((name.len(), name), code);
            }
            ["empty", shape] => drop(structs.entry(shape).or_default()),
            _ => return Err(format!("{TABLE}: cannot read {line:?}").into()),
        }
    }

    let mut code = format!("static KINDS: &[Kind] = &[{}];\n", kinds.into_values().collect::<Vec<_>>().join(",\n"));
    let names: Vec<String> = structs.keys().map(|name| format!("&{}", identifier(name))).collect();
    writeln!(code, "static STRUCTS: &[&Struct] = &[{}];", names.join(", "))?;
    for (name, fields) in structs {
        let fields = fields.into_values().collect::<Vec<_>>().join(",\n");
        writeln!(code, "static {}: Struct = Struct {{ name: {name:?}, fields: &[{fields}] }};", identifier(name))?;
    }
    Ok(std::fs::write(Path::new(&std::env::var("OUT_DIR")?).join("builtin.rs"), code)?)
}

fn identifier(shape: &str) -> String {
    shape.replace(['.', '-'], "_").to_uppercase()
}

fn releases_code(releases: &str) -> String {
    let (first, last) = releases.split_once("..").unwrap_or(("1", "0"));
    format!("Releases {{ first: {first}, last: {last} }}")
}

fn type_code(of: &str) -> String {
    if let Some((shape, other)) = of.split_once('|').filter(|_| !of.starts_with(['[', '{'])) {
        format!("Type::StructOr(&{}, &{})", identifier(shape), type_code(other))
    } else if let Some(item) = of.strip_prefix("[]") {
        format!("Type::List(&{})", type_code(item))
    } else if let Some(value) = of.strip_prefix("{}") {
        format!("Type::Map(&{})", type_code(value))
    } else if of.contains('.') {
        format!("Type::Struct(&{})", identifier(of))
    } else {
        format!("Type::{of}")
    }
}
