//! Letting the user edit a file's values in plain.

mod copy;

use std::collections::HashSet;
use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};

use self::copy::PrivateCopy;
use super::files::{self, Target};
use super::keys::Keys;
use super::stored::{Lookalike, Problem, Stored};
use super::workflow::{Job, Rewritten, Seen};
use super::{Failure, Observer, leftovers};

/// A file as the editor shows it.
struct Opened {
    /// The file with every value encrypted.
    sealed: Rewritten,
    shown: Stored,
    seen: Seen,
}

/// Runs the editor until what it leaves can be saved, and saves that. Returns how many values were encrypted anew,
/// or nothing if the file is as it was.
pub(crate) fn run(target: &Target, keys: &mut Keys, observer: &dyn Observer) -> Result<Option<usize>, Failure> {
    if files::is_stdin(&target.path) {
        return Err("standard input cannot be edited, so name a file".into());
    }
    let opened = Opened::new(target, keys)?;
    let mut copy = PrivateCopy::new(&target.path, &opened.shown.text)?;
    let (has_terminal, mut refused) = (std::io::stdin().is_terminal(), None);
    let (plain, result) = loop {
        let edited = copy.edit()?;
        if *edited == opened.shown.text.as_bytes() {
            drop(copy);
            target.warn_of_leftovers(&target.file, &opened.sealed, observer);
            return save(target, &opened.sealed);
        }
        let problem = match opened.close(target, &edited, keys) {
            Ok(closed) => break closed,
            Err(problem) => target.blame(&problem),
        };
        if has_terminal {
            // The editor would cover the message at once.
            observer.note(&problem);
            observer.note("press Enter to go back to your edit, or Ctrl-C to discard it");
            copy.wait_for_enter()?;
        } else if refused.as_ref() == Some(&edited) {
            return Err(format!("{problem}; the editor left that as it was, so the file was not changed").into());
        } else {
            observer.note(&problem);
        }
        refused = Some(edited);
    };
    drop(copy);
    for problem in leftovers::of_removed(&opened.shown, &plain, &result.file) {
        observer.warn(&target.blame(&problem));
    }
    target.warn_of_leftovers(&plain, &result, observer);
    save(target, &result)
}

impl Opened {
    fn new(target: &Target, keys: &mut Keys) -> Result<Opened, Failure> {
        // Before the editor opens, so that nobody edits in vain.
        for secret in target.file.own_secrets() {
            let blame = |error| target.blame(&Problem::new(secret.line, format!("a changed value {error}")));
            keys.recipients(target, secret).map_err(blame)?;
        }
        let (sealed, mut seen) = (keys.rewrite(target, |job| job.encrypt())?, Seen::default());
        let shown = Job::new(&sealed.file, &mut keys.cipher(target)).open(&mut seen);
        let shown = shown.and_then(|planned| planned.carry_out(&sealed.file));
        Ok(Opened { shown: shown.map_err(|problem| target.blame(&problem))?.file, sealed, seen })
    }

    /// Checks what the user wrote. Returns it as it is, and encrypted.
    fn close(&self, target: &Target, edited: &[u8], keys: &mut Keys) -> Result<(Stored, Rewritten), Problem> {
        if edited.trim_ascii().is_empty() {
            return Err(Problem::new(None, "the text is empty"));
        }
        let mut edited = target.file.reread(edited)?;
        edited.encoding = target.file.encoding;
        refuse_escapes(&target.file, &edited)?;
        edited.obstacles().next().map_or(Ok(()), Err)?;
        let result = Job::new(&edited, &mut keys.cipher(target)).close(&self.seen)?.carry_out(&edited)?;
        self.refuse_commented_values(&edited, &result.file)?;
        Ok((edited, result))
    }

    /// Commenting out is the usual way to put a line aside, and comments are saved in plain.
    fn refuse_commented_values(&self, edited: &Stored, result: &Stored) -> Result<(), Problem> {
        fn bare(line: &str) -> &str {
            line.trim_start_matches([' ', '\t', '#']).trim_end()
        }
        let public: HashSet<&str> = self.sealed.file.text.lines().map(bare).chain(["", "stringData:"]).collect();
        let private: HashSet<&str> = self.shown.text.lines().map(bare).filter(|line| !public.contains(line)).collect();
        let is_exposed = |line: &&str| line.trim_start().starts_with('#') && private.contains(bare(line));
        // Before encryption, such a line may also be a part of a value.
        let Some(comment) = result.text.lines().find(is_exposed) else { return Ok(()) };
        let line = edited.text.lines().position(|line| line.trim() == comment.trim()).map(|index| index + 1);
        Err(Problem::new(line, "this comment holds a value, and would be saved in plain; remove it"))
    }
}

/// Only a Secret's values are encrypted. If an edit makes a Secret something else, they would be written in plain.
fn refuse_escapes(before: &Stored, after: &Stored) -> Result<(), Problem> {
    let is_new = |each: &&Lookalike| !before.lookalikes.iter().any(|known| known.identity == each.identity);
    after.lookalikes.iter().find(is_new).map_or(Ok(()), |each| {
        let message = "this is no longer a Secret that ksp encrypts, so it would be saved in plain; \
                       check its `apiVersion`, `kind` and `ksp/inject`";
        Err(Problem::new(each.line, message))
    })
}

fn save(target: &Target, result: &Rewritten) -> Result<Option<usize>, Failure> {
    match files::save([(target, &result.file)]) {
        Ok(changed) => Ok((changed > 0).then_some(result.values)),
        Err(error) => {
            let kept = keep(&target.path, &result.file.bytes()).map_err(|_| error.to_string())?;
            Err(format!("{error}; your version is kept, encrypted, in {}", kept.display()).into())
        }
    }
}

/// Saves an edit that could not take its file's place: beside that file, or else among the temporary ones.
fn keep(path: &Path, content: &[u8]) -> std::io::Result<PathBuf> {
    let mut prefix = path.file_name().unwrap_or_default().to_owned();
    prefix.push(".");
    let keep_in = |folder: &Path| {
        let mut file = tempfile::Builder::new().prefix(&prefix).suffix(".edit").tempfile_in(folder)?;
        file.write_all(content)?;
        Ok(file.keep()?.1)
    };
    keep_in(path.parent().unwrap_or(path)).or_else(|_: std::io::Error| keep_in(&std::env::temp_dir()))
}
