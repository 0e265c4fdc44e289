//! Talking to GnuPG.

use std::path::Path;

use gpgme::{Context, Error, ExportMode, Key, Protocol};
use tempfile::TempDir;

use crate::sealed::Reader;
use crate::secrets::scheme::Readers;

/// A connection to GnuPG, in the given home or else the user's. It never reaches for the network.
pub(super) fn context(home: Option<&Path>) -> gpgme::Result<Context> {
    let mut context = Context::from_protocol(Protocol::OpenPgp)?;
    context.set_offline(true);
    if let Some(home) = home {
        context.set_engine_home_dir(home.as_os_str().as_encoded_bytes())?;
    }
    Ok(context)
}

/// An error of GnuPG's, in words that tell a user what is wrong.
pub(super) fn explain(error: Error) -> String {
    if [Error::INV_ENGINE, Error::UNSUPPORTED_PROTOCOL].iter().any(|known| known.code() == error.code()) {
        return "GnuPG is not installed, or `gpg` is not on PATH".into();
    }
    format!("GnuPG says \"{}\"", error.description())
}

/// The first user id of a key, such as `Ops <ops@example.com>`.
pub(super) fn user_of(key: &Key) -> String {
    key.user_ids().find_map(|user| Some(user.id_raw()?.to_string_lossy().into_owned())).unwrap_or_default()
}

/// Finds the owners of OpenPGP keys in the keyring of the GnuPG home `home`, or else in the user's.
pub(in crate::secrets) fn named_readers(home: Option<&Path>, readers: &[Reader]) -> Readers {
    let owner = |reader: &Reader| match reader {
        Reader::Gpg(id) => context(home).ok()?.get_key(format!("0x{id}")).ok().map(|key| user_of(&key)),
        _ => None,
    };
    Readers(readers.iter().map(|reader| (reader.clone(), owner(reader))).collect())
}

/// The armored public key that the user's keyring has for a fingerprint.
pub(in crate::secrets) fn export(fingerprint: &str) -> Option<Vec<u8>> {
    let (mut context, mut armor) = (context(None).ok()?, Vec::new());
    let key = context.get_key(fingerprint).ok()?;
    context.set_armor(true);
    context.export_keys([&key], ExportMode::MINIMAL, &mut armor).ok().map(|()| armor)
}

/// A keyring that lasts for one job, so that nothing is imported into the user's.
pub(super) struct Scratch {
    pub context: Context,
    _home: TempDir,
}

impl Scratch {
    pub fn new() -> gpgme::Result<Scratch> {
        let home = tempfile::Builder::new().prefix("ksp-keyring-").tempdir()?;
        let options = home.path().join("gpg.conf");
        // Public keys need no agent, and one that was started would outlive the folder.
        std::fs::write(options, "no-autostart\ntrust-model always\n")?;
        Ok(Scratch { context: context(Some(home.path()))?, _home: home })
    }
}
