//! What a tree deploys, for `ksplint pull`.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;

use super::gather::lacks_schema;
use super::object::Object;
use super::selection::Selection;
use super::workspace::Workspace;
use crate::builders::{Plan, Role};
use crate::cluster::{CRD, GroupKind};
use crate::document::Document;
use crate::files::Tree;

#[derive(Default)]
pub(crate) struct Usage {
    /// The kinds that neither the repository, `--state` nor a pulled cluster defines.
    pub lacking: BTreeSet<GroupKind>,
    /// The custom resources as they are deployed. One that only a failed build would give is not among them.
    pub objects: Vec<Arc<Document>>,
    /// The CRDs that builds give, each with the path of the chart or the file that it is from.
    pub crds: Vec<(PathBuf, Arc<Document>)>,
    /// A sentence for each part of the tree that could not be read or built.
    pub failures: Vec<String>,
}

impl Workspace {
    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    /// Runs the builds, which makes them ask for their charts and bases.
    pub fn usage(&self, selection: &Selection) -> Usage {
        let mut usage = Usage { failures: self.unread.failures.clone(), ..Usage::default() };
        for (index, input) in self.inputs_in(selection) {
            if matches!(self.roles[index], None | Some(Role::Manifest | Role::Resource)) {
                let mut objects = Vec::new();
                // What is wrong with a file is for a check to say.
                let _ = self.reader(input).read(&mut objects, |object: Object, all| all.push(object.document));
                objects.into_iter().for_each(|object| self.note(object, self.roles[index].is_none(), &mut usage));
            }
        }
        let selected = self.plans.all.par_iter().filter(|plan| selection.has_any_of(plan));
        let plans: Vec<Arc<Plan>> = selected.flat_map_iter(|plan| plan.expand()).collect();
        let builds: Vec<_> = plans.par_iter().with_max_len(1).flat_map_iter(|plan| self.builds_of(plan)).collect();
        for (_, mut build) in builds {
            usage.failures.append(&mut build.failures);
            for built in build.objects {
                if built.document.kind() == CRD {
                    let from = build.rendering.as_ref().map_or(&built.place.source.origin, |it| &it.chart);
                    usage.crds.push((from.clone(), built.document));
                } else {
                    self.note(built.document, true, &mut usage);
                }
            }
        }
        usage
    }

    fn note(&self, object: Arc<Document>, is_as_deployed: bool, usage: &mut Usage) {
        if !object.group().contains('.') {
            return;
        }
        let has_json_schema = || self.state.schemas.definition(&object).is_ok_and(|crd| crd.is_some());
        if lacks_schema(&self.state.cluster, &object) && !has_json_schema() {
            usage.lacking.insert(GroupKind::of(&object));
        }
        usage.objects.extend(is_as_deployed.then_some(object));
    }
}
