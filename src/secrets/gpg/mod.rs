//! OpenPGP: GnuPG for keyrings and private keys, and the `pgp` crate for the work that is done once for each value.

mod agent;
mod decrypt;
mod encrypt;
mod recipient;

pub use decrypt::Gpg;
pub(crate) use decrypt::{DecryptError, Readers};
pub(crate) use encrypt::Encryptor;
pub(crate) use recipient::{Recipient, resolve};

/// The bytes of a value, which are wiped when they are dropped.
pub(crate) type Plaintext = zeroize::Zeroizing<Vec<u8>>;

/// The most bytes that one value, or one Secret, may decrypt to. A cluster stores a quarter of this. The limit is
/// there because a compressed message can grow by a factor of millions.
pub(crate) const PLAINTEXT_LIMIT: usize = 4 << 20;

/// How many bytes decompression may add to all the values of one command's run.
const GROWTH_LIMIT: usize = 32 << 20;

/// A connection to GnuPG, in the given home or else the user's. It never reaches for the network.
fn context(home: Option<&std::path::Path>) -> gpgme::Result<gpgme::Context> {
    let mut context = gpgme::Context::from_protocol(gpgme::Protocol::OpenPgp)?;
    context.set_offline(true);
    if let Some(home) = home {
        context.set_engine_home_dir(home.as_os_str().as_encoded_bytes())?;
    }
    Ok(context)
}

/// An error of GnuPG's, in words that tell a user what is wrong.
fn explain(error: gpgme::Error) -> String {
    if [gpgme::Error::INV_ENGINE, gpgme::Error::UNSUPPORTED_PROTOCOL].iter().any(|known| known.code() == error.code()) {
        return "GnuPG is not installed, or `gpg` is not on PATH".into();
    }
    format!("GnuPG says \"{}\"", error.description())
}

/// The first user id of a key, such as `Ops <ops@example.com>`.
fn user_of(key: &gpgme::Key) -> String {
    key.user_ids().find_map(|user| Some(user.id_raw()?.to_string_lossy().into_owned())).unwrap_or_default()
}
