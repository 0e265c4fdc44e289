//! The private-key operation, which GnuPG and its agent do for us.

use std::ffi::CStr;
use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::sync::Mutex;

use gpgme::{Context, DecryptFlags, DecryptionResult, Error, PassphraseRequest, PinentryMode};
use pgp::crypto::sym::SymmetricKeyAlgorithm;
use zeroize::Zeroizing;

use super::engine::{context, explain, named_readers};
use crate::sealed::message::Message;
use crate::secrets::scheme::{DecryptError, Plaintext, Readers};
use crate::sync::lock;

const PASSPHRASE_FILE: &str = "KSP_GPG_PASSPHRASE_FILE";

pub(super) struct Agent {
    home: Option<PathBuf>,
    passphrase: Mutex<Passphrase>,
}

#[derive(Clone)]
pub(super) struct SessionKey {
    pub cipher: SymmetricKeyAlgorithm,
    pub bytes: Zeroizing<Vec<u8>>,
}

/// Who is asked when the private key is locked.
#[derive(Clone, PartialEq)]
enum Passphrase {
    Pinentry,
    Terminal,
    File(PathBuf),
}

impl Agent {
    pub fn new(home: Option<PathBuf>) -> Agent {
        let file = std::env::var_os(PASSPHRASE_FILE).filter(|path| !path.is_empty());
        let passphrase = file.map_or(Passphrase::Pinentry, |path| Passphrase::File(path.into()));
        Agent { home, passphrase: Mutex::new(passphrase) }
    }

    /// Takes the encryption off, and nothing else. Returns the packets inside, and the session key that opens the
    /// message's siblings.
    pub fn unwrap(&self, message: &Message) -> Result<(Plaintext, Option<SessionKey>), DecryptError> {
        let setting = lock(&self.passphrase);
        let passphrase = setting.clone();
        // The agent shows one pinentry at a time. Our own prompts have to take turns here.
        let turn = (passphrase == Passphrase::Terminal).then_some(setting);
        let mut content = Plaintext::new(Vec::with_capacity(message.bytes.len()));
        let result = self.run(message, &passphrase, &mut content);
        drop(turn);
        let error = match result {
            Ok(result) => return Ok((content, session_key(&result))),
            Err(error) => error,
        };
        let is = |known: &[Error]| known.iter().any(|known| known.code() == error.code());
        let reason = if is(&[Error::NO_SECKEY]) {
            return Err(DecryptError::NoKey { searched: "your keyring".into(), readers: self.readers(message) });
        } else if is(&[Error::DECRYPT_FAILED, Error::BAD_DATA, Error::NO_DATA, Error::CHECKSUM, Error::WRONG_SECKEY]) {
            return Err(DecryptError::Damaged);
        } else if is(&[Error::BAD_PASSPHRASE, Error::NO_PASSPHRASE, Error::BAD_PIN]) {
            "the passphrase is wrong".to_owned()
        } else if is(&[Error::CANCELED, Error::FULLY_CANCELED]) {
            "no passphrase was given".to_owned()
        } else if is(&[Error::INV_ENGINE, Error::UNSUPPORTED_PROTOCOL]) {
            explain(error)
        } else if let Some(home) = self.missing_home() {
            format!("the GnuPG home {} does not exist", home.display())
        } else if let Passphrase::File(path) = &passphrase {
            format!("{} (with {PASSPHRASE_FILE}={})", error.description(), path.display())
        } else if passphrase == Passphrase::Pinentry && io::stderr().is_terminal() {
            // In `ksp render | kubectl ...` GnuPG cannot find the terminal for its prompt, unless GPG_TTY is set.
            *lock(&self.passphrase) = Passphrase::Terminal;
            return self.unwrap(message);
        } else {
            let advice = format!("to unlock a key without a terminal, set {PASSPHRASE_FILE}");
            format!("{} ({advice})", explain(error))
        };
        Err(DecryptError::Refused { reason, readers: self.readers(message) })
    }

    fn run(&self, message: &Message, passphrase: &Passphrase, output: &mut Vec<u8>) -> gpgme::Result<DecryptionResult> {
        let mut context = context(self.home.as_deref())?;
        context.set_flag("export-session-key", "1")?;
        let decrypt = |context: &mut Context| context.decrypt_with_flags(&message.bytes, output, DecryptFlags::UNWRAP);
        let given = match passphrase {
            Passphrase::Pinentry => return decrypt(&mut context),
            Passphrase::Terminal => None,
            Passphrase::File(path) => Some(Zeroizing::new(std::fs::read_to_string(path)?)),
        };
        let provide = move |request: PassphraseRequest<'_>, to: &mut dyn Write| {
            let passphrase = match &given {
                Some(given) => given.clone(),
                None => {
                    let key = request.user_id_hint().unwrap_or("your key").replace(char::is_control, " ");
                    Zeroizing::new(rpassword::prompt_password(format!("Passphrase for {key}: "))?)
                }
            };
            Ok(to.write_all(passphrase.lines().next().unwrap_or_default().as_bytes())?)
        };
        context.set_pinentry_mode(PinentryMode::Loopback)?;
        context.with_passphrase_provider(provide, decrypt)
    }

    fn missing_home(&self) -> Option<PathBuf> {
        let named = std::env::var_os("GNUPGHOME").filter(|home| !home.is_empty()).map(PathBuf::from);
        self.home.clone().or(named).filter(|home| !home.is_dir())
    }

    fn readers(&self, message: &Message) -> Readers {
        named_readers(self.home.as_deref(), &message.recipients)
    }
}

/// Reads the session key, which GnuPG gives as `CIPHER:HEX`.
fn session_key(result: &DecryptionResult) -> Option<SessionKey> {
    // SAFETY: `result` holds a reference to the C struct, whose `session_key` is null or a C string that it owns.
    // The gpgme crate has no getter for this field.
    #[allow(unsafe_code)]
    let text =
        unsafe { std::ptr::NonNull::new((*result.as_raw()).session_key).map(|key| CStr::from_ptr(key.as_ptr())) }?;
    let (cipher, hex) = text.to_str().ok()?.split_once(':')?;
    let byte = |at: usize| u8::from_str_radix(hex.get(at..at + 2)?, 16).ok();
    let key: Vec<u8> = (0..hex.len()).step_by(2).map(byte).collect::<Option<_>>()?;
    let cipher = SymmetricKeyAlgorithm::from(cipher.parse::<u8>().ok()?);
    // A cipher that the `pgp` crate does not know is left to GnuPG.
    (cipher.key_size() == key.len()).then(|| SessionKey { cipher, bytes: key.into() })
}
