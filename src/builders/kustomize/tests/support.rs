//! Building a tree that is in memory.

use std::path::PathBuf;
use std::sync::Arc;

use crate::builders::kustomize::{Kustomize, soundness};
use crate::builders::{Build, Remark};
use crate::files::Files;

/// A base with a Deployment, whose `image` is on line 11 of `base/web.yaml`.
pub(super) const BASE: &str = "\
# file: base/kustomization.yaml
resources: [web.yaml]
# file: base/web.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 1
  template:
    spec:
      containers:
      - name: web
        image: nginx
        args: [serve]
";

pub(super) struct Tree {
    pub files: Arc<Files>,
    pub kustomize: Kustomize,
    /// The folder of the first file.
    pub top: PathBuf,
}

impl Tree {
    /// `text` is the kustomization in `prod`, and then more files, each after a line `# file: PATH`. [`BASE`] is there too.
    pub fn of(text: &str) -> Tree {
        let (files, sources) = soundness::files_of(&format!("# file: prod/kustomization.yaml\n{text}\n{BASE}"));
        Tree { kustomize: Kustomize::new(files.clone()), files, top: sources[0].origin.parent().unwrap().to_owned() }
    }

    /// The build, which must need no other program.
    pub fn build(&self) -> Build {
        let attempt = self.kustomize.attempt(&self.top, None);
        assert!(attempt.doubt.is_none(), "{:?}", attempt.doubt);
        attempt.build
    }
}

/// Each remark as its rule and its place, and then its related places.
pub(super) fn summary(remarks: &[Remark]) -> Vec<String> {
    let line = |remark: &Remark| {
        let related: String = remark.related.iter().map(|(place, _)| format!(" {place}")).collect();
        format!("{} {}{related}", remark.finding.rule(), remark.place)
    };
    remarks.iter().map(line).collect()
}
