//! The arguments of the commands that read and change the values in files.

use std::path::PathBuf;

#[derive(clap::Subcommand)]
pub(in crate::cli) enum Command {
    /// Encrypt the secrets in files, in place, with GPG or age as the recipients say
    ///
    /// Values that are encrypted already stay as they are. In a folder, only Secret manifests are touched, the parts
    /// of generated Secrets, and the other files that .ksp.yaml names.
    #[command(
        visible_alias = "e",
        after_help = "\
Examples:
  ksp encrypt prod/                      # to the recipients in .ksp.yaml
  ksp encrypt db.yaml --keys keys/ops.asc --keys ann@example.com
  kubectl create secret tls web --cert c.pem --key k.pem --dry-run=client -o yaml \\
    | ksp encrypt - --filename prod/web.yaml > prod/web.yaml"
    )]
    Encrypt {
        #[command(flatten)]
        paths: Paths,
        #[command(flatten)]
        keys: KeyOptions,
    },
    /// Print files with their values decrypted
    #[command(
        visible_alias = "d",
        after_help = "Example:\n  helm upgrade shop ./chart -f <(ksp decrypt prod/values.yaml)"
    )]
    Decrypt {
        #[command(flatten)]
        paths: Paths,
        /// Write the plaintext into the files, which then only you can read
        #[arg(short, long)]
        in_place: bool,
        /// Has no use here, and is accepted as the Go ksp did
        #[arg(short, long, hide = true)]
        keys: Vec<String>,
    },
    /// Add or replace one value, with public keys only
    ///
    /// The value is all of standard input, byte for byte. On a terminal it is asked for, and not shown. A file that
    /// does not exist yet is made, with a Secret that is called as --secret says or else after its file.
    #[command(after_help = "\
Examples:
  ksp set db.yaml password
  ksp set db.yaml password --generate
  ksp set web.yaml tls.key < key.pem
  printf %s \"$TOKEN\" | ksp set all.yaml token --secret ci")]
    Set {
        #[command(flatten)]
        place: Place,
        #[command(flatten)]
        value: NewValue,
        #[command(flatten)]
        keys: KeyOptions,
    },
    /// Print one value, byte for byte
    Get(Place),
    /// Remove one value, without any key
    Unset(Place),
    /// Edit a file's values in $VISUAL or $EDITOR, and encrypt again only those that changed
    Edit {
        /// A file with secrets, or a new one
        file: PathBuf,
        /// What to call the Secret in a new file [default: the file's name]
        #[arg(long, value_name = "[NAMESPACE/]NAME")]
        secret: Option<String>,
        #[command(flatten)]
        keys: KeyOptions,
    },
    /// Encrypt every value again, to today's recipients and under a fresh session key
    #[command(after_help = "\
Examples:
  ksp rekey                              # after changing the recipients in .ksp.yaml
  ksp rekey prod/ --keys keys/ops.asc,keys/ci.asc

Exit status: 1 if something on these paths can still be read by someone else.")]
    Rekey {
        #[command(flatten)]
        paths: Paths,
        #[command(flatten)]
        keys: KeyOptions,
    },
}

#[derive(clap::Args)]
pub(in crate::cli) struct Paths {
    /// Files and folders, or `-` to read standard input and print the result [default: .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The file that `-` stands for, which gives it its recipients and its format
    #[arg(long, value_name = "FILE")]
    pub filename: Option<PathBuf>,
    /// A file to change in place, as the Go ksp took it
    #[arg(short, long, value_name = "FILE", conflicts_with = "paths")]
    pub file: Vec<PathBuf>,
}

impl Paths {
    pub fn all(&self) -> Vec<PathBuf> {
        let given = [&self.paths[..], &self.file].concat();
        if given.is_empty() { vec![".".into()] } else { given }
    }
}

#[derive(clap::Args)]
pub(in crate::cli) struct KeyOptions {
    /// Who can read the values: a file of public keys, an age recipient, or an id in your keyring. Repeat it, or
    /// separate with commas
    ///
    /// Without it, the recipients that .ksp.yaml gives for the file count. Where no .ksp.yaml names any, those in
    /// KSP_GPG_KEYS do, or else those of the file's other values.
    #[arg(short, long, value_name = "RECIPIENT", value_delimiter = ',')]
    pub keys: Vec<String>,
}

/// One value of a file.
#[derive(clap::Args)]
pub(in crate::cli) struct Place {
    /// A Secret manifest, a kustomization, or a .env, JSON or values file
    pub file: PathBuf,
    /// The value's key, or its dotted path in a values file. A file that is one value needs none
    pub key: Option<String>,
    /// Which Secret, if the file has several, or what to call that of a new file
    #[arg(long, value_name = "[NAMESPACE/]NAME")]
    pub secret: Option<String>,
}

#[derive(clap::Args)]
pub(in crate::cli) struct NewValue {
    /// Taken only to be refused, since clap would repeat the secret in its message.
    #[arg(hide = true, allow_hyphen_values = true)]
    pub value: Vec<std::ffi::OsString>,
    /// Make a random value of letters and digits, and do not show it
    #[arg(long, value_name = "LENGTH", num_args = 0..=1, default_missing_value = "32", require_equals = true)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..))]
    pub generate: Option<u16>,
    /// Accept a value that is empty, or only blanks
    #[arg(long)]
    pub allow_empty: bool,
}
