//! The methods that are macros, which bind variables.

use super::syntax::LoopKind;

/// What the arguments of a macro are: its variables, then perhaps a filter, and last its body.
pub(super) struct Macro {
    pub kind: LoopKind,
    pub variables: usize,
    pub has_filter: bool,
}

impl Macro {
    /// The macro that a method with so many arguments is, if any.
    pub fn named(name: &str, arguments: usize) -> Option<Macro> {
        let (kind, variables) = match (name, arguments) {
            ("all", 2 | 3) => (LoopKind::All, arguments - 1),
            ("exists", 2 | 3) => (LoopKind::Exists, arguments - 1),
            ("exists_one", 2 | 3) | ("existsOne", 3) => (LoopKind::ExistsOne, arguments - 1),
            ("filter", 2) => (LoopKind::Filter, 1),
            ("map", 2 | 3) => (LoopKind::Map, 1),
            ("transformList", 3 | 4) => (LoopKind::Map, 2),
            ("transformMap", 3 | 4) => (LoopKind::TransformMap, 2),
            ("transformMapEntry", 3 | 4) => (LoopKind::TransformMapEntry, 2),
            ("sortBy", 2) => (LoopKind::SortBy, 1),
            ("optMap", 2) => (LoopKind::OptMap, 1),
            ("optFlatMap", 2) => (LoopKind::OptFlatMap, 1),
            _ => return None,
        };
        Some(Macro { kind, variables, has_filter: arguments > variables + 1 })
    }
}
