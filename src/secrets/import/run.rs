//! The steps of an import: find, decrypt, configure, encrypt, prove, and only then write.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::config::{self, Counterparts, SOPS_CONFIG};
use super::entries::configure;
use super::sops_file::{Opened, SopsFile};
use super::{convert, flux};
use crate::check::secrets::Policies;
use crate::config::{Config, FILE_NAME};
use crate::files::real_path;
use crate::files::{from_here, repository_root};
use crate::report::count;
use crate::sealed::format::Format;
use crate::sealed::recipients::Source;
use crate::secrets::files::{self, Change, Replacement, Target, blame, every_file_below, read, unreadable};
use crate::secrets::overlays::{self, Expectation};
use crate::secrets::run::{Failure, Observer, fail_on};
use crate::secrets::session::Session;
use crate::secrets::stored::{Plan, Secret, Stored};
use crate::secrets::{generators, leftovers};
use crate::yaml;

/// Converts the sops files at and below `paths`, all or none. If there are `keys`, they are the recipients of all.
pub(crate) fn run(paths: &[PathBuf], keys: &[String], observer: &dyn Observer) -> Result<(), Failure> {
    let files = find(paths)?;
    let root = root_for(&files[0].path);
    fail_on(flux::refusals(repository_root(&root).unwrap_or(&root), &files))?;
    let rules = config::rules_for(&files, &root)?;
    let opened = open_all(files, observer)?;

    let config_path = from_here(&root.join(FILE_NAME));
    let old_config = config_path
        .exists()
        .then(|| read(&config_path))
        .transpose()
        .map_err(|error| unreadable(&config_path, error))?;
    let mut counterparts = Counterparts {
        given: keys.iter().map(|name| as_configured(name, &root)).collect(),
        prefers_age: crate::secrets::age::has_identities(),
        key_files: Default::default(),
        notes: BTreeSet::new(),
        root,
    };
    let old_text = yaml::decode(old_config.as_deref().unwrap_or_default()).text;
    let (new_text, config) = configure(&old_text, &opened, &rules, &mut counterparts)?;

    let mut session = Session::new(&[], observer);
    session.policies.assume(config);
    for (path, (fingerprint, _)) in &counterparts.key_files {
        session.keys.substitute(Source::File(from_here(path)), Source::Keyring(fingerprint.clone()));
    }
    let changes = encrypt_all(&opened, &mut session, &mut counterparts.notes)?;

    let mut replacements: Vec<Replacement> =
        changes.iter().filter(|each| each.is_needed()).map(|each| each.replacement(false)).collect();
    let new_file = |path, new| Replacement { path, old: None, new, is_plain: false };
    replacements
        .extend(counterparts.key_files.iter().map(|(path, (_, armor))| new_file(path.as_path(), armor.as_slice())));
    replacements.push(Replacement { old: old_config.as_deref(), ..new_file(&config_path, new_text.as_bytes()) });
    files::replace_all(&replacements)?;

    counterparts.notes.extend(flux::other_users(&counterparts.root));
    counterparts.notes.iter().for_each(|note| observer.warn(note));
    let values = count(changes.iter().map(|change| change.result.values).sum(), "value");
    observer.note(&format!("imported {values} in {}{}", count(opened.len(), "file"), session.keys.used()));
    observer.note(&format!("the recipients are now in {}, and ksp does not read {SOPS_CONFIG}", config_path.display()));
    Ok(())
}

/// There is at least one.
fn find(paths: &[PathBuf]) -> Result<Vec<SopsFile>, Failure> {
    let mut found = BTreeSet::new();
    for path in paths {
        path.metadata().map_err(|error| unreadable(path, error))?;
        found.extend(every_file_below(path));
    }
    let mut files = Vec::new();
    for path in found {
        match read(&path) {
            Ok(bytes) => files.extend(SopsFile::recognise(&path, bytes)),
            Err(crate::files::ReadError::TooLarge) => {}
            Err(error) => return Err(unreadable(&from_here(&path), error).into()),
        }
    }
    if files.is_empty() { Err("found no file that sops has encrypted".into()) } else { Ok(files) }
}

/// The folder of the `.ksp.yaml` that there is or will be.
fn root_for(file: &Path) -> PathBuf {
    let folder = file.parent().unwrap_or(file);
    let of_sops = || folder.ancestors().find(|above| above.join(SOPS_CONFIG).is_file());
    let here = real_path(Path::new("."));
    let loose = if file.starts_with(&here) { &here } else { folder };
    Config::project_around(folder).or_else(of_sops).unwrap_or(loose).to_owned()
}

/// A key file's path counts from the current folder on the command line, and from `root` in `.ksp.yaml`.
fn as_configured(name: &str, root: &Path) -> String {
    let Source::File(path) = Source::new(name.trim(), Path::new(""), Path::is_file) else {
        return name.trim().to_owned();
    };
    let path = real_path(&path);
    path.strip_prefix(root).unwrap_or(&path).to_string_lossy().into_owned()
}

fn open_all(files: Vec<SopsFile>, observer: &dyn Observer) -> Result<Vec<Opened>, Failure> {
    let (policies, total, mut opened, mut problems) = (Policies::default(), files.len(), Vec::new(), Vec::new());
    for (index, file) in files.into_iter().enumerate() {
        observer.start("decrypting file", index, total);
        observer.tick();
        let (plain, policy) = (file.decrypt()?, policies.of(&file.path)?);
        match convert::format_of(&file, &plain, &policy.hints) {
            _ if policy.readers.iter().any(|input| input.secret_index.is_none()) => {
                problems.push(format!(
                    "{}: a configMapGenerator reads it, and ksp decrypts only Secrets",
                    file.name().display()
                ));
            }
            Ok((format, fields)) => opened.push(Opened { file, plain, format, fields }),
            Err(problem) => problems.push(blame(&file.name(), &problem)),
        }
    }
    fail_on(problems).map(|()| opened)
}

fn encrypt_all(opened: &[Opened], session: &mut Session, notes: &mut BTreeSet<String>) -> Result<Vec<Change>, Failure> {
    let mut targets = Vec::new();
    for Opened { file, plain, format, .. } in opened {
        let (name, policy) = (file.name(), session.policies.of(&file.path)?);
        let stored = Stored::read_as(*format, plain, &policy.hints).map_err(|problem| blame(&name, &problem))?;
        fail_on(stored.obstacles().map(|problem| format!("{} (as sops decrypts it)", blame(&name, &problem))))?;
        if let Some(manager) = stored.secrets.iter().find_map(|secret| secret.managed_by.as_ref()) {
            return Err(format!("{}: once decrypted, its values are still managed by {manager}", name.display()).into());
        }
        let published = Vec::from_iter(convert::published_fields(file, &stored));
        if !published.is_empty() {
            notes.insert(format!(
                "{}: only a Secret's values are encrypted, so these are readable now: {}",
                name.display(),
                published.join(", ")
            ));
        }
        targets.push(Target { on_disk: Some(file.bytes.clone()), ..Target::new(&name, stored, policy) });
    }
    let mut changes = session.change_all(targets, "encrypting file", |job| job.encrypt_verbatim())?;
    session.keys.keyring.unlock_all(session.keys.written().keys().map(String::as_str), session.observer);
    let mut expectation = Expectation::default();
    for (Opened { file, .. }, change) in opened.iter().zip(&mut changes) {
        let name = file.name();
        convert::prove(change, &mut session.keys).map_err(|problem| blame(&name, &problem))?;
        if let comments @ 1.. =
            convert::encrypt_comments(file, change, &mut session.keys).map_err(|problem| blame(&name, &problem))?
        {
            notes.insert(format!(
                "{}: {} that sops had encrypted will stay so, after `# encrypted:`",
                name.display(),
                count(comments, "comment")
            ));
        }
        let left = leftovers::copies(&change.target.file, &change.result.file).refusals;
        fail_on(left.iter().chain(&leftovers::overlong(&change.result.file)).map(|problem| blame(&name, problem)))?;
        expectation
            .baseline
            .insert(file.path.clone(), in_old_layout(change).map_err(|problem| blame(&name, &problem))?);
    }
    generators::complete(&mut changes, &mut session.keys, &session.policies)?;
    overlays::compare(&changes, &expectation, session.keys.written())?;
    Ok(changes)
}

/// What kustomize got from sops, but with ciphertext for values and without comments, since a build may copy it to disk.
fn in_old_layout(Change { target, result }: &Change) -> Result<Vec<u8>, crate::secrets::stored::Problem> {
    if target.file.format != Format::Manifests {
        return Ok(result.file.bytes.clone());
    }
    let plan = |secret: &Secret| Some(Plan { texts: secret.texts(), section: None, marker: "" });
    let in_place = target.file.rewrite(&result.file.secrets.iter().map(plan).collect::<Vec<_>>())?;
    let mut documents = yaml::read(in_place.text)?.documents;
    for document in documents.iter_mut().map(|parsed| &mut parsed.document) {
        if let Some(annotations) = document.root().dig("metadata.annotations").id() {
            document.remove(annotations, crate::sealed::marker::LAST_APPLIED);
        }
    }
    Ok(documents.iter().map(|parsed| yaml::emit(parsed.document.root())).collect::<Vec<_>>().join("---\n").into())
}
