//! Comparing those who can read a value with those who should.

use super::age;
use super::framing::Reader;
use super::key_file::{BadKeyFile, KeyFile, RecipientsFile};
use crate::document::quoted;

/// The recipients of a path.
#[derive(Debug, Default)]
pub(crate) struct Team {
    pub members: Vec<Member>,
    /// How many more there are that only a keyring could tell the key ids of.
    pub in_keyring: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct Member {
    pub name: String,
    /// What a message may call them by: an OpenPGP key has several subkeys.
    pub readers: Vec<Reader>,
}

/// How a value's readers differ from a team.
pub(crate) struct Difference {
    /// Someone outside the team can read it.
    pub is_leak: bool,
    /// Completes "this value ...".
    pub predicate: String,
}

impl Member {
    pub fn of_age(recipient: &str) -> Member {
        Member { name: age::short_name(recipient), readers: vec![Reader::Age(age::id(recipient))] }
    }

    /// Everyone whose public key a file holds.
    pub fn all_in(content: &[u8]) -> Result<Vec<Member>, BadKeyFile> {
        let of_gpg = |file: KeyFile| {
            let keys = file.keys.into_iter();
            keys.map(|key| Member { name: key.user, readers: key.ids.into_iter().map(Reader::Gpg).collect() }).collect()
        };
        Ok(match RecipientsFile::read(content)? {
            RecipientsFile::Gpg(file) => of_gpg(file),
            RecipientsFile::Age(recipients) => recipients.iter().map(|each| Member::of_age(each)).collect(),
        })
    }
}

impl Team {
    /// The name of the member that `reader` is.
    pub fn name_of(&self, reader: &Reader) -> Option<&str> {
        self.members.iter().find(|member| member.readers.contains(reader)).map(|member| member.name.as_str())
    }

    pub fn difference(&self, readers: &[Reader]) -> Option<Difference> {
        let missing = self.members.iter().filter(|member| !member.readers.iter().any(|own| readers.contains(own)));
        let missing: Vec<String> = missing.map(|member| quoted(&member.name)).collect();
        let others: Vec<&Reader> = readers.iter().filter(|reader| self.name_of(reader).is_none()).collect();
        let count = |is_counted: fn(&Reader) -> bool| others.iter().filter(|reader| is_counted(reader)).count();
        let unnamed = count(|reader| *reader == Reader::Unnamed);
        let gpg_keys = count(|reader| matches!(reader, Reader::Gpg(_)));
        // An unnamed reader may be a member who seems to be missing, and any OpenPGP key one of the keyring's.
        let is_leak = others.len() > unnamed + gpg_keys
            || gpg_keys > self.in_keyring
            || unnamed + gpg_keys > self.in_keyring + missing.len();

        let mut faults = Vec::new();
        if !missing.is_empty() && unnamed == 0 {
            faults.push(format!("cannot be read by {}", missing.join(", ")));
        }
        if is_leak && (self.in_keyring == 0 || gpg_keys < others.len()) {
            let others: Vec<String> = others.iter().map(ToString::to_string).collect();
            faults.push(format!("can be read by {}, whom .ksp.yaml does not list", others.join(", ")));
        } else if unnamed > 0 {
            faults.push("does not name its recipients, so they cannot be compared with those in .ksp.yaml".into());
        } else if gpg_keys != self.in_keyring {
            let (has, listed) = (readers.len(), self.in_keyring + self.members.len());
            faults
                .push(format!("has {has} recipient{} where .ksp.yaml lists {listed}", if has == 1 { "" } else { "s" }));
        }
        (!faults.is_empty()).then(|| Difference { is_leak, predicate: faults.join(", and ") })
    }
}
