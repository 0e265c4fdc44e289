//! Working with paths.

use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;

/// The folder at or above the absolute `start` that holds `.git`.
pub(crate) fn repository_root(start: &Path) -> Option<&Path> {
    start.ancestors().find(|folder| folder.join(".git").exists())
}

/// The text of the git configuration of the repository at `root`, which may be a linked work tree or a submodule.
pub(crate) fn git_config(root: &Path) -> String {
    let read = |path: PathBuf| std::fs::read_to_string(path).ok();
    let own =
        root.join(read(root.join(".git")).as_deref().map_or(".git", |link| link.trim().trim_start_matches("gitdir: ")));
    let shared = own.join(read(own.join("commondir")).unwrap_or_default().trim());
    read(shared.join("config")).unwrap_or_default()
}

/// Like [`repository_root`] but, from within a submodule, the root of the repository that has it.
pub(crate) fn superproject_root(start: &Path) -> Option<&Path> {
    let root = repository_root(start)?;
    let above = root.parent().and_then(superproject_root);
    let lists_it = |above: &&Path| {
        let relative = root.strip_prefix(above).unwrap_or(root).to_string_lossy();
        let modules = std::fs::read_to_string(above.join(".gitmodules")).unwrap_or_default();
        modules
            .lines()
            .filter_map(|line| line.trim().strip_prefix("path = "))
            .any(|path| Path::new(&*relative).starts_with(path))
    };
    Some(above.filter(lists_it).unwrap_or(root))
}

/// Whether `path` is `folder` or lies below it. Both are normal, so bytes can be compared, which is far quicker.
pub(crate) fn lies_in(path: &Path, folder: &Path) -> bool {
    let folder = folder.as_os_str().as_encoded_bytes();
    let rest = path.as_os_str().as_encoded_bytes().strip_prefix(folder);
    rest.is_some_and(|rest| matches!(rest.first(), None | Some(b'/')) || folder.ends_with(b"/"))
}

/// Opening a pipe waits for a writer. Only those that the shell makes for `<(command)` are sure to have one.
pub(crate) fn is_shell_pipe(path: &Path) -> bool {
    ["/dev/fd", "/dev/stdin", "/proc/self/fd"].iter().any(|known| path.starts_with(known))
}

/// `path` with its `.` and `..` worked out, without asking the file system.
pub(crate) fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if normal.file_name().is_some() => drop(normal.pop()),
            other => normal.push(other),
        }
    }
    normal
}

/// `path` with the links resolved in as much of it as exists.
pub(crate) fn real_path(path: &Path) -> PathBuf {
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let resolve = |above: &Path| Some(normalize(&above.canonicalize().ok()?.join(absolute.strip_prefix(above).ok()?)));
    absolute.ancestors().find_map(resolve).unwrap_or_else(|| absolute.clone())
}

/// The absolute `path` as it would be typed in the current folder.
pub(crate) fn from_here(path: &Path) -> PathBuf {
    static HERE: LazyLock<PathBuf> = LazyLock::new(|| std::env::current_dir().unwrap_or_default());
    if shared_steps(path, &HERE) > 1 { relative_to(path, &HERE) } else { path.to_owned() }
}

/// The way from `folder` to `path`, which are both absolute.
pub(crate) fn relative_to(path: &Path, folder: &Path) -> PathBuf {
    let shared = shared_steps(path, folder);
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    let relative: PathBuf = up.chain(path.components().skip(shared)).collect();
    if relative.as_os_str().is_empty() { ".".into() } else { relative }
}

/// How many components two paths start with alike.
pub(crate) fn shared_steps(a: &Path, b: &Path) -> usize {
    a.components().zip(b.components()).take_while(|(a, b)| a == b).count()
}

pub(crate) fn has_manifest_extension(name: &OsStr) -> bool {
    let name = name.as_encoded_bytes();
    let ends_in = |end: &[u8]| name.len() > end.len() && name[name.len() - end.len()..].eq_ignore_ascii_case(end);
    ends_in(b".yaml") || ends_in(b".yml") || ends_in(b".json")
}
