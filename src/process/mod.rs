//! Running the user's programs, such as git, kustomize and helm.

mod child;
mod private_folder;

pub(crate) use child::{ProcessError, run, run_for};
pub(crate) use private_folder::PrivateFolder;
