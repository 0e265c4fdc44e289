//! Feature gates as a cluster has them unless it is told otherwise.
//!
//! The server drops a field whose gate is off without a word, and never validates it.

use std::collections::HashSet;

use super::defaults::Edit;
use super::pod::CONTAINER_LISTS;
use crate::document::{Node, quoted};
use crate::finding::{Scaffold, rules};
use crate::rules::Context;

rules! {
    /// The cluster drops a field, because its feature gate is off by default in this release. The object is admitted
    /// without the field. If your cluster turns the gate on, switch this rule off.
    DROPPED = Warning "feature/gate-off" in Scaffold::CONTAINER,
    bad: "lifecycle:\n  stopSignal: SIGINT",
    good: "lifecycle:\n  preStop:\n    sleep: {seconds: 5}";
}

/// The minor number of a gate that no known release turns on.
const NEVER: u8 = u8::MAX;

/// A gate that changes what a value may be.
#[derive(Clone, Copy)]
pub(super) enum Gate {
    ContainerRestartRules,
    RelaxedDnsSearch,
    RelaxedEnvNames,
    RelaxedServiceNames,
    RestartAllContainers,
    ResizeSuspendedJobs,
    ScaleToZero,
    SameZoneTraffic,
    SeLinuxMount,
    SleepZero,
    SpreadSelectorMerge,
    StrictAddresses,
}

impl Gate {
    pub fn is_on(self, cx: &Context) -> bool {
        cx.since(match self {
            Gate::RelaxedEnvNames => 32,
            Gate::RelaxedDnsSearch | Gate::SleepZero => 33,
            Gate::SameZoneTraffic | Gate::SpreadSelectorMerge => 34,
            Gate::ContainerRestartRules => 35,
            Gate::RelaxedServiceNames | Gate::RestartAllContainers => 36,
            Gate::ResizeSuspendedJobs | Gate::StrictAddresses => 36,
            Gate::ScaleToZero | Gate::SeLinuxMount => 37,
        })
    }
}

/// A field behind a gate: the way to it, in which `*` is every item of a list; the gate; and the release that
/// turns it on.
pub(super) type Gated = (&'static [&'static str], &'static str, u8);

const AFFINITY_KEYS: &str = "MatchLabelKeysInPodAffinity";
const USER_FIELDS: &str = "AtomicWriteVolumeUserFields";

pub(super) const POD_SPEC: &[Gated] = &[
    (&["hostUsers"], "UserNamespacesSupport", 33),
    (&["hostnameOverride"], "HostnameOverride", 35),
    (&["resourceClaims"], "DynamicResourceAllocation", 34),
    (&["resources"], "PodLevelResources", 34),
    (&["workloadRef"], "GenericWorkload", NEVER),
    (&["schedulingGroup"], "GenericWorkload", NEVER),
    (&["evictionResponders"], "EvictionRequestAPI", NEVER),
    (&["securityContext", "supplementalGroupsPolicy"], "SupplementalGroupsPolicy", 33),
    (&["securityContext", "seLinuxChangePolicy"], "SELinuxChangePolicy", 33),
];

pub(super) const AFFINITY_TERM: &[Gated] =
    &[(&["matchLabelKeys"], AFFINITY_KEYS, 31), (&["mismatchLabelKeys"], AFFINITY_KEYS, 31)];

pub(super) const CONTAINER: &[Gated] = &[
    (&["resizePolicy"], "InPlacePodVerticalScaling", 33),
    (&["restartPolicyRules"], "ContainerRestartRules", 35),
    (&["resources", "claims"], "DynamicResourceAllocation", 34),
    (&["lifecycle", "stopSignal"], "ContainerStopSignals", NEVER),
    (&["env", "*", "valueFrom", "fileKeyRef"], "EnvFiles", 35),
    (&["volumeMounts", "*", "recursiveReadOnly"], "RecursiveReadOnlyMounts", 31),
    (&["volumeMounts", "*", "bindMountOptions"], "VolumeBindMountOptions", NEVER),
];

pub(super) const HANDLER: &[Gated] =
    &[(&["httpGet", "protocol"], "H2CContainerProbe", NEVER), (&["grpc", "mode"], "GRPCContainerProbeTLS", NEVER)];

pub(super) const VOLUME: &[Gated] = &[
    (&["emptyDir", "mode"], "EmptyDirVolumeMode", NEVER),
    (&["projected", "sources", "*", "clusterTrustBundle"], "ClusterTrustBundleProjection", 37),
    (&["projected", "sources", "*", "podCertificate"], "PodCertificateRequest", 37),
];

pub(super) const VOLUME_FILES: &[Gated] =
    &[(&["defaultUser"], USER_FIELDS, NEVER), (&["items", "*", "user"], USER_FIELDS, NEVER)];

pub(super) const VOLUME_SPEC: &[Gated] = &[(&["volumeAttributesClassName"], "VolumeAttributesClass", 34)];

const TOLERANCE: &str = "HPAConfigurableTolerance";

pub(super) const JOB_SPEC: &[Gated] =
    &[(&["successPolicy"], "JobSuccessPolicy", 31), (&["managedBy"], "JobManagedBy", 32)];

/// The gated fields in the `spec` of a kind, outside its pods.
pub(super) fn of_spec(kind: &str) -> &'static [Gated] {
    match kind {
        "StatefulSet" => &[(&["updateStrategy", "rollingUpdate", "maxUnavailable"], "MaxUnavailableStatefulSet", 37)],
        "Service" => &[(&["trafficDistribution"], "ServiceTrafficDistribution", 31)],
        "PersistentVolume" | "PersistentVolumeClaim" => VOLUME_SPEC,
        "HorizontalPodAutoscaler" => &[
            (&["behavior", "scaleUp", "tolerance"], TOLERANCE, 35),
            (&["behavior", "scaleDown", "tolerance"], TOLERANCE, 35),
        ],
        "CSIDriver" => &[(&["nodeAllocatableUpdatePeriodSeconds"], "MutableCSINodeAllocatableCount", 35)],
        "Lease" => &[
            (&["strategy"], "CoordinatedLeaderElection", NEVER),
            (&["preferredHolder"], "CoordinatedLeaderElection", NEVER),
        ],
        _ => &[],
    }
}

impl Edit<'_, '_> {
    /// Drops those of the fields whose gate is off.
    pub fn drop_gated(&mut self, fields: &[Gated]) {
        for &(route, gate, since) in fields {
            if !self.cx.since(since) {
                self.drop_field(route, gate);
            }
        }
    }

    /// Drops the volumes of a pod that have an `image`, with their mounts. Nothing else about them is checked.
    pub fn drop_image_volumes(&mut self) {
        let has_image = |volume: &Node| volume.get("image").is_set();
        if self.cx.since(35) || !self.get("volumes").items().any(|volume| has_image(&volume)) {
            return;
        }
        let dropped = self.get("volumes").items().filter(has_image);
        let names: HashSet<String> = dropped.map(|volume| volume.get("name").str().to_owned()).collect();
        let with_image: HashSet<_> = self.get("volumes").items().filter(has_image).map(Node::id).collect();
        self.each("volumes", |volume| volume.drop_field(&["image"], "ImageVolume"));
        self.retain("volumes", |volume| !with_image.contains(&volume.id()));
        for list in CONTAINER_LISTS {
            self.each(list, |container| container.retain("volumeMounts", |it| !names.contains(it.get("name").str())));
        }
    }

    pub fn drop_field(&mut self, route: &[&'static str], gate: &str) {
        match route {
            [key] => {
                let Some(field) = self.document.node(self.id).find(key) else { return };
                if self.reports {
                    let message = format!("Kubernetes {} ignores {}", self.cx.cluster.version(), quoted(key));
                    let help = format!("remove it, unless the cluster turns the feature gate `{gate}` on");
                    self.cx.report(&DROPPED, field, message).on_key().help(help);
                }
                self.remove(key);
            }
            [key, "*", rest @ ..] => self.each(key, |item| item.drop_field(rest, gate)),
            [key, rest @ ..] => self.within(key, |inner| inner.drop_field(rest, gate)),
            [] => {}
        }
    }
}
