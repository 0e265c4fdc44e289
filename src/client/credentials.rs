//! Which of a user's credentials are presented, by the precedence of client-go's `transport`.

use std::sync::Arc;
use std::time::{Duration, Instant};

use http::HeaderValue;
use rustls::sign::CertifiedKey;

use super::kubeconfig::{Cluster, User, file_or_data, is_set};
use super::plugin::{ExecCredential, Plugins};
use super::tls;
use crate::document::encode_base64;

/// A token or a certificate in a file may be rotated. kubectl reads a token file again after as long.
const FILE_LIFETIME: Duration = Duration::from_secs(60);

#[derive(Default)]
pub(super) struct Credentials {
    pub authorization: Option<HeaderValue>,
    pub identity: Option<Arc<CertifiedKey>>,
    from_plugin: Option<Arc<ExecCredential>>,
    read_again_at: Option<Instant>,
}

impl Credentials {
    /// It may run a plugin, and so block.
    pub fn of(user: &User, cluster: &Cluster, plugins: &Plugins) -> Result<Credentials, String> {
        if user.exec.is_some() && user.auth_provider.is_some() {
            return Err("it has both exec and auth-provider: remove one".into());
        }
        let has_password = !user.username.is_empty();
        let authorization = match token(user)? {
            Some(_) if has_password => return Err("it has both a token and a username: remove one".into()),
            Some(token) => Some(bearer(&token)?),
            None if has_password => {
                let pair = format!("{}:{}", user.username, user.password);
                Some(header(format!("Basic {}", encode_base64(pair.as_bytes())))?)
            }
            None => provider_token(user)?.map(|token| bearer(token)).transpose()?,
        };
        let identity = identity(user)?;

        // Any other credential wins over a plugin, which is then not run.
        if let (Some(exec), None, None) = (&user.exec, &authorization, &identity) {
            let credential = plugins.credential(exec, cluster)?;
            return Ok(Credentials {
                authorization: (!credential.token.is_empty()).then(|| bearer(&credential.token)).transpose()?,
                identity: credential.identity.clone(),
                from_plugin: Some(credential),
                read_again_at: None,
            });
        }
        let has_files = is_set(&user.token_file) || is_set(&user.client_certificate);
        let read_again_at = has_files.then(|| Instant::now() + FILE_LIFETIME);
        Ok(Credentials { authorization, identity, from_plugin: None, read_again_at })
    }

    pub fn are_valid(&self) -> bool {
        self.read_again_at.is_none_or(|end| Instant::now() < end)
            && self.from_plugin.as_deref().is_none_or(ExecCredential::is_valid)
    }

    pub fn mark_refused(&self) {
        if let Some(credential) = &self.from_plugin {
            credential.mark_refused();
        }
    }
}

/// The token file wins, and `token` stands in for one that cannot be used.
fn token(user: &User) -> Result<Option<String>, String> {
    let inline = Some(user.token.clone()).filter(|token| !token.is_empty());
    if !is_set(&user.token_file) {
        return Ok(inline);
    }
    let file = user.token_file.display();
    match std::fs::read_to_string(&user.token_file) {
        Ok(token) if !token.trim().is_empty() => Ok(Some(token.trim().to_owned())),
        _ if inline.is_some() => Ok(inline),
        Ok(_) => Err(format!("its token file {file} is empty")),
        Err(error) => Err(format!("cannot read {file}: {error}")),
    }
}

/// The token that an `auth-provider` has left in the kubeconfig.
fn provider_token(user: &User) -> Result<Option<&String>, String> {
    let Some(provider) = &user.auth_provider else { return Ok(None) };
    let mut tokens = ["id-token", "access-token"].into_iter().filter_map(|key| provider.config.get(key));
    let token = tokens.find(|token| !token.is_empty());
    token.map(Some).ok_or_else(|| format!("its auth-provider {:?} has no token: run kubectl once", provider.name))
}

fn identity(user: &User) -> Result<Option<Arc<CertifiedKey>>, String> {
    let chain = file_or_data("client-certificate", &user.client_certificate, &user.client_certificate_data)?;
    let Some(chain) = chain else { return Ok(None) };
    let key = file_or_data("client-key", &user.client_key, &user.client_key_data)?;
    tls::identity(&chain, &key.unwrap_or_default()).map(Some)
}

fn bearer(token: &str) -> Result<HeaderValue, String> {
    header(format!("Bearer {token}"))
}

fn header(value: String) -> Result<HeaderValue, String> {
    let mut value = HeaderValue::try_from(value).map_err(|_| "its token has a line break or a control character")?;
    value.set_sensitive(true);
    Ok(value)
}
