//! From one file's plaintext to ksp's form of it.

use std::collections::{BTreeSet, HashSet};

use super::sops_file::SopsFile;
use crate::document::{Document, Node};
use crate::sealed::comments;
use crate::sealed::fields::{Fields, dotted_path, scalars};
use crate::sealed::format::{Format, Hints};
use crate::sealed::marker::SECTIONS;
use crate::secrets::files::Change;
use crate::secrets::keys::Keys;
use crate::secrets::stored::{Problem, Secret, Stored};
use crate::secrets::workflow::{Cipher, Job};

/// What an encrypted comment begins with.
const ENCRYPTED_COMMENT: &str = "# encrypted: ";

/// The format that a file will have, and for a nested one the `fields` that take all that sops had encrypted.
pub(super) fn format_of(file: &SopsFile, plain: &[u8], hints: &Hints) -> Result<(Format, Vec<String>), Problem> {
    let text = String::from_utf8_lossy(plain);
    let format = match file.store {
        _ if hints.input.is_some() => Format::of(&file.path, &text, hints),
        "binary" | "ini" => Format::Whole,
        "dotenv" => Format::Env,
        _ => Format::Nested,
    };
    if format != Format::Nested {
        return Ok((format, Vec::new()));
    }
    let documents = Document::parse(&text)?;
    let encrypted = file.encrypted_fields(&documents);
    if hints.is_kustomization || documents.iter().any(|each| !each.kind().is_empty() && !each.api_version().is_empty())
    {
        return match encrypted.iter().find(|field| !is_in_secret(**field)) {
            None => Ok((Format::Manifests, Vec::new())),
            Some(field) => Err(Problem::new(
                None,
                format!(
                    "sops has encrypted `{}` of a {}, and ksp decrypts only Secrets; move it into one, or name only the other paths",
                    dotted_path(*field),
                    Some(field.document().kind()).filter(|kind| !kind.is_empty()).unwrap_or("document"),
                ),
            )),
        };
    }
    let all: Vec<Node<'_>> =
        documents.iter().flat_map(|each| scalars(each.root())).filter(|node| node.as_str() != Some("")).collect();
    let is_flat = file.store == "json"
        && documents[0].root().is_map()
        && documents[0].root().children().all(|value| value.as_str().is_some());
    if is_flat && all.len() == encrypted.len() {
        return Ok((Format::Json, Vec::new()));
    }
    let as_in_sops = [
        file.setting("encrypted_regex").map(|expression| format!("/{expression}/")),
        file.setting("encrypted_suffix").map(|suffix| format!("*{suffix}")),
        (all.len() == encrypted.len()).then(|| "*".to_owned()),
    ];
    let takes_all = |patterns: &Vec<String>| {
        Fields::try_from(patterns.clone()).is_ok_and(|fields| encrypted.iter().all(|node| fields.select(*node)))
    };
    let one_by_one = || encrypted.iter().map(|node| format!(".{}", dotted_path(*node))).collect();
    Ok((
        Format::Nested,
        as_in_sops.into_iter().flatten().map(|pattern| vec![pattern]).find(takes_all).unwrap_or_else(one_by_one),
    ))
}

fn is_in_secret(field: Node<'_>) -> bool {
    let root = field.document().root();
    let is_list_of_secrets = root.get("kind").str().ends_with("List")
        && root.get("items").items().all(|item| item.get("kind").str() == "Secret");
    field.document().is_secret() || is_list_of_secrets
}

/// The fields of Secrets that sops kept encrypted, and that are readable in a manifest of ksp's.
pub(super) fn published_fields(file: &SopsFile, plain: &Stored) -> BTreeSet<String> {
    let documents =
        if plain.format == Format::Manifests { Document::parse(&plain.text).unwrap_or_default() } else { Vec::new() };
    let is_value = |field: &Node<'_>| field.parent().is_some_and(|parent| SECTIONS.contains(&parent.key()));
    let fields = file.encrypted_fields(&documents).into_iter().filter(|field| !is_value(field));
    fields.map(dotted_path).filter(|path| !["apiVersion", "kind"].contains(&path.as_str())).collect()
}

/// Encrypts each comment that does not stand in the sops file as it is, and returns how many those are.
pub(super) fn encrypt_comments(
    file: &SopsFile,
    Change { target, result }: &mut Change,
    keys: &mut Keys,
) -> Result<usize, Problem> {
    let comments_of = |text: &str| match result.file.format {
        Format::Env => comments::in_env(text),
        Format::Manifests | Format::Nested => {
            let documents = Document::parse(text).unwrap_or_default();
            comments::in_yaml(text, 0..text.len(), &documents.iter().map(Document::root).collect::<Vec<_>>())
        }
        _ => Vec::new(),
    };
    let public: HashSet<&str> = comments_of(&file.text).into_iter().map(|comment| &file.text[comment]).collect();
    let old = &result.file.text;
    let private: Vec<_> =
        comments_of(old).into_iter().filter(|comment| !public.contains(&old[comment.clone()])).collect();
    let (mut text, mut copied, mut cipher) = (String::new(), 0, keys.cipher(target));
    let fail = |error: &dyn std::fmt::Display| Problem::new(None, format!("a comment {error}"));
    for comment in &private {
        let stored =
            cipher.encrypt(&Secret::default(), old[comment.clone()].as_bytes()).map_err(|error| fail(&error))?;
        if *cipher.decrypt(&stored).map_err(|error| fail(&error))? != old[comment.clone()].as_bytes() {
            return Err(fail(&"does not come back the same"));
        }
        text.extend([&old[copied..comment.start], ENCRYPTED_COMMENT, &stored]);
        copied = comment.end;
    }
    if !private.is_empty() {
        result.file = result.file.reread((text + &old[copied..]).as_bytes())?;
    }
    Ok(private.len())
}

/// Decrypts what is about to be written with the user's own key, and compares each value and its type with sops's.
pub(super) fn prove(Change { target, result }: &Change, keys: &mut Keys) -> Result<(), Problem> {
    let differs = || Problem::new(None, "it does not come back the same, so nothing was changed; please report this");
    if target.file.secrets.len() != result.file.secrets.len() {
        return Err(differs());
    }
    let mut cipher = keys.cipher(target);
    for (old, new) in target.file.secrets.iter().zip(&result.file.secrets).filter(|(old, _)| old.managed_by.is_none()) {
        for entry in &old.entries {
            let stored =
                new.entries.iter().find(|each| each.key == entry.key && each.is_ciphertext()).ok_or_else(differs)?;
            let plaintext = Job::new(&result.file, &mut cipher).get(new, &entry.key).map_err(|problem| Problem {
                message: format!(
                    "{problem}; to prove that nothing is lost, the import needs a key of one of the recipients"
                ),
                ..problem
            })?;
            if plaintext != old.content(entry)? || stored.type_prefix != entry.type_prefix {
                return Err(differs());
            }
        }
    }
    Ok(())
}
