//! From a release to its objects.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::chart::{Chart, DEFAULTS, Loader, first_document};
use super::context::{Context, WITH_ALL_VALUES};
use super::copy::copy_chart;
use super::program::{Job, Program};
use super::release::{Purpose, Release};
use super::rules::NOT_RENDERED;
use super::target::Target;
use super::values::{Values, has_ciphertext, merge_into};
use super::{gaps, nested, output};
use crate::builders::build::{Build, Extent, Remark, Rendering};
use crate::builders::plan::{Nested, Work};
use crate::cluster::Cluster;
use crate::document::{Document, New, NodeId, quoted};
use crate::files::{Files, Place};
use crate::finding::Finding;
use crate::request::Manner;
use crate::version::Version;
use crate::{pulled, yaml};

pub(crate) struct Helm {
    pub files: Arc<Files>,
    pub target: Arc<Target>,
}

impl Helm {
    /// The work of a plan that renders. `render` gets this helm, or else one for the cluster that the plan is run for.
    pub(in crate::builders) fn work(
        self: &Arc<Helm>,
        render: impl Fn(&Arc<Helm>) -> Build + Send + Sync + 'static,
        nested: Option<Nested>,
    ) -> Work {
        let helm = self.clone();
        let for_cluster = move |cluster: Option<&Cluster>| match cluster.map(|it| helm.target.for_cluster(it)) {
            Some(target) => render(&Arc::new(Helm { files: helm.files.clone(), target: Arc::new(target) })),
            None => render(&helm),
        };
        Work::Render(Arc::new(for_cluster), nested)
    }

    pub fn render(&self, release: &Release) -> Build {
        let chart = match Loader::new(&self.files, &self.target.sources).load(&release.chart, !release.is_pulled, 0) {
            Ok(chart) => chart,
            Err(why) => return not_rendered(format!("a chart cannot be read: {why}"), "mend it", &release.place),
        };
        let mut release = self.with_value_files(release, &chart);
        let defaults = self.defaults(&release, &chart);
        let values = self.all_values(&release, &chart, &defaults);
        // Whoever installs such a chart by hand decrypts its values first. Flux and Argo CD do not.
        let is_encrypted = release.purpose != Purpose::Deployment && has_ciphertext(values.root());
        let missing = chart.missing_dependency(values.root());
        release.values.is_incomplete |= is_encrypted || missing.is_some();

        let (alone, is_version_chosen) =
            (gaps::of(&release, &chart, values.root()), self.target.version() != Version::default());
        let cx = Context {
            release: &release,
            chart: &chart,
            values: values.root(),
            files: &self.files,
            is_version_chosen,
            alone,
        };
        let mut build = self.render_chart(&cx, &defaults);
        let rendering = build.rendering.get_or_insert_default();
        (rendering.chart, rendering.alone) = (release.chart.clone(), alone);
        rendering.left_blank = alone.map(|alone| gaps::left_blank(&chart, values.root(), alone)).unwrap_or_default();
        rendering.pulled_at = release.is_pulled.then(|| release.place.clone());
        if release.has_unknown_values() {
            let known = rendering.only_known_values.insert(Vec::new());
            let layers = [&release.values, &release.parameters].into_iter().chain(missing.map(|_| &defaults));
            layers.filter(|_| !is_encrypted).for_each(|values| values.add_files(known));
        }
        if let Some(name) = missing {
            let place = name.stretch(false).and_then(|(file, span)| self.files.place(file, span));
            let message = format!("a chart lacks its dependency {}", quoted(name.str()));
            let finding = Finding::whole(&NOT_RENDERED, message, "run `ksplint pull`, or `helm dependency build`");
            build.remarks.retain(|remark| !remark.finding.is_unchecked());
            build.remarks.push(Remark::new(finding, place.unwrap_or(release.place.clone())));
            build.extent = build.extent.max(Extent::Partial);
        } else if release.has_unknown_values() && build.extent == Extent::Whole {
            let message = "a release has values that cannot be known here, so only the others are judged";
            build
                .remarks
                .push(Remark::new(Finding::whole(&NOT_RENDERED, message, WITH_ALL_VALUES), release.place.clone()));
        }
        build.remarks.extend(nested::unfollowed(&build.objects, &release, &chart, alone));
        build
    }

    /// Renders `release` with a chart from another repository, if `pull` has got it.
    pub fn render_pulled(&self, chart: &pulled::Chart, release: &Release) -> Build {
        let Some(path) = self.target.sources.chart(chart) else {
            let message = format!("a release's chart {}", self.target.sources.why_no_chart(chart));
            return not_rendered(message, "run `ksplint pull`", &release.place);
        };
        self.render(&Release { chart: path, is_pulled: true, ..release.clone() })
    }

    fn with_value_files(&self, release: &Release, chart: &Chart) -> Release {
        let mut values = Values { document: Document::new(New::MAP), ..release.values.clone() };
        for name in &release.value_files {
            match chart.files.get(name.trim_start_matches("./")) {
                Some(file) => values.merge(first_document(&file.source(&self.files)).root()),
                None => values.is_incomplete = true,
            }
        }
        values.merge(release.values.document.root());
        Release { values, ..release.clone() }
    }

    /// The values as the templates see them, near enough to tell where each comes from.
    fn all_values(&self, release: &Release, chart: &Chart, defaults: &Values) -> Document {
        let mut values = Document::new(New::MAP);
        let root = values.root_id();
        self.add_subchart_defaults(&mut values, root, chart);
        for layer in [defaults, &release.values, &release.parameters] {
            merge_into(&mut values, root, layer.document.root());
        }
        values
    }

    fn render_chart(&self, cx: &Context, defaults: &Values) -> Build {
        let mut remarks = Vec::new();
        let outcome = match defaults.fault.as_ref().or(cx.release.values.fault.as_ref()) {
            Some(fault) => Err(Build::without_objects(vec![fault.clone()]).into()),
            None => self.ask_helm(cx, defaults, &mut remarks),
        };
        let mut build = match outcome {
            Ok((output, manner)) => {
                let rendering = Some(Rendering { manner: Some(manner), ..Rendering::default() });
                Build { rendering, ..output::objects(&output, cx) }
            }
            // CRDs are no templates, so they are known all the same.
            Err(build) => Build { objects: output::crds(cx), ..*build },
        };
        build.remarks.append(&mut remarks);
        build
    }

    /// The chart's values.yaml, or what the release puts in its place.
    fn defaults(&self, release: &Release, chart: &Chart) -> Values {
        let mut defaults = Values::default();
        let own = [(DEFAULTS.into(), release.place.clone())];
        for (path, cause) in if release.default_files.is_empty() { &own[..] } else { &release.default_files } {
            match path.to_str().and_then(|name| chart.files.get(name)) {
                Some(file) => defaults.merge_source(&file.source(&self.files)),
                None if release.default_files.is_empty() => {}
                None => defaults.merge_file(&release.chart.join(path), cause, &self.files),
            }
        }
        // A fault in a file that the user cannot open is helm's to find.
        defaults.fault.take_if(|fault| self.files.source(fault.place.source.id).is_none());
        defaults
    }

    fn add_subchart_defaults(&self, values: &mut Document, map: NodeId, chart: &Chart) {
        for (name, member) in chart.members() {
            let own = values.set_default(map, name, New::MAP);
            self.add_subchart_defaults(values, own, member);
            if let Some(file) = member.files.get(DEFAULTS) {
                merge_into(values, own, first_document(&file.source(&self.files)).root());
            }
        }
    }

    /// helm's output and how that helm applies it, or else the build that says why there is none.
    fn ask_helm(
        &self,
        cx: &Context,
        defaults: &Values,
        remarks: &mut Vec<Remark>,
    ) -> Result<(String, Manner), Box<Build>> {
        let Context { release, chart, .. } = cx;
        let no_helm = || {
            not_rendered("charts are not rendered, since helm is not on PATH".into(), "install helm", &release.place)
        };
        let program = Program::find().ok_or_else(no_helm)?;
        let served = self.target.served_apis(chart);
        let mut job = Job {
            files: Vec::new(),
            release_name: release.name.clone(),
            flags: self.flags(release, &served),
            values: yaml::emit(release.values.document.root()),
        };
        copy_chart(chart, "", &served, cx, &mut job, remarks);
        if remarks.iter().any(|remark| remark.finding.is_error()) {
            return Err(Build::without_objects(std::mem::take(remarks)).into());
        }
        if !release.default_files.is_empty() {
            job.files.retain(|(path, _)| path != DEFAULTS);
            job.files.push((DEFAULTS.into(), yaml::emit(defaults.document.root()).into_bytes()));
        }
        match program.template(&job) {
            // helm 3 merges by itself, and keeps no annotation of what it applied.
            Ok(Ok(output)) => {
                Ok((output, if program.major_version() < 4 { Manner::Whole } else { Manner::ServerSide }))
            }
            Ok(Err(complaint)) => Err(Build::without_objects(cx.remarks(&complaint)).into()),
            Err(error) => Err(Box::new(Build {
                failures: vec![format!("the chart at {} was not rendered: {error}", release.place)],
                ..not_rendered("helm gave no answer".into(), "run the check again", &release.place)
            })),
        }
    }

    fn flags(&self, release: &Release, served: &BTreeSet<String>) -> Vec<String> {
        let namespace = if release.namespace.is_empty() { &self.target.namespace } else { &release.namespace };
        let mut flags = vec![format!("--namespace={namespace}"), format!("--kube-version={}.0", self.target.version())];
        flags.extend(served.iter().map(|api| format!("--api-versions={api}")));
        flags.extend((!release.skip_crds).then(|| "--include-crds".into()));
        flags.extend(release.skip_tests.then(|| "--skip-tests".into()));
        flags.extend(release.flags.iter().cloned());
        flags
    }
}

fn not_rendered(message: String, help: &str, place: &Place) -> Build {
    Build::without_objects(vec![Remark::new(Finding::whole(&NOT_RENDERED, message, help), place.clone())])
}
