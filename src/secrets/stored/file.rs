//! Reading a file of any format, and writing it back.

use std::path::Path;

use super::secret::{Lines, Lookalike, Plan, Problem, Secret, unsure};
use super::{flat, generator, manifest, nested, whole};
use crate::sealed::format::{Format, Hints};
use crate::sealed::message::Message;
use crate::sealed::{Scheme, conflict, dotenv};
use crate::yaml::{self, Encoding};

pub(crate) struct Stored {
    pub format: Format,
    pub bytes: Vec<u8>,
    /// Empty if the file is one value as a whole.
    pub text: String,
    pub encoding: Encoding,
    pub hints: Hints,
    /// In the order of the file. A file without Kubernetes objects is one Secret without a name.
    pub secrets: Vec<Secret>,
    pub lookalikes: Vec<Lookalike>,
}

impl Stored {
    /// `path` only helps to tell the format.
    pub fn read(path: &Path, bytes: &[u8], hints: &Hints) -> Result<Stored, Problem> {
        Stored::read_as(Format::of(path, &yaml::decode(bytes).text, hints), bytes, hints)
    }

    pub fn read_as(format: Format, bytes: &[u8], hints: &Hints) -> Result<Stored, Problem> {
        let mut file =
            if format == Format::Whole { Stored::empty(bytes, hints) } else { Stored::unparsed(bytes, hints)? };
        let (text, lines) = (&file.text, Lines::of(&file.text));
        file.secrets = match format {
            Format::Manifests => {
                let (secrets, lookalikes) = manifest::read(text, &lines)?;
                file.lookalikes = lookalikes;
                secrets
            }
            Format::Json => vec![flat::read_json(text, &lines)?],
            Format::Env => vec![flat::read_env(text, file.encoding)?],
            Format::Generators => generator::read(text, &lines)?,
            Format::Nested => nested::read(text, &lines, &hints.fields)?,
            Format::Whole => vec![whole::read(bytes)],
        };
        Ok(Stored { format, ..file })
    }

    /// A text that is not looked into, and so has no Secrets.
    pub fn unparsed(bytes: &[u8], hints: &Hints) -> Result<Stored, Problem> {
        let yaml::Decoded { text, encoding, damaged_at } = yaml::decode(bytes);
        if let Some(offset) = damaged_at {
            let message = "this line is not valid UTF-8, so a value would change; save the file as UTF-8";
            return Err(Problem::new(Lines::of(&text).at(offset), message));
        }
        // In UTF-16 and UTF-32, one of the first four bytes of any of these formats is zero.
        if text.chars().take(4).any(|c| c == '\0') {
            return Err(Problem::new(1, "this is binary, or UTF-16 without a byte order mark; save it as UTF-8"));
        }
        if let Some(found) = conflict::find(&text) {
            return Err(Problem::new(
                Lines::of(&text).at(found.offset),
                format!("{}; {}", found.message, conflict::HELP),
            ));
        }
        Ok(Stored { text, encoding, ..Stored::empty(bytes, hints) })
    }

    fn empty(bytes: &[u8], hints: &Hints) -> Stored {
        let (text, secrets, lookalikes) = Default::default();
        let (format, encoding) = (Format::Manifests, Encoding::Utf8);
        Stored { format, bytes: bytes.to_vec(), text, encoding, hints: hints.clone(), secrets, lookalikes }
    }

    /// Reads another version of this file.
    pub fn reread(&self, bytes: &[u8]) -> Result<Stored, Problem> {
        Stored::read_as(self.format, bytes, &self.hints)
    }

    /// The file with each Secret written to its plan, if it has one. The result has been read back, and holds
    /// exactly what this file holds but for the planned changes.
    pub fn rewrite(&self, plans: &[Option<Plan>]) -> Result<Stored, Problem> {
        let text = match (self.format, plans) {
            _ if plans.iter().all(Option::is_none) => return self.reread(&self.bytes),
            (Format::Manifests, _) => Some(manifest::rewrite(&self.text, &self.secrets, plans)?),
            (Format::Json, [Some(plan)]) => flat::rewrite_json(&self.text, plan),
            (Format::Env, [Some(plan)]) => flat::rewrite_env(&self.text, plan),
            (Format::Generators, _) => generator::rewrite(&self.text, plans),
            (Format::Nested, _) => nested::rewrite(&self.text, &self.secrets, plans),
            (Format::Whole, [Some(plan)]) => return self.reread(&whole::rewrite(plan).ok_or_else(|| unsure(None))?),
            _ => None,
        };
        self.reread(&self.encoding.encode(&text.ok_or_else(|| unsure(None))?))
    }

    /// The Secrets whose values are ksp's to encrypt.
    pub fn own_secrets(&self) -> impl Iterator<Item = &Secret> {
        self.secrets.iter().filter(|secret| secret.managed_by.is_none())
    }

    pub fn has_plain_values(&self) -> bool {
        self.own_secrets().flat_map(|secret| &secret.entries).any(|entry| !entry.is_ciphertext())
    }

    /// That of the first encrypted value.
    pub fn scheme(&self) -> Option<Scheme> {
        let mut entries = self.own_secrets().flat_map(|secret| &secret.entries);
        entries.find_map(|entry| Some(Message::read(entry.text.as_bytes()).ok()?.scheme))
    }

    /// What the user has to mend before this file can be rewritten.
    pub fn obstacles(&self) -> impl Iterator<Item = Problem> {
        let message =
            "this looks like a Secret, and its values would stay readable; write `kind: Secret` and `apiVersion: v1`";
        let mistyped =
            self.lookalikes.iter().filter(|each| each.is_mistyped).map(move |each| Problem::new(each.line, message));
        self.own_secrets().flat_map(|secret| secret.obstacles.clone()).chain(mistyped)
    }

    /// The comments that hold a value.
    pub fn exposed(&self) -> Vec<Problem> {
        let exposed = match self.format {
            Format::Manifests => manifest::exposed(&self.text),
            format => crate::check::secrets::exposed_by(&self.text, format, &self.hints),
        };
        let lines = Lines::of(&self.text);
        exposed
            .iter()
            .map(|each| Problem::new(lines.of_span(Some(each.span)), format!("{}; {}", each.message, each.help)))
            .collect()
    }

    /// `plaintext` as this format writes it where it writes text, if it can.
    pub fn as_text<'a>(&self, plaintext: &'a [u8]) -> Option<&'a str> {
        str::from_utf8(plaintext).ok().filter(|text| match self.format {
            Format::Env => dotenv::can_hold(text),
            // A zero byte shows that a value is binary, although it is valid UTF-8.
            Format::Manifests => !text.contains('\0'),
            Format::Json | Format::Generators | Format::Nested | Format::Whole => true,
        })
    }
}
