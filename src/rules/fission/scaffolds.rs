//! The manifests around the examples of Fission's rules.

use crate::finding::Scaffold;

/// Declares a scaffold whose examples stand in the `spec` of a Fission object in the namespace `shop`.
macro_rules! scaffold {
    ($kind:literal, $spec:literal) => {
        Scaffold {
            place: concat!("the `spec` of a Fission ", $kind, " in the namespace `shop`"),
            template: concat!(
                "apiVersion: fission.io/v1\nkind: ",
                $kind,
                "\nmetadata:\n  name: hello\n  namespace: shop\nspec:\n",
                $spec,
                "  $\n"
            ),
        }
    };
}

pub(super) const FUNCTION: Scaffold =
    scaffold!("Function", "  package: {}\n  environment: {namespace: shop, name: node}\n");
pub(super) const POOLED: Scaffold =
    scaffold!("Function", "  package: {}\n  environment: {namespace: shop, name: node}\n  InvokeStrategy: {}\n");
pub(super) const ENVIRONMENT: Scaffold = scaffold!("Environment", "  version: 3\n");
pub(super) const PACKAGE: Scaffold = scaffold!("Package", "  environment: {namespace: shop, name: node}\n");
pub(super) const HTTP: Scaffold = scaffold!("HTTPTrigger", "  functionref: {type: name, name: hello}\n");
pub(super) const ROUTED: Scaffold =
    scaffold!("HTTPTrigger", "  functionref: {type: name, name: hello}\n  relativeurl: /hello\n");
pub(super) const TIMER: Scaffold = scaffold!("TimeTrigger", "");
pub(super) const WATCH: Scaffold =
    scaffold!("KubernetesWatchTrigger", "  functionref: {type: name, name: hello}\n  namespace: shop\n");
pub(super) const QUEUE: Scaffold = scaffold!("MessageQueueTrigger", "  functionref: {type: name, name: hello}\n");

pub(super) const CONTAINER: Scaffold = Scaffold {
    place: "a container of a Fission Function",
    template: "apiVersion: fission.io/v1\nkind: Function\nmetadata:\n  name: hello\nspec:\n  package: {}\n  environment: {namespace: \"\"}\n  InvokeStrategy: {}\n  podspec:\n    containers:\n    - name: hello\n      $\n",
};

pub(super) const FOLDER: Scaffold = Scaffold {
    place: "a `fission spec` folder with the Environment `node`, and the Function and Package `hello`",
    template: "# file: specs/fission-deployment-config.yaml\nkind: DeploymentConfig\nname: shop\nuid: 6f1c0b1e\n# file: specs/hello.yaml\nkind: Environment\nmetadata: {name: node}\nspec: {version: 3, runtime: {image: node}}\n---\nkind: Package\nmetadata: {name: hello}\nspec: {environment: {name: node}}\n---\nkind: Function\nmetadata: {name: hello}\nspec: {environment: {name: node}, package: {packageref: {name: hello}}, functionTimeout: 60}\n# file: specs/more.yaml\n$\n",
};
