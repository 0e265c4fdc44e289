//! Letting the user edit a file's values in plain.

mod copy;

use std::collections::HashSet;
use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};

use self::copy::PrivateCopy;
use super::files::{self, Change};
use super::overlays::{self, Expectation};
use super::run::Failure;
use super::session::{self, Session};
use super::stored::{Lookalike, Problem, Stored};
use super::workflow::{Job, Rewritten, Seen};
use super::{generators, leftovers};
use crate::document::Document;
use crate::sealed::fields::{dotted_path, scalars};
use crate::sealed::format::Format;

/// How often an editor is run with no terminal to ask on. A script may well make a new mistake each time.
const MOST_UNATTENDED_ROUNDS: usize = 5;

/// A file as the editor shows it.
struct Opened {
    shown: Stored,
    seen: Seen,
}

impl Session<'_> {
    /// Runs the editor until what it leaves can be saved, and saves that. `secret` names a Secret to create.
    pub fn edit(&mut self, path: &Path, secret: Option<&str>) -> Result<Vec<Change>, Failure> {
        if files::is_stdin(path) {
            return Err("standard input cannot be edited, so name a file".into());
        }
        let mut changes = self.encrypt_for_editing(path, secret)?;
        let opened = self.open(&changes[0])?;
        let is_new = changes[0].target.on_disk.is_none();
        match self.edit_until_fit(&changes[0], &opened)? {
            None if is_new => return Ok(Vec::new()),
            None => super::run::fail_on(self.leftovers(
                &changes[0].target,
                &changes[0].target.file,
                &changes[0].result.file,
            ))?,
            Some(result) => {
                changes[0].result = Rewritten { values: changes[0].result.values + result.values, ..result }
            }
        }
        // A generator's file that was empty has its first ciphertext only now.
        let saved = generators::complete(&mut changes, &mut self.keys, &self.policies)
            .and_then(|()| session::save(&changes, false));
        if let Err(error) = saved {
            let kept = keep(path, &changes[0].result.file.bytes).map_err(|_| error.to_string())?;
            return Err(format!("{error}; your version is kept, encrypted, in {}", kept.display()).into());
        }
        Ok(changes)
    }

    /// The file with every value encrypted, and then what has to change with it. All that can be refused is refused
    /// here, so that nobody edits in vain.
    fn encrypt_for_editing(&mut self, path: &Path, secret: Option<&str>) -> Result<Vec<Change>, Failure> {
        let target = files::open_or_create(path, secret, None, &self.policies, self.observer)?;
        if target.file.format == Format::Nested && target.file.hints.fields.is_empty() {
            let advice = "say under `fields` in .ksp.yaml which of this file's values are secret";
            return Err(target.blame(&Problem::new(None, advice)).into());
        }
        for secret in target.file.own_secrets() {
            let blame = |error| target.blame(&Problem::new(secret.line, format!("a changed value {error}")));
            self.keys.require_recipients(&target, secret).map_err(blame)?;
        }
        self.keys.unlock([&target]);
        let mut changes = self.change_all(vec![target], "encrypting file", |job| job.encrypt())?;
        generators::complete(&mut changes, &mut self.keys, &self.policies)?;
        let others = changes[1..].iter();
        super::run::fail_on(
            others.flat_map(|other| self.leftovers(&other.target, &other.target.file, &other.result.file)),
        )?;
        overlays::compare(
            &changes,
            &Expectation { adds_a_secret: true, ..Expectation::default() },
            self.keys.written(),
        )?;
        Ok(changes)
    }

    fn open(&mut self, Change { target, result: sealed }: &Change) -> Result<Opened, Failure> {
        let mut seen = Seen::default();
        let shown = Job::new(&sealed.file, &mut self.keys.cipher(target)).open(&mut seen);
        let shown = shown.and_then(|planned| planned.carry_out(&sealed.file));
        Ok(Opened { shown: shown.map_err(|problem| target.blame(&problem))?.file, seen })
    }

    /// Returns nothing if the user leaves the text as it is.
    fn edit_until_fit(&mut self, change: &Change, opened: &Opened) -> Result<Option<Rewritten>, Failure> {
        let shown =
            if opened.shown.format == Format::Whole { &opened.shown.bytes } else { opened.shown.text.as_bytes() };
        let mut copy = PrivateCopy::new(&change.target.path, shown)?;
        let (has_terminal, mut refused) = (std::io::stdin().is_terminal(), Vec::new());
        loop {
            let edited = copy.edit()?;
            if *edited == shown {
                return Ok(None);
            }
            let problem = match self.close(change, opened, &edited) {
                Ok(result) => return Ok(Some(result)),
                Err(problem) => problem,
            };
            if has_terminal {
                // The editor would cover the message at once.
                self.observer.note(&problem);
                self.observer.note("press Enter to go back to your edit, or Ctrl-C to discard it");
                copy.wait_for_enter()?;
            } else if refused.last() == Some(&edited) || refused.len() + 1 == MOST_UNATTENDED_ROUNDS {
                return Err(format!("{problem}; the editor did not mend that, so the file was not changed").into());
            } else {
                self.observer.note(&problem);
            }
            refused.push(edited);
        }
    }

    /// Checks what the user wrote, and encrypts it.
    fn close(
        &mut self,
        Change { target, result: sealed }: &Change,
        opened: &Opened,
        edited: &[u8],
    ) -> Result<Rewritten, String> {
        let mut encrypt = || {
            if edited.trim_ascii().is_empty() {
                return Err(Problem::new(None, "the text is empty"));
            }
            let mut edited = target.file.reread(edited)?;
            if edited.format != Format::Whole {
                edited = edited.reread(&target.file.encoding.encode(&edited.text))?;
            }
            refuse_escapes(&target.file, &edited)?;
            edited.obstacles().next().map_or(Ok(()), Err)?;
            let result = Job::new(&edited, &mut self.keys.cipher(target)).close(&opened.seen)?.carry_out(&edited)?;
            opened.refuse_commented_lines(&sealed.file, &edited, &result.file)?;
            opened.refuse_moved_fields(&edited)?;
            Ok((edited, result))
        };
        let (plain, result) = encrypt().map_err(|problem| target.blame(&problem))?;
        let of_old_values = leftovers::copies(&opened.shown, &result.file).refusals;
        let refusals = self
            .leftovers(target, &plain, &result.file)
            .into_iter()
            .chain(of_old_values.iter().map(|each| target.blame(each)));
        refusals.into_iter().next().map_or(Ok(result), Err)
    }
}

impl Opened {
    /// Commenting out is the usual way to put a line aside, even one from the middle of a value.
    fn refuse_commented_lines(&self, sealed: &Stored, edited: &Stored, result: &Stored) -> Result<(), Problem> {
        fn bare(line: &str) -> &str {
            line.trim_start_matches([' ', '\t', '#']).trim_end()
        }
        let public: HashSet<&str> = sealed.text.lines().map(bare).chain(["", "stringData:"]).collect();
        let private: HashSet<&str> = self.shown.text.lines().map(bare).filter(|line| !public.contains(line)).collect();
        let is_exposed = |line: &&str| line.trim_start().starts_with('#') && private.contains(bare(line));
        // Before encryption, such a line may also be a part of a value.
        let Some(comment) = result.text.lines().find(is_exposed) else { return Ok(()) };
        let line = edited.text.lines().position(|line| line.trim() == comment.trim()).map(|index| index + 1);
        Err(Problem::new(line, "this comment holds a value, and would be saved in plain; remove it"))
    }

    /// In a nested file, a secret that is renamed or moved may no longer be among the `fields`.
    fn refuse_moved_fields(&self, edited: &Stored) -> Result<(), Problem> {
        if edited.format != Format::Nested {
            return Ok(());
        }
        let public_fields = |file: &Stored| -> Vec<(String, String)> {
            let documents = Document::parse(&file.text).unwrap_or_default();
            let nodes = documents
                .iter()
                .flat_map(|document| scalars(document.root()))
                .filter(|node| !file.hints.fields.select(*node));
            nodes
                .map(|node| (dotted_path(node), node.as_str().or(node.as_written()).unwrap_or_default().to_owned()))
                .collect()
        };
        let entries = |file: &Stored| -> HashSet<(String, String)> {
            file.secrets.iter().flat_map(|secret| secret.texts()).collect()
        };
        let (shown, kept) = (entries(&self.shown), entries(edited));
        let gone: HashSet<&String> = shown.difference(&kept).map(|(_, text)| text).collect();
        let before: HashSet<(String, String)> = public_fields(&self.shown).into_iter().collect();
        let moved = public_fields(edited).into_iter().find(|field| gone.contains(&field.1) && !before.contains(field));
        moved.map_or(Ok(()), |(path, _)| {
            Err(Problem::new(
                None,
                format!("`{path}` has a secret's value, and is not among the `fields` in .ksp.yaml"),
            ))
        })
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
