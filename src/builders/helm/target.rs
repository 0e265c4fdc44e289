//! The cluster that charts are rendered for, as a template sees it in `.Capabilities`.

use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock, OnceLock};

use regex::bytes::{Captures, Regex};

use super::chart::Chart;
use crate::cluster::Cluster;
use crate::pulled::Sources;
use crate::rules::common::api::is_on_by_default;
use crate::schema::builtin;
use crate::version::Version;

/// What every build of a run shares, whichever revision it is of.
pub(crate) struct Target {
    version: Version,
    /// The namespace of a release that names none.
    pub(crate) namespace: String,
    pub(crate) sources: Arc<Sources>,
    cluster: OnceLock<Cluster>,
}

impl Target {
    pub fn new(version: Version, namespace: Option<&str>, sources: Arc<Sources>) -> Target {
        Target { version, namespace: namespace.unwrap_or("default").to_owned(), sources, cluster: OnceLock::new() }
    }

    /// The state can be gathered only once the plans are known. Until then, the cluster has no CRDs.
    pub fn set_cluster(&self, cluster: &Cluster) {
        self.cluster.get_or_init(|| cluster.clone());
    }

    pub(super) fn for_cluster(&self, cluster: &Cluster) -> Target {
        Target {
            cluster: cluster.clone().into(),
            ..Target::new(self.version, Some(&self.namespace), self.sources.clone())
        }
    }

    /// A pulled cluster knows its own release.
    pub(super) fn version(&self) -> Version {
        self.cluster.get().map_or(self.version, Cluster::version)
    }

    /// Each served `group/version` and `group/version/Kind`. Of the CRDs, only those whose group the chart mentions
    /// are read, so a render stays cached when others come and go.
    pub(super) fn served_apis(&self, chart: &Chart) -> BTreeSet<String> {
        let mut served = BTreeSet::new();
        let mut add =
            |api_version: &str, kind: &str| served.extend([api_version.into(), format!("{api_version}/{kind}")]);
        let cluster = self.cluster.get();
        if let Some(facts) = cluster.and_then(Cluster::facts).filter(|facts| !facts.served.is_empty()) {
            facts.served.iter().for_each(|(api_version, kinds)| kinds.iter().for_each(|kind| add(api_version, kind)));
        } else {
            for kind in
                builtin::kinds().iter().filter(|it| it.releases.contains(self.version()) && is_on_by_default(it))
            {
                add(format!("{}/{}", kind.group, kind.version).trim_start_matches('/'), kind.kind);
            }
        }
        let Some(cluster) = cluster else { return served };
        for group in mentioned_groups(chart) {
            for crd in cluster.kinds_in(&group).filter_map(|kind| cluster.definition(&group, kind, None)) {
                crd.served_versions().for_each(|version| add(&format!("{group}/{version}"), crd.kind()));
            }
        }
        served
    }
}

fn mentioned_groups(chart: &Chart) -> BTreeSet<String> {
    static API_VERSION: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?-u)([a-z0-9.-]+\.[a-z]+)/v[0-9]").expect("the pattern is valid"));
    let found = chart.templates().flat_map(|text| API_VERSION.captures_iter(text.as_bytes()));
    found.map(|found| String::from_utf8_lossy(&found[1]).into_owned()).collect()
}

/// Without a cluster, helm claims every API that Kubernetes ever had, and no flag takes one away. A chart that asks for
/// `policy/v1beta1` would then give objects that it gives on no real cluster. So the question is changed, to a version
/// that does not exist. Lines and columns stay as they are.
pub(super) fn deny_unserved_apis(template: &[u8], served: &BTreeSet<String>) -> Vec<u8> {
    static QUESTION: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?-u)(APIVersions\.Has\s+")(([a-z0-9.]+)/v[0-9](?:alpha|beta)[0-9])""#)
            .expect("the pattern is valid")
    });
    let answer = |found: &Captures| {
        let mut question = found[0].to_vec();
        if !served.contains(&*String::from_utf8_lossy(&found[2])) && !is_custom(&found[3]) {
            question[found[1].len() + found[3].len() + "/v".len()] = b'0';
        }
        question
    };
    QUESTION.replace_all(template, answer).into_owned()
}

/// helm claims no group of a CRD, and a release may name one of these by itself.
fn is_custom(group: &[u8]) -> bool {
    group != b"extensions" && !builtin::kinds().iter().any(|kind| kind.group.as_bytes() == group)
}
