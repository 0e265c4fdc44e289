//! A run in two steps, for `render` and `diff`, which decrypt the objects between reading and judging them.

use std::collections::HashMap;
use std::path::Path;

use rayon::prelude::*;

use super::judge::{guarded, unknown_kind};
use super::read::{Reader, Reading};
use super::{Input, Object, Session};
use crate::cluster::Cluster;
use crate::document::Document;
use crate::report::Report;

impl Session {
    /// The objects of the files and then of the builds, with what reading had to say. No setting can turn those
    /// errors off, since each stands for objects that are missing.
    pub fn objects(&mut self) -> (Vec<Object>, Report) {
        let read = |input: &Input| match input.role {
            None if !input.is_unused_part => {
                Reader { input, allow_placeholders: false, only_at: None }.read(|object, reading| {
                    reading.collected.push(object);
                })
            }
            None => Reading::skipped(crate::files::Skip::UnusedPart),
            Some(_) => Reading::default(),
        };
        let Reading { mut report, collected: mut objects, .. } =
            self.inputs.par_iter().map(read).reduce(Reading::default, Reading::merge);
        report.files.extend(self.inputs.iter().filter(|input| input.role.is_some()).map(|input| input.source.clone()));
        report.append(std::mem::take(&mut self.opening));
        for overlay in &self.overlays {
            objects.extend(overlay.objects.iter().cloned());
            report.append(overlay.report.clone());
        }
        (objects, report)
    }

    /// Judges `objects`, which came from [`objects`](Self::objects) and may have been changed since.
    pub fn judge(&mut self, objects: &[Object], report: &mut Report) {
        let unknown = |session: &Session| {
            objects.iter().filter_map(|object| unknown_kind(object, &session.context.cluster)).collect::<Vec<_>>()
        };
        self.context.learn(&unknown(self).into_iter().map(|(kind, _)| kind).collect());
        let clusters: HashMap<&Path, Cluster> = self
            .overlays
            .iter()
            .filter_map(|overlay| Some((overlay.closure.top().source.origin.as_path(), self.cluster_of(overlay)?)))
            .collect();
        let judge = |object: &Object| {
            let mut reading = Reading::<()>::default();
            let cluster = clusters.get(object.origin()).unwrap_or(&self.context.cluster);
            self.judge_object(object, &object.document, cluster, self.previous(object), &mut reading.report);
            reading
        };
        let judged = objects.par_iter().map(|object| guarded(&object.source.name, || judge(object)));
        let mut judged = judged.reduce(Reading::default, Reading::merge).report;
        judged.diagnostics.extend(self.notices(unknown(self)));
        self.finish(&mut judged, false);
        report.append(judged);
    }

    /// What two objects share if a cluster takes them for one. An object without a name has none.
    pub fn identity(&self, object: &Document) -> Option<impl std::hash::Hash + Eq + use<>> {
        self.previous.key(object)
    }

    /// What `object` was in `--state` or at `--since`.
    pub fn previous<'a>(&'a self, object: &'a Object) -> Option<&'a Document> {
        let overlay = self.overlays.iter().find(|overlay| overlay.closure.top().source.origin == object.origin());
        self.previous.of(object, overlay.and_then(|overlay| overlay.old_build.as_ref()))
    }
}
