//! Feature gates as a cluster has them unless it is told otherwise.
//!
//! The server drops a field whose gate is off without a word, and never validates it.
//!
//! Follows `defaultVersionedKubernetesFeatureGates` in `pkg/features`.

use crate::rules::kit::Context;

/// The minor number of a gate that no known release turns on.
const NEVER: u8 = u8::MAX;

/// A gate that changes what a value may be.
#[derive(Clone, Copy)]
pub(crate) enum Gate {
    ContainerRestartRules,
    EmptyPodResources,
    ImageVolume,
    LatePodResources,
    MutableVolumeAffinity,
    RecreateStatefulSets,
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
    StatefulSetUnavailability,
    StrictAddresses,
    TolerationComparisons,
    UserNamespacesHostNetwork,
    VolumeAttributesClass,
    VolumeLimits,
}

impl Gate {
    pub fn is_on(self, cx: &Context) -> bool {
        let (name, since) = match self {
            Gate::ContainerRestartRules => ("ContainerRestartRules", 35),
            Gate::EmptyPodResources => ("PodLevelResourcesFixKubeletQOSClass", 37),
            Gate::ImageVolume => ("ImageVolume", 35),
            Gate::LatePodResources => ("PodLevelResourcesFixDefaulting", 37),
            Gate::MutableVolumeAffinity => ("MutablePVNodeAffinity", NEVER),
            Gate::RecreateStatefulSets => ("StatefulSetRecreateStrategy", NEVER),
            Gate::RelaxedDnsSearch => ("RelaxedDNSSearchValidation", 33),
            Gate::RelaxedEnvNames => ("RelaxedEnvironmentVariableValidation", 32),
            Gate::RelaxedServiceNames => ("RelaxedServiceNameValidation", 36),
            Gate::RestartAllContainers => ("RestartAllContainersOnContainerExits", 36),
            Gate::ResizeSuspendedJobs => ("MutablePodResourcesForSuspendedJobs", 36),
            Gate::ScaleToZero => ("HPAScaleToZero", 37),
            Gate::SameZoneTraffic => ("PreferSameTrafficDistribution", 34),
            Gate::SeLinuxMount => ("SELinuxMount", 37),
            Gate::SleepZero => ("PodLifecycleSleepActionAllowZero", 33),
            Gate::SpreadSelectorMerge => ("MatchLabelKeysInPodTopologySpreadSelectorMerge", 34),
            Gate::StatefulSetUnavailability => (STATEFUL_UNAVAILABLE, 37),
            Gate::StrictAddresses => ("StrictIPCIDRValidation", 36),
            Gate::TolerationComparisons => ("TaintTolerationComparisonOperators", NEVER),
            Gate::UserNamespacesHostNetwork => ("UserNamespacesHostNetworkSupport", NEVER),
            Gate::VolumeAttributesClass => ("VolumeAttributesClass", 34),
            Gate::VolumeLimits => (VOLUME_LIMITS, 37),
        };
        cx.gate_is_on(name, since)
    }
}

/// A field behind a gate.
pub(super) struct Gated {
    /// The way to the field, in which `*` is every item of a list.
    pub route: &'static [&'static str],
    pub gate: &'static str,
    /// The minor number of the release that turns the gate on.
    pub since: u8,
}

const fn gated(route: &'static [&'static str], gate: &'static str, since: u8) -> Gated {
    Gated { route, gate, since }
}

const AFFINITY_KEYS: &str = "MatchLabelKeysInPodAffinity";
const STATEFUL_UNAVAILABLE: &str = "MaxUnavailableStatefulSet";
const USER_FIELDS: &str = "AtomicWriteVolumeUserFields";
const VOLUME_LIMITS: &str = "VolumeLimitScaling";

pub(super) const POD_SPEC: &[Gated] = &[
    gated(&["hostUsers"], "UserNamespacesSupport", 33),
    gated(&["hostnameOverride"], "HostnameOverride", 35),
    gated(&["resourceClaims"], "DynamicResourceAllocation", 34),
    gated(&["resources"], "PodLevelResources", 34),
    gated(&["workloadRef"], "GenericWorkload", NEVER),
    gated(&["schedulingGroup"], "GenericWorkload", NEVER),
    gated(&["evictionResponders"], "EvictionRequestAPI", NEVER),
    gated(&["securityContext", "supplementalGroupsPolicy"], "SupplementalGroupsPolicy", 33),
    gated(&["securityContext", "seLinuxChangePolicy"], "SELinuxChangePolicy", 33),
];

pub(super) const AFFINITY_TERM: &[Gated] =
    &[gated(&["matchLabelKeys"], AFFINITY_KEYS, 31), gated(&["mismatchLabelKeys"], AFFINITY_KEYS, 31)];

pub(super) const CONTAINER: &[Gated] = &[
    gated(&["resizePolicy"], "InPlacePodVerticalScaling", 33),
    gated(&["restartPolicyRules"], "ContainerRestartRules", 35),
    gated(&["resources", "claims"], "DynamicResourceAllocation", 34),
    gated(&["lifecycle", "stopSignal"], "ContainerStopSignals", NEVER),
    gated(&["env", "*", "valueFrom", "fileKeyRef"], "EnvFiles", 35),
    gated(&["volumeMounts", "*", "recursiveReadOnly"], "RecursiveReadOnlyMounts", 31),
    gated(&["volumeMounts", "*", "bindMountOptions"], "VolumeBindMountOptions", NEVER),
];

pub(super) const HANDLER: &[Gated] = &[
    gated(&["httpGet", "protocol"], "H2CContainerProbe", NEVER),
    gated(&["grpc", "mode"], "GRPCContainerProbeTLS", NEVER),
];

pub(super) const VOLUME: &[Gated] = &[
    gated(&["emptyDir", "mode"], "EmptyDirVolumeMode", NEVER),
    gated(&["projected", "sources", "*", "clusterTrustBundle"], "ClusterTrustBundleProjection", 37),
    gated(&["projected", "sources", "*", "podCertificate"], "PodCertificateRequest", 37),
];

pub(super) const VOLUME_FILES: &[Gated] =
    &[gated(&["defaultUser"], USER_FIELDS, NEVER), gated(&["items", "*", "user"], USER_FIELDS, NEVER)];

/// Each source of a projected volume, of which some have a file of their own.
pub(super) const PROJECTION: &[Gated] =
    &[gated(&["user"], USER_FIELDS, NEVER), gated(&["items", "*", "user"], USER_FIELDS, NEVER)];

const VOLUME_SPEC: &[Gated] = &[gated(&["volumeAttributesClassName"], "VolumeAttributesClass", 34)];

/// The source of a claim, where it names a namespace.
pub(super) const CROSS_NAMESPACE_SOURCE: &[Gated] =
    &[gated(&["dataSourceRef"], "CrossNamespaceVolumeDataSource", NEVER)];

/// What a claim asks of devices, under `exactly` or `firstAvailable`.
pub(super) const DEVICE_DEMAND: &[Gated] =
    &[gated(&["capacity"], "DRAConsumableCapacity", 36), gated(&["derivedAttributes"], "DRADerivedAttributes", NEVER)];

/// 1.34 keeps and validates these although their gate is off.
pub(super) const DEVICE_TOLERATIONS: &[Gated] = &[gated(&["tolerations"], "DRADeviceTaints", 36)];

/// The same holds for this field of a constraint.
pub(super) const DEVICE_CONSTRAINT: &[Gated] = &[gated(&["distinctAttribute"], "DRAConsumableCapacity", 36)];

const JOB_SPEC: &[Gated] = &[
    gated(&["successPolicy"], "JobSuccessPolicy", 31),
    gated(&["managedBy"], "JobManagedBy", 32),
    gated(&["scheduling"], "WorkloadWithJob", NEVER),
];

pub(super) const JOB_TEMPLATE_SPEC: &[Gated] = &[gated(&["scheduling"], "WorkloadWithJob", NEVER)];

const STATEFUL_SET_SPEC: &[Gated] =
    &[gated(&["updateStrategy", "rollingUpdate", "maxUnavailable"], STATEFUL_UNAVAILABLE, 37)];

const SERVICE_SPEC: &[Gated] = &[gated(&["trafficDistribution"], "ServiceTrafficDistribution", 31)];

const AUTOSCALER_SPEC: &[Gated] = &[
    gated(&["behavior", "scaleUp", "tolerance"], "HPAConfigurableTolerance", 35),
    gated(&["behavior", "scaleDown", "tolerance"], "HPAConfigurableTolerance", 35),
];

const DRIVER_SPEC: &[Gated] = &[
    gated(&["nodeAllocatableUpdatePeriodSeconds"], "MutableCSINodeAllocatableCount", 35),
    gated(&["serviceAccountTokenInSecrets"], "CSIServiceAccountTokenSecrets", 35),
    gated(&["preventPodSchedulingIfMissing"], VOLUME_LIMITS, 37),
];

const DEVICE_CLASS_SPEC: &[Gated] = &[gated(&["extendedResourceName"], "DRAExtendedResource", 36)];

const NODE_SPEC: &[Gated] = &[gated(&["podPreemptionPolicy"], "InPlacePodVerticalScalingSchedulerPreemption", NEVER)];

const LEASE_SPEC: &[Gated] = &[
    gated(&["strategy"], "CoordinatedLeaderElection", NEVER),
    gated(&["preferredHolder"], "CoordinatedLeaderElection", NEVER),
];

/// The gated fields in the `spec` of a kind, outside its pods.
pub(super) fn of_spec(kind: &str) -> &'static [Gated] {
    match kind {
        "StatefulSet" => STATEFUL_SET_SPEC,
        "Job" => JOB_SPEC,
        "Service" => SERVICE_SPEC,
        "PersistentVolume" | "PersistentVolumeClaim" => VOLUME_SPEC,
        "HorizontalPodAutoscaler" => AUTOSCALER_SPEC,
        "CSIDriver" => DRIVER_SPEC,
        "DeviceClass" => DEVICE_CLASS_SPEC,
        "Node" => NODE_SPEC,
        "Lease" => LEASE_SPEC,
        _ => &[],
    }
}
