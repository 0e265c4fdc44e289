//! Writing age files whose header names their readers.

use std::collections::HashSet;
use std::io::Write;
use std::rc::Rc;

use age_core::format::{FileKey, Stanza};

use super::prompt::Prompt;
use crate::sealed::age::{OWN_STANZA, has_identity, id, is_grease};
use crate::secrets::run::Failure;
use crate::secrets::scheme::Encrypt;

/// An age recipient that can be encrypted to.
#[derive(Clone)]
pub(in crate::secrets) struct Recipient {
    /// As it was written.
    pub text: String,
    key: Rc<dyn age::Recipient>,
}

impl Recipient {
    pub fn parse(text: &str) -> Result<Recipient, String> {
        fn native<R: age::Recipient + std::str::FromStr + 'static>(text: &str) -> Option<Rc<dyn age::Recipient>> {
            Some(Rc::new(text.parse::<R>().ok()?))
        }
        if has_identity(text) {
            return Err("it must stay out of the repository; `age-keygen -y` prints its recipient".into());
        }
        let parsers = [
            native::<age::x25519::Recipient>,
            native::<age::pq::Recipient>,
            native::<age::tag::Recipient>,
            native::<age::tagpq::Recipient>,
            native::<age::ssh::Recipient>,
        ];
        let key = match (parsers.iter().find_map(|parse| parse(text)), text.parse::<age::plugin::Recipient>()) {
            (Some(key), _) => key,
            (None, Ok(recipient)) => {
                let name = recipient.plugin().to_owned();
                let plugin = age::plugin::RecipientPluginV1::new(&name, &[recipient], &[], Prompt);
                Rc::new(plugin.map_err(|_| format!("it needs the program age-plugin-{name}, which is not on PATH"))?)
            }
            _ if text.starts_with("age1") => return Err("it is not a valid age recipient".into()),
            _ => return Err("of ssh keys, age takes only ssh-ed25519, and ssh-rsa with 2048 bits or more".into()),
        };
        Ok(Recipient { text: text.to_owned(), key })
    }
}

pub(in crate::secrets) struct Encryptor(pub Vec<Recipient>);

impl Encrypt for Encryptor {
    fn encrypt(&mut self, plaintext: &[u8]) -> Result<Vec<u8>, Failure> {
        let header = Header { recipients: &self.0, length: plaintext.len() };
        let encryptor =
            age::Encryptor::with_recipients(std::iter::once(&header as _)).map_err(|error| match error {
                age::EncryptError::IncompatibleRecipients { .. } => {
                    "age does not mix post-quantum recipients with others, which would undo their protection".to_owned()
                }
                other => other.to_string(),
            })?;
        let mut writer = encryptor.wrap_output(Vec::new())?;
        writer.write_all(plaintext)?;
        Ok(writer.finish()?)
    }
}

/// All the recipients as one, which adds ksp's own stanza to theirs.
struct Header<'a> {
    recipients: &'a [Recipient],
    length: usize,
}

impl age::Recipient for Header<'_> {
    fn wrap_file_key(&self, file_key: &FileKey) -> Result<(Vec<Stanza>, HashSet<String>), age::EncryptError> {
        let (mut stanzas, mut shared_labels, mut args) = (Vec::new(), None, vec![self.length.to_string()]);
        for recipient in self.recipients {
            let (own, labels) = recipient.key.wrap_file_key(file_key)?;
            let shared: &HashSet<String> = shared_labels.get_or_insert_with(|| labels.clone());
            if *shared != labels {
                return Err(age::EncryptError::IncompatibleRecipients { l_labels: shared.clone(), r_labels: labels });
            }
            // An ssh key's stanza names it already.
            let anonymous = own.iter().filter(|stanza| !stanza.tag.starts_with("ssh-") && !is_grease(&stanza.tag));
            args.extend(anonymous.map(|_| id(&recipient.text)));
            stanzas.extend(own);
        }
        stanzas.push(Stanza { tag: OWN_STANZA.into(), args, body: Vec::new() });
        Ok((stanzas, shared_labels.unwrap_or_default()))
    }
}
