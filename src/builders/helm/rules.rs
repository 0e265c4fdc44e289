//! What can go wrong between a chart and its objects.

use crate::finding::{Scaffold, rules};

rules! {
    /// A chart's template does not render, or what it gives is no Kubernetes object. A `required` or a `fail` is an
    /// error only where the values are those of a real release.
    TEMPLATE = Error "helm/template" at Build in SETTINGS,
    bad: "size: {{ .Values.cache.size | quote }}",
    good: "size: {{ .Values.size | quote }}";

    /// Values cannot be read, their file does not exist, or the chart's `values.schema.json` refuses them.
    VALUES = Error "helm/values" at Build in DEFAULTS,
    bad: "size: large",
    good: "size: 3";

    /// helm refuses the chart itself: its `Chart.yaml`, its schema, the Kubernetes version that it asks for, or the
    /// name of the release. Or a release names a chart that this repository, which is its source, does not have.
    CHART_FAULT = Error "helm/chart" at Build in METADATA,
    bad: "version: one",
    good: "version: 1.0.0";

    /// A chart was not rendered, so its objects are not judged. It lacks a value that it requires, a dependency, or an
    /// answer from the cluster; or it has not been pulled; or `helm` is not on PATH.
    NOT_RENDERED = Unchecked "unchecked/helm" at Build in SETTINGS,
    bad: "host: {{ required \"set a host\" .Values.host }}",
    good: "size: {{ .Values.size | quote }}";

    /// A chart gives a Flux Kustomization, a HelmRelease or an Application that is judged as an object, and not
    /// followed. So what that deploys is not judged with its patches, variables or values.
    NOT_FOLLOWED = Unchecked "unchecked/rendered-sync" at Build in OBJECT,
    bad: "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: shop}\nspec: {path: ./shop}",
    good: "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}";
}

const OBJECT: Scaffold = Scaffold {
    place: "a chart's template",
    template: "# file: Chart.yaml\napiVersion: v2\nname: shop\nversion: 1.0.0\n# file: templates/shop.yaml\n$\n",
};

const SETTINGS: Scaffold = Scaffold {
    place: "a ConfigMap's template, where values.yaml has only `size`",
    template: "# file: Chart.yaml\napiVersion: v2\nname: shop\nversion: 1.0.0\n# file: values.yaml\nsize: 3\n\
               # file: templates/settings.yaml\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\ndata:\n  $\n",
};

const DEFAULTS: Scaffold = Scaffold {
    place: "values.yaml, where the schema takes an integer",
    template: "# file: Chart.yaml\napiVersion: v2\nname: shop\nversion: 1.0.0\n\
               # file: values.schema.json\n{\"properties\": {\"size\": {\"type\": \"integer\"}}}\n\
               # file: templates/settings.yaml\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\n\
               # file: values.yaml\n$\n",
};

const METADATA: Scaffold = Scaffold {
    place: "Chart.yaml",
    template: "# file: templates/settings.yaml\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\n\
               # file: Chart.yaml\napiVersion: v2\nname: shop\n$\n",
};
