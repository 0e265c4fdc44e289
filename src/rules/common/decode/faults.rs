//! What can be wrong with an object before any value is looked at.
//!
//! Follows `Serializer.Decode` in `apimachinery/pkg/runtime/serializer/json`.

use crate::finding::{Scaffold, rules};

rules! {
    /// The kind has no such field, so kubectl's strict validation refuses the object. Field names are case-sensitive,
    /// and a field that is indented too much or too little is unknown where it stands. Where the server drops it
    /// without a word, as below `items` in a CRD, this is a warning.
    UNKNOWN_FIELD = Error "schema/unknown-field" at Decode in Scaffold::CONTAINER,
    bad: "imagePullpolicy: Always",
    good: "imagePullPolicy: Always";

    /// A value has another type than its field. kubectl reads YAML 1.1, where `yes`, `no`, `on` and `off` are booleans
    /// and `1.10` is a number, so a string that looks like one of them needs quotes.
    TYPE = Error "schema/type" at Decode in Scaffold::CONTAINER,
    bad: "env:\n- name: DEBUG\n  value: yes",
    good: "env:\n- name: DEBUG\n  value: \"yes\"";

    /// A number is too large for its field's 32 or 64 bits. An update or a server-side apply keeps the low 32 bits
    /// without a word, so there it is a warning.
    INTEGER_RANGE = Error "schema/integer-range" at Decode in Scaffold::POD_SPEC,
    bad: "terminationGracePeriodSeconds: 1e30",
    good: "terminationGracePeriodSeconds: 30";

    /// A quantity is a number with an optional suffix. The suffixes are `Ki`, `Mi`, `Gi`, `Ti`, `Pi` and `Ei` for powers
    /// of two, and `n`, `u`, `m`, `k`, `M`, `G`, `T`, `P` and `E` for powers of ten.
    QUANTITY = Error "schema/quantity" at Decode in Scaffold::CONTAINER,
    bad: "resources:\n  limits:\n    memory: 512MB",
    good: "resources:\n  limits:\n    memory: 512Mi";

    /// A field that holds bytes takes padded standard base64. Line breaks are allowed in it, and spaces are not.
    BASE64 = Error "schema/base64" at Decode in Scaffold::FILE,
    bad: "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: logo\nbinaryData:\n  icon: not base64",
    good: "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: logo\nbinaryData:\n  icon: aWNvbg==";

    /// A time is written as in RFC 3339, with a `T` and a zone.
    TIME = Error "schema/time" at Decode in Scaffold::CONFIG_MAP_METADATA,
    bad: "name: settings\ncreationTimestamp: 2031-03-09",
    good: "name: settings\ncreationTimestamp: 2031-03-09T12:00:00Z";

    /// kubectl checks the items of a `List` itself, and more strictly than the server. It wants every field that the
    /// OpenAPI document calls required, even one that has a default, and takes no null in a list or a map.
    LIST_ITEM = Error "schema/list-item" at Decode in Scaffold::FILE,
    bad: "apiVersion: v1\nkind: List\nitems:\n- apiVersion: v1\n  kind: ConfigMap\n  metadata: {name: settings}\n  data: {mode: null}",
    good: "apiVersion: v1\nkind: List\nitems:\n- apiVersion: v1\n  kind: ConfigMap\n  metadata: {name: settings}\n  data: {mode: \"\"}";
}
