//! Does at build time what would slow each start: reading the table of built-in kinds.

use std::collections::BTreeMap;
use std::error::Error;
use std::fmt::Write;
use std::path::Path;

#[path = "src/schema/field_hash.rs"]
mod field_hash;

const TABLE: &str = "src/schema/builtin.tsv";

/// The fields of each struct, by the length of their name and then by name. Each has the rest of its row.
type Structs<'a> = BTreeMap<&'a str, BTreeMap<(usize, &'a str), [&'a str; 4]>>;

/// The table's head describes its columns.
fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rustc-check-cfg=cfg(fuzzing)");
    println!("cargo::rerun-if-changed={TABLE}");
    let table = std::fs::read_to_string(TABLE)?;
    let (mut kinds, mut structs) = (BTreeMap::new(), Structs::new());
    for line in table.lines().filter(|line| !line.starts_with('#')) {
        match line.split('\t').collect::<Vec<_>>()[..] {
            ["kind", api_version, kind, resource, scope, status, releases, shape] => {
                let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
                kinds.insert((kind, group, version), [resource, scope, status, releases, shape]);
            }
            ["field", shape, name, of, releases, required, list] => {
                structs.entry(shape).or_default().insert((name.len(), name), [of, releases, required, list]);
            }
            ["empty", shape] => drop(structs.entry(shape).or_default()),
            _ => return Err(format!("{TABLE}: cannot read {line:?}").into()),
        }
    }

    let before = |letter: u8| kinds.keys().filter(|(kind, ..)| kind.as_bytes()[0] < letter).count();
    let mut code = format!("static KINDS_BEFORE: [u8; 27] = {:?};\n", Vec::from_iter((b'A'..=b'Z' + 1).map(before)));
    code += "static KINDS: &[Kind] = &[\n";
    for ((kind, group, version), [resource, scope, status, releases, shape]) in kinds {
        writeln!(
            code,
            "Kind {{ kind: {kind:?}, group: {group:?}, version: {version:?}, resource: {resource:?}, namespaced: {}, \
             has_status: {}, releases: {}, shape: {} }},",
            scope == "namespaced",
            status == "status",
            releases_code(releases),
            struct_code(shape, &structs),
        )?;
    }
    code += "];\n";
    code += &structs_code(&structs);
    Ok(std::fs::write(Path::new(&std::env::var("OUT_DIR")?).join("builtin.rs"), code)?)
}

/// The statics `STRUCTS` and `FIELDS`, and those that they count into.
fn structs_code(structs: &Structs) -> String {
    let mut names = String::new();
    let mut name_code = |name: &str| {
        let start = names.find(name).unwrap_or(names.len());
        names += if start == names.len() { name } else { "" };
        format!("Run {{ start: {start}, len: {} }}", name.len())
    };
    let (mut shapes, mut fields, mut types, mut list_keys) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let mut index = Vec::new();
    for (name, own) in structs {
        let run = format!("Run {{ start: {}, len: {} }}", fields.len(), own.len());
        shapes.push(format!("Struct {{ name: {}, fields: {run} }}", name_code(name)));
        assert!(own.len() < u8::MAX.into(), "{name} has too many fields for the index");
        let mut places = vec![u8::MAX; own.len() * field_hash::PLACES_PER_FIELD];
        for (position, ((_, name), [of, releases, required, list])) in own.iter().enumerate() {
            let mut place = field_hash::first_place(name.as_bytes(), places.len());
            while places[place] != u8::MAX {
                place = (place + 1) % places.len();
            }
            places[place] = position as u8;
            let keys: Vec<&str> = list.strip_prefix("keys:").map_or(Vec::new(), |keys| keys.split(',').collect());
            fields.push(format!(
                "Field {{ name: {}, of: {}, list_keys: {}, releases: {}, required: {}, is_set: {} }}",
                name_code(name),
                position_in(&mut types, type_code(of, structs)),
                position_in(&mut list_keys, format!("&{keys:?}")),
                releases_code(releases),
                releases_code(required),
                *list == "set",
            ));
        }
        index.append(&mut places);
    }
    let arrays = [
        ("STRUCTS", "Struct", shapes),
        ("FIELDS", "Field", fields),
        ("FIELD_INDEX", "u8", index.iter().map(u8::to_string).collect()),
        ("TYPES", "Type", types),
        ("LIST_KEYS", "&[&str]", list_keys),
    ];
    let arrays =
        arrays.map(|(name, of, items)| format!("static {name}: [{of}; {}] = [{}];\n", items.len(), items.join(",\n")));
    format!("{}static NAMES: &str = {names:?};\n", arrays.concat())
}

/// Adds `item` if it is new.
fn position_in(items: &mut Vec<String>, item: String) -> usize {
    items.iter().position(|known| *known == item).unwrap_or_else(|| {
        items.push(item);
        items.len() - 1
    })
}

fn struct_code(name: &str, structs: &Structs) -> String {
    assert!(structs.contains_key(name), "{TABLE} lacks the struct {name}");
    format!("&STRUCTS[{}]", structs.range(..name).count())
}

fn releases_code(releases: &str) -> String {
    let (first, last) = releases.split_once("..").unwrap_or(("1", "0"));
    format!("Releases {{ first: {first}, last: {last} }}")
}

fn type_code(of: &str, structs: &Structs) -> String {
    if let Some((shape, other)) = of.split_once('|').filter(|_| !of.starts_with(['[', '{'])) {
        format!("Type::StructOr({}, &{})", struct_code(shape, structs), type_code(other, structs))
    } else if let Some(item) = of.strip_prefix("[]") {
        format!("Type::List(&{})", type_code(item, structs))
    } else if let Some(value) = of.strip_prefix("{}") {
        format!("Type::Map(&{})", type_code(value, structs))
    } else if of.contains('.') {
        format!("Type::Struct({})", struct_code(of, structs))
    } else {
        format!("Type::{of}")
    }
}
