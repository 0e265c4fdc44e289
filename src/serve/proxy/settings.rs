//! What a proxy is started with.

use std::sync::Arc;

use super::validate::Mode;
use crate::client::loading::KubeconfigFiles;
use crate::secrets::Injectors;
use crate::serve::log::Log;
use crate::serve::rulebook::Rulebook;

#[derive(Clone)]
pub(crate) struct Settings {
    pub kubeconfig: KubeconfigFiles,
    pub injectors: Injectors,
    pub rulebook: Arc<Rulebook>,
    pub mode: Mode,
    pub log: Log,
}
