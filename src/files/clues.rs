//! What kustomizations and syncs say about files that they do not use.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::input::Input;
use super::kinds::kinds_in;
use super::paths::{has_manifest_extension, normalize};

/// Each is gathered from the text when it is first asked for, which few runs do.
#[derive(Clone, Default)]
pub(crate) struct Clues {
    switched_off: OnceLock<HashSet<PathBuf>>,
    patched_kinds: OnceLock<HashSet<String>>,
}

impl Clues {
    /// Whether a kustomization names `file` in a comment.
    pub(super) fn is_switched_off(&self, inputs: &[Input], file: &Path) -> bool {
        let named_in_comments = |input: &Input| {
            let comments = input.source.text.lines().filter_map(|line| line.split_once('#'));
            let words =
                comments.flat_map(|(_, comment)| comment.split_whitespace()).map(|it| it.trim_matches(['"', '\'']));
            let names = words.filter(|word| has_manifest_extension(word.as_ref()));
            names.map(|name| normalize(&input.origin().with_file_name(name))).collect::<Vec<_>>()
        };
        let gather = || inputs.iter().filter(|input| input.is_kustomization()).flat_map(named_in_comments).collect();
        self.switched_off.get_or_init(gather).contains(file)
    }

    /// Whether some patch is for all objects of `kind`, whatever their name.
    pub(super) fn is_patched_throughout(&self, inputs: &[Input], kind: &str) -> bool {
        let gather = || {
            let with_patches = inputs.iter().filter(|it| it.is_kustomization() || it.mentions_kind("Kustomization"));
            let targets = with_patches.flat_map(|input| targets(&input.source.text));
            targets.filter(|target| !target.contains("name:")).flat_map(kinds_in).map(str::to_owned).collect()
        };
        self.patched_kinds.get_or_init(gather).contains(kind)
    }
}

/// The text of each `target`, those inside a patch's own text too.
fn targets(text: &str) -> impl Iterator<Item = &str> {
    text.match_indices("target:").map(|(at, _)| {
        let column = at - text[..at].rfind('\n').map_or(0, |newline| newline + 1);
        let is_inside = |line: &&str| line.len() - line.trim_start().len() > column;
        let mut lines = text[at..].split_inclusive('\n');
        let length = lines.next().into_iter().chain(lines.take_while(is_inside)).map(str::len).sum::<usize>();
        &text[at..at + length]
    })
}
