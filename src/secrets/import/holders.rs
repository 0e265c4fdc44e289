//! The keys that sops encrypts to, as `.sops.yaml` or a file's own metadata names them.

use std::collections::BTreeSet;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Holders {
    pub age: Vec<String>,
    /// Fingerprints.
    pub pgp: Vec<String>,
    /// Keys in a cloud's key service or in Vault.
    pub services: Vec<String>,
    /// With several groups, it takes a key of more than one to read a file.
    pub groups: usize,
}

const SERVICES: [&str; 7] =
    ["kms", "gcp_kms", "azure_keyvault", "azure_kv", "hc_vault", "hc_vault_transit_uri", "hckms"];
/// The fields of an entry that name its key. The others are options, or the wrapped data key.
const NAMING_FIELDS: [&str; 8] =
    ["recipient", "fp", "arn", "resource_id", "vault_url", "vaultUrl", "vault_address", "key_id"];

impl Holders {
    /// Reads a rule or a file's metadata, given as dotted paths and their values.
    pub fn read(settings: &[(String, String)]) -> Holders {
        let (mut holders, mut groups) = (Holders::default(), BTreeSet::new());
        for (path, value) in settings {
            let steps: Vec<&str> = path.split('.').collect();
            if let ["key_groups", group, ..] = steps[..] {
                groups.insert(group);
            }
            let mut names = steps.iter().rev().filter(|step| step.parse::<usize>().is_err());
            let list = match names.find(|step| !NAMING_FIELDS.contains(step)).copied().unwrap_or_default() {
                "age" => &mut holders.age,
                "pgp" => &mut holders.pgp,
                kind if SERVICES.contains(&kind) => &mut holders.services,
                _ => continue,
            };
            for name in value.split([',', '\n']).map(str::trim).filter(|name| !name.is_empty()) {
                if !list.iter().any(|known| known == name) {
                    list.push(name.to_owned());
                }
            }
        }
        holders.pgp.iter_mut().for_each(|fingerprint| fingerprint.retain(|c| c != ' '));
        Holders { groups: groups.len(), ..holders }
    }
}
