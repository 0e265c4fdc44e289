//! The private-key operation, which GnuPG and its agent do for us.

use std::ffi::CStr;
use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use gpgme::{Context, DecryptionResult, Error, PassphraseRequest, PinentryMode};
use pgp::composed::PlainSessionKey;
use zeroize::Zeroizing;

use super::decrypt::{DecryptError, Readers};
use super::{PLAINTEXT_LIMIT, Plaintext, context, explain};
use crate::sealed::message::Message;

const PASSPHRASE_FILE: &str = "KSP_GPG_PASSPHRASE_FILE";

pub(super) struct Agent {
    home: Option<PathBuf>,
    passphrase: Passphrase,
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
        Agent { home, passphrase: file.map_or(Passphrase::Pinentry, |path| Passphrase::File(path.into())) }
    }

    /// Returns the plaintext, and the session key that opens the message's siblings.
    pub fn decrypt(&mut self, message: &Message) -> Result<(Plaintext, Option<PlainSessionKey>), DecryptError> {
        let mut output = Limited::default();
        let error = match self.run(message, &mut output) {
            Ok(result) => return Ok((output.bytes, session_key(&result))),
            Err(_) if output.overflowed => return Err(DecryptError::TooLarge),
            Err(error) => error,
        };
        let is = |known: &[Error]| known.iter().any(|known| known.code() == error.code());
        let reason = if is(&[Error::NO_SECKEY]) {
            return Err(DecryptError::NoKey(self.readers(message)));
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
        } else if let Passphrase::File(path) = &self.passphrase {
            format!("{} (with {PASSPHRASE_FILE}={})", error.description(), path.display())
        } else if self.passphrase == Passphrase::Pinentry && io::stderr().is_terminal() {
            // In `ksp render | kubectl ...` GnuPG cannot find the terminal for its prompt, unless GPG_TTY is set.
            self.passphrase = Passphrase::Terminal;
            return self.decrypt(message);
        } else {
            let advice = format!("to unlock a key without a terminal, set {PASSPHRASE_FILE}");
            format!("{} ({advice})", explain(error))
        };
        Err(DecryptError::Refused { reason, readers: self.readers(message) })
    }

    fn run(&self, message: &Message, output: &mut Limited) -> gpgme::Result<DecryptionResult> {
        let mut context = context(self.home.as_deref())?;
        context.set_flag("export-session-key", "1")?;
        let output = gpgme::Data::from_writer(output).map_err(|error| error.error())?;
        let decrypt = |context: &mut Context| context.decrypt(&message.bytes, output);
        let given = match &self.passphrase {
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
        Readers::look_up(self.home.as_deref(), message.key_ids().into_iter())
    }
}

/// Takes GnuPG's output, and stops it at the limit.
#[derive(Default)]
struct Limited {
    bytes: Plaintext,
    overflowed: bool,
}

impl Write for Limited {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.overflowed |= self.bytes.len() + bytes.len() > PLAINTEXT_LIMIT;
        if self.overflowed { Err(io::Error::from_raw_os_error(libc::EFBIG)) } else { self.bytes.write(bytes) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Reads the session key, which GnuPG gives as `CIPHER:HEX`.
fn session_key(result: &DecryptionResult) -> Option<PlainSessionKey> {
    // SAFETY: `result` holds a reference to the C struct, whose `session_key` is null or a C string that it owns.
    // The gpgme crate has no getter for this field.
    #[allow(unsafe_code)]
    let text =
        unsafe { std::ptr::NonNull::new((*result.as_raw()).session_key).map(|key| CStr::from_ptr(key.as_ptr())) }?;
    let (cipher, hex) = text.to_str().ok()?.split_once(':')?;
    let byte = |at: usize| u8::from_str_radix(hex.get(at..at + 2)?, 16).ok();
    let key: Vec<u8> = (0..hex.len()).step_by(2).map(byte).collect::<Option<_>>()?;
    Some(PlainSessionKey::V3_4 { sym_alg: cipher.parse::<u8>().ok()?.into(), key: key.into() })
}
