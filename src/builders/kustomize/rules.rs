//! What a build can report about itself.

use crate::finding::{Scaffold, rules};

rules! {
    /// kustomize cannot build a kustomization, so nothing of it can be applied. The finding points at the entry or the
    /// patch operation that fails.
    BUILD = Error "kustomize/build" at Build in Scaffold::FILE,
    bad: "# file: kustomization.yaml\nresources: [setings.yaml]",
    good: "# file: kustomization.yaml\nconfigMapGenerator:\n- name: settings";

    /// A kustomization was not built, or only in part, so some of its objects are not judged. Builds never reach the
    /// network and never run plugins. The few that use a rare feature need `kustomize` or `kubectl` on PATH. A
    /// Component or a patch that no kustomization uses is not judged either, since it is only a part of an object. Nor
    /// is what depends on an absent file that git ignores, unless a sync deploys it.
    NOT_BUILT = Unchecked "unchecked/kustomize" at Build in Scaffold::FILE,
    bad: "# file: kustomization.yaml\nresources: [https://example.com/shop.yaml]",
    good: "# file: kustomization.yaml\nconfigMapGenerator:\n- name: settings";

    /// A patch's `target`, an `images` entry or a replacement's `select` matches nothing in any build that uses it.
    /// kustomize passes over it in silence, so the change that it stands for is not made.
    NO_MATCH = Warning "kustomize/no-match" at Build in Scaffold::FILE,
    bad: "\
# file: kustomization.yaml
configMapGenerator:
- name: settings
patches:
- target: {kind: ConfigMap, name: setings}
  patch: |
    - {op: add, path: /immutable, value: true}",
    good: "\
# file: kustomization.yaml
configMapGenerator:
- name: settings
patches:
- target: {kind: ConfigMap, name: settings}
  patch: |
    - {op: add, path: /immutable, value: true}";

    /// A reference keeps the plain name of a generated ConfigMap or Secret, while the object gets a hash added to its
    /// name. kustomize follows the name only within one namespace, and only in fields that it knows or that
    /// `configurations` lists.
    UNHASHED = Warning "kustomize/unhashed-reference" at Build in Scaffold::FILE,
    bad: "\
# file: kustomization.yaml
resources: [robot.yaml]
secretGenerator:
- name: registry
# file: robot.yaml
apiVersion: v1
kind: ServiceAccount
metadata: {name: robot, namespace: shop}
imagePullSecrets:
- name: registry",
    good: "\
# file: kustomization.yaml
resources: [robot.yaml]
secretGenerator:
- name: registry
  namespace: shop
# file: robot.yaml
apiVersion: v1
kind: ServiceAccount
metadata: {name: robot, namespace: shop}
imagePullSecrets:
- name: registry";

    /// A merge loses something that was written. A generator with `behavior: merge` keeps only the `data`,
    /// `binaryData`, labels and annotations of the object that it merges into. A strategic merge patch keeps one of the
    /// items that share a merge key, such as a port that is listed twice and once has no `protocol`.
    DROPPED = Warning "kustomize/merge-drops" at Build in Scaffold::FILE,
    bad: "\
# file: kustomization.yaml
resources: [settings.yaml]
configMapGenerator:
- {name: settings, behavior: merge, literals: [mode=fast]}
# file: settings.yaml
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
immutable: true",
    good: "\
# file: kustomization.yaml
resources: [settings.yaml]
configMapGenerator:
- {name: settings, behavior: merge, literals: [mode=fast], options: {immutable: true}}
# file: settings.yaml
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
immutable: true";
}
