//! Random trees of kustomizations, most of which build.

use std::collections::BTreeMap;

use fastrand::Rng;
use serde_json::{Value as Json, json};

use super::changes::{changed, nodes};
use super::samples::{self, LABELS, NAMES, NAMESPACES, one_in, pairs, pick, scalar, several, thinned, word, yaml};

/// The files of a tree, by their paths.
pub(super) type Tree = BTreeMap<String, String>;

/// A base, two overlays of it and a top that has both, some of them with a component.
pub(super) fn tree(seed: u64) -> Tree {
    let mut writer = Writer { rng: Rng::with_seed(seed), tree: Tree::new(), folder: "", objects: Vec::new() };
    let first = writer.kustomization("base", &[], Vec::new());
    let one = writer.kustomization("one", &["../base"], first.clone());
    let other = writer.kustomization("other", &["../base"], first);
    writer.kustomization("top", &["../one", "../other"], [one, other].concat());
    if one_in(&mut writer.rng, 3) {
        damage(&mut writer.rng, &mut writer.tree);
    }
    writer.tree
}

/// The tree as one text, in which a line `# file: PATH` starts each file.
pub(super) fn joined(tree: &Tree) -> String {
    tree.iter().map(|(name, text)| format!("# file: {name}\n{}\n", text.strip_suffix('\n').unwrap_or(text))).collect()
}

/// Makes one of the slips that people make, in one line of one file.
pub(super) fn damage(rng: &mut Rng, tree: &mut Tree) {
    let at = rng.usize(..tree.len());
    let text = tree.values_mut().nth(at).unwrap();
    let mut lines: Vec<String> = text.split('\n').map(str::to_owned).collect();
    let at = rng.usize(..lines.len());
    let line = lines[at].clone();
    let (key, value) = line.split_once(':').unwrap_or((&line, ""));
    lines[at] = match rng.usize(..10) {
        0 => String::new(),
        1 => format!("{line}\n{line}"),
        2 => format!("  {line}"),
        3 => line.replacen("  ", "", 1),
        4 => format!("{}:{value}", key.to_uppercase()),
        5 => format!("{}{}:{value}", key.trim_end_matches(char::is_alphabetic), pick(rng, &["80", "no", "name", "x"])),
        6 => format!("{key}: &a{value}\n{}z: *a", key.trim_end_matches(char::is_alphabetic).replace('-', " ")),
        _ => format!(
            "{key}: {}",
            pick(rng, &["[]", "{}", "null", "", "1", "x", "[x]", "{a: b}", "''", "[null]", "[{}]"])
        ),
    };
    *text = lines.join("\n");
}

struct Writer {
    rng: Rng,
    tree: Tree,
    folder: &'static str,
    /// The objects that the kustomization has, as they were first written.
    objects: Vec<Json>,
}

impl Writer {
    fn file(&mut self, text: String) -> String {
        let name = format!("{}.yaml", self.tree.len());
        let text = match self.rng.usize(..20) {
            0 | 1 => text,
            2 => format!("{text}\n").replace('\n', "\r\n"),
            3 => format!("# note\n---\n{text}\n---\n"),
            _ => format!("{text}\n"),
        };
        self.tree.insert(format!("{}/{name}", self.folder), text);
        name
    }

    fn yaml_file(&mut self, value: &Json) -> String {
        let text = yaml(&mut self.rng, value);
        self.file(text)
    }

    fn inline(&mut self, value: &Json) -> String {
        format!("{}\n{}", pick(&mut self.rng, &["|", "|-"]), yaml(&mut self.rng, value))
    }

    fn any_object(&mut self) -> Json {
        self.objects[self.rng.usize(..self.objects.len())].clone()
    }

    /// Writes a kustomization over `bases`, which have `objects`, and gives the objects that it has.
    fn kustomization(&mut self, folder: &'static str, bases: &[&str], objects: Vec<Json>) -> Vec<Json> {
        (self.folder, self.objects) = (folder, objects);
        let mut settings = json!({"resources": bases});
        if bases.is_empty() || one_in(&mut self.rng, 3) {
            let file = self.resource_file(if bases.is_empty() { 8 } else { 2 });
            settings["resources"].as_array_mut().unwrap().push(file.into());
        }
        self.add_steps(&mut settings);
        // The top has the base twice, so the overlays must tell their objects apart.
        match folder {
            "other" if self.rng.bool() => settings["nameSuffix"] = "-b".into(),
            "other" => (settings["namePrefix"], settings["namespace"]) = ("b-".into(), "lab".into()),
            _ => {}
        }
        if !bases.is_empty() && one_in(&mut self.rng, 5) {
            self.folder =
                ["one/part", "other/part", "top/part"].into_iter().find(|part| part.starts_with(folder)).unwrap();
            let mut component =
                json!({"apiVersion": "kustomize.config.k8s.io/v1alpha1", "kind": "Component", "resources": []});
            self.add_steps(&mut component);
            self.save(&component);
            (self.folder, settings["components"]) = (folder, json!(["part"]));
        }
        self.save(&settings);
        std::mem::take(&mut self.objects)
    }

    fn save(&mut self, settings: &Json) {
        let text = yaml(&mut self.rng, settings) + pick(&mut self.rng, &["\n", "\n", ""]);
        self.tree.insert(format!("{}/kustomization.yaml", self.folder), text);
    }

    fn resource_file(&mut self, most: usize) -> String {
        let known = self.objects.len();
        for object in several(&mut self.rng, most, samples::object).as_array().unwrap() {
            let is_twin = |other: &Json| {
                other["kind"] == object["kind"]
                    && (other["metadata"]["name"] == object["metadata"]["name"] || other["kind"] == "Namespace")
            };
            if !self.objects.iter().any(is_twin) || one_in(&mut self.rng, 8) {
                self.objects.push(object.clone());
            }
        }
        let own = self.objects[known..].to_vec();
        if one_in(&mut self.rng, 10) {
            let kind = pick(&mut self.rng, &["List", "ThingList"]);
            return self.yaml_file(&json!({"apiVersion": "v1", "kind": kind, "items": own}));
        }
        let documents: Vec<String> = own.iter().map(|object| yaml(&mut self.rng, object)).collect();
        self.file(documents.join("\n---\n"))
    }

    fn add_steps(&mut self, settings: &mut Json) {
        for _ in 0..self.rng.usize(..5) {
            let (key, value) = self.step();
            settings[key] = value;
        }
    }

    fn step(&mut self) -> (&'static str, Json) {
        let rng = &mut self.rng.fork();
        match rng.usize(..30) {
            0..3 => ("namespace", pick(rng, NAMESPACES).into()),
            3 | 4 => ("namePrefix", pick(rng, &["a-", "web-"]).into()),
            5 => ("nameSuffix", pick(rng, &["-a", "-db"]).into()),
            6 => (pick(rng, &["commonLabels", "commonAnnotations"]), pairs(rng, word)),
            7 | 8 => (
                "labels",
                several(rng, 2, |rng| {
                    let entry = json!({"pairs": pairs(rng, word), "includeSelectors": rng.bool(), "includeTemplates": true, "fields": [spec(rng, "spec/labels")]});
                    thinned(rng, entry, &["includeSelectors", "includeTemplates", "fields"])
                }),
            ),
            9 | 10 => ("images", several(rng, 2, image)),
            11 => {
                let names = self
                    .objects
                    .iter()
                    .filter(|object| object["kind"] == "Deployment")
                    .map(|object| &object["metadata"]["name"]);
                ("replicas", names.take(2).map(|name| json!({"name": name, "count": rng.usize(..4)})).collect())
            }
            12..18 => ("patches", several(rng, 2, |_| self.patch())),
            18 => {
                let patch = self.strategic_patch(&self.objects[rng.usize(..self.objects.len())].clone());
                (
                    "patchesStrategicMerge",
                    json!([if rng.bool() { self.inline(&patch) } else { self.yaml_file(&patch) }]),
                )
            }
            19 => {
                let object = self.any_object();
                let operations = self.operations(&object);
                (
                    "patchesJson6902",
                    json!([{"target": {"kind": object["kind"], "name": object["metadata"]["name"]}, "path": self.yaml_file(&operations)}]),
                )
            }
            20..22 => ("configMapGenerator", several(rng, 2, |_| self.generator("ConfigMap"))),
            22 => ("secretGenerator", several(rng, 2, |_| self.generator("Secret"))),
            23 => ("generatorOptions", options(rng)),
            24 | 25 => {
                let replacement = self.replacement();
                (
                    "replacements",
                    json!([if rng.bool() { replacement } else { json!({"path": self.yaml_file(&replacement)}) }]),
                )
            }
            26 => {
                let reference = json!({"kind": "Secret", "fieldSpecs": [{"kind": "Thing", "path": pick(rng, &["spec/secretRef", "spec/secretRef/name"])}]});
                let path = pick(rng, &["metadata/name", "spec/secretRef/name"]);
                let config = json!({"nameReference": [reference], "commonLabels": [spec(rng, "spec/labels")], "namePrefix": [{"kind": "Thing", "path": path}], "namespace": [spec(rng, "spec/home")]});
                (
                    "configurations",
                    json!([self.yaml_file(&thinned(rng, config, &["commonLabels", "namePrefix", "namespace"]))]),
                )
            }
            27 => {
                let plugin = self.transformer();
                ("transformers", json!([if rng.bool() { self.inline(&plugin) } else { self.yaml_file(&plugin) }]))
            }
            28 if self.folder == "top" || rng.bool() => {
                let object = self.any_object();
                let source = json!({"apiVersion": object["apiVersion"], "kind": object["kind"], "name": object["metadata"]["name"]});
                let var =
                    json!({"name": "VAR", "objref": source, "fieldref": {"fieldpath": self.dotted_path(&object)}});
                ("vars", json!([thinned(rng, var, &["fieldref"])]))
            }
            _ if rng.bool() => ("sortOptions", json!({"order": "fifo"})),
            _ => (
                "sortOptions",
                json!({"order": "legacy", "legacySortOptions": {"orderFirst": ["Service"], "orderLast": ["Pod", "Role"]}}),
            ),
        }
    }

    fn target(&mut self, object: &Json) -> Json {
        let rng = &mut self.rng;
        let mut target = json!({"kind": object["kind"], "name": object["metadata"]["name"]});
        match rng.usize(..12) {
            0 => target["name"] = pick(rng, &["web.*", "'.*-a|db'", "'[a-z]+'"]).into(),
            1 => target["namespace"] = pick(rng, NAMESPACES).into(),
            2 => {
                target[pick(rng, &["labelSelector", "annotationSelector"])] =
                    pick(rng, &["app", "'!tier'", "app!=one", "'app in (one, web),tier'"]).into()
            }
            3 => target[pick(rng, &["group", "version"])] = pick(rng, &["apps", "v1"]).into(),
            4 => drop(target.as_object_mut().unwrap().remove("name")),
            _ => {}
        }
        target
    }

    fn strategic_patch(&mut self, object: &Json) -> Json {
        let mut patch = changed(&mut self.rng, "", object);
        if !patch["metadata"].is_object() {
            patch["metadata"] = json!({});
        }
        (patch["apiVersion"], patch["kind"]) = (object["apiVersion"].clone(), object["kind"].clone());
        let metadata = patch["metadata"].as_object_mut().unwrap();
        metadata.remove("namespace");
        metadata.extend(
            ["name", "namespace"]
                .into_iter()
                .filter_map(|key| Some((key.to_owned(), object["metadata"].get(key)?.clone()))),
        );
        patch
    }

    fn operations(&mut self, object: &Json) -> Json {
        let places = nodes(object).into_iter().filter(|(steps, _)| steps.len() > 1 && steps != &["metadata", "name"]);
        let mut places: Vec<(Vec<String>, &Json)> = places.collect();
        places.push((vec!["metadata".into(), "annotations".into(), "b".into()], &Json::Null));
        several(&mut self.rng, 2, |rng| {
            let [(path, node), (from, _)] = [(); 2].map(|()| {
                let (steps, node) = &places[rng.usize(..places.len())];
                (steps.iter().map(|step| format!("/{}", step.replace('/', "~1"))).collect::<String>(), *node)
            });
            match rng.usize(..10) {
                0 => json!({"op": "remove", "path": path}),
                1 => json!({"op": pick(rng, &["copy", "move"]), "from": from, "path": "/b"}),
                2 if rng.bool() => json!({"op": "test", "path": path, "value": node}),
                3 if rng.bool() => json!({"op": "replace", "path": "/metadata/name", "value": pick(rng, NAMES)}),
                _ => match node {
                    Json::Array(items) if !items.is_empty() => {
                        json!({"op": "add", "path": path + pick(rng, &["/-", "/0", "/1", "/-1"]), "value": items[0]})
                    }
                    Json::Object(_) => json!({"op": "add", "path": path + "/b", "value": samples::anything(rng, 1)}),
                    _ => json!({"op": pick(rng, &["add", "replace"]), "path": path, "value": scalar(rng)}),
                },
            }
        })
    }

    fn patch(&mut self) -> Json {
        let (object, mut entry) = (self.any_object(), json!({}));
        let is_json = one_in(&mut self.rng, 3);
        let mut patch = if is_json { self.operations(&object) } else { self.strategic_patch(&object) };
        if is_json || self.rng.bool() || self.folder.starts_with("top") {
            entry["target"] = self.target(&object);
            if !is_json && one_in(&mut self.rng, 4) {
                (patch["metadata"]["name"], patch["kind"]) =
                    ("renamed".into(), pick(&mut self.rng, &["Thing", "Deployment"]).into());
                entry["options"] = json!({"allowNameChange": self.rng.bool(), "allowKindChange": self.rng.bool()});
            }
        }
        match self.rng.bool() {
            true => entry["patch"] = self.inline(&patch).into(),
            false => entry["path"] = self.yaml_file(&patch).into(),
        }
        entry
    }

    fn generator(&mut self, kind: &str) -> Json {
        let rng = &mut self.rng.fork();
        let name = pick(rng, NAMES);
        let literal =
            format!("'{}={}'", pick(rng, &["app", "mode"]), pick(rng, &["1", "\"a b\"", "<é>", "", "a=b", "yes"]));
        let lines = self.file(format!("# note\n A=1\n\nB= \"two\" \nC\nD={}", "x".repeat(rng.usize(45..60))));
        let file = format!("{}{}", pick(rng, &["", "key="]), self.file("some\n  text".into()));
        let entry = json!({"name": name, "literals": [literal], "envs": [lines], "files": [file], "options": options(rng), "namespace": pick(rng, NAMESPACES)});
        let mut entry = thinned(rng, entry, &["literals", "envs", "files", "options", "namespace"]);
        if kind == "Secret" && rng.bool() {
            entry["type"] = "a/b".into();
        }
        let map = entry.as_object_mut().unwrap();
        match self
            .objects
            .iter()
            .find(|object| object["kind"] == kind && (object["metadata"]["name"] == name || rng.bool()))
        {
            Some(old) => {
                map.remove("namespace");
                map.extend(
                    ["name", "namespace"]
                        .into_iter()
                        .filter_map(|key| Some((key.to_owned(), old["metadata"].get(key)?.clone()))),
                );
                map.insert("behavior".into(), pick(rng, &["merge", "merge", "replace"]).into());
            }
            None => {
                let mut metadata = map.clone();
                metadata.retain(|key, _| key.starts_with("name"));
                self.objects
                    .push(json!({"apiVersion": "v1", "kind": kind, "metadata": metadata, "data": {"app": "one"}}));
            }
        }
        entry
    }

    /// The path of some value of `object`, mostly a scalar, as replacements and vars write it.
    fn dotted_path(&mut self, object: &Json) -> String {
        let mut places = nodes(object);
        places.retain(|(steps, node)| steps.len() > 1 && (node.is_string() || one_in(&mut self.rng, 4)));
        let (mut node, mut path) = (object, Vec::new());
        for step in &places[self.rng.usize(..places.len())].0 {
            let is_item = node.is_array();
            node = step.parse().ok().and_then(|at: usize| node.get(at)).or(node.get(step)).unwrap_or(&Json::Null);
            path.push(match node.get("name").and_then(Json::as_str) {
                Some(name) if is_item && NAMES.contains(&name) && self.rng.bool() => format!("[name={name}]"),
                _ if step.contains('.') => format!("[{step}]"),
                _ => step.clone(),
            });
        }
        path.join(".")
    }

    fn replacement(&mut self) -> Json {
        let rng = &mut self.rng.fork();
        let (from, to) = (self.any_object(), self.any_object());
        let source =
            json!({"kind": from["kind"], "name": from["metadata"]["name"], "fieldPath": self.dotted_path(&from)});
        let mut source = thinned(rng, source, &["fieldPath"]);
        if one_in(rng, 6) {
            source["options"] = json!({"delimiter": "e", "index": rng.usize(..2)});
        }
        let path = match rng.usize(..6) {
            0 => format!("metadata.labels.{}", LABELS[0]),
            1 => pick(rng, &["spec.new.0.a", "spec.new.[name=a].b", "spec.template.spec.containers.*.image"]).into(),
            _ => self.dotted_path(&to),
        };
        let options = thinned(rng, json!({"create": true, "delimiter": "/", "index": 1}), &["delimiter", "index"]);
        let target = json!({"select": self.target(&to), "reject": [{"name": pick(rng, NAMES)}], "fieldPaths": [path], "options": options});
        let targets = json!([thinned(rng, target, &["reject", "options"])]);
        if one_in(rng, 8) {
            json!({"sourceValue": word(rng), "targets": targets})
        } else {
            json!({"source": source, "targets": targets})
        }
    }

    fn transformer(&mut self) -> Json {
        let rng = &mut self.rng.fork();
        let (kind, mut plugin) = match rng.usize(..7) {
            0 => ("Patch", self.patch()),
            1 => ("Replacement", json!({"replacements": [self.replacement()]})),
            2 => ("ImageTag", json!({"imageTag": image(rng)})),
            3 => ("PrefixSuffix", json!({"prefix": "p-", "suffix": "-s", "fieldSpecs": [{"path": "metadata/name"}]})),
            4 => (
                "Label",
                json!({"labels": pairs(rng, word), "fieldSpecs": [spec(rng, "metadata/labels"), spec(rng, "spec/labels")]}),
            ),
            5 => (
                "Annotations",
                json!({"annotations": pairs(rng, word), "fieldSpecs": [spec(rng, "metadata/annotations")]}),
            ),
            _ => {
                let subjects = pick(rng, &["defaultOnly", "allServiceAccounts", "none"]);
                (
                    "Namespace",
                    json!({"unsetOnly": rng.bool(), "setRoleBindingSubjects": subjects, "fieldSpecs": [spec(rng, "spec/home")]}),
                )
            }
        };
        (plugin["apiVersion"], plugin["kind"]) = ("builtin".into(), format!("{kind}Transformer").into());
        plugin["metadata"] = json!({"name": "plugin", "namespace": pick(rng, NAMESPACES)});
        plugin
    }
}

fn spec(rng: &mut Rng, path: &str) -> Json {
    let spec = json!({"path": path, "kind": pick(rng, &["Thing", "Deployment"]), "create": !one_in(rng, 5)});
    thinned(rng, spec, &["kind"])
}

fn image(rng: &mut Rng) -> Json {
    let name = pick(rng, &["nginx", "app", "a.b", "host:5000/a.b/app", "nginx:1.27", ".*app"]);
    let image =
        json!({"name": name, "newName": "other/app", "newTag": "'2'", "digest": "sha256:ef", "tagSuffix": "-x"});
    thinned(rng, image, &["newName", "newTag", "digest", "tagSuffix"])
}

fn options(rng: &mut Rng) -> Json {
    let options = json!({"labels": pairs(rng, word), "annotations": pairs(rng, word), "disableNameSuffixHash": rng.bool(), "immutable": true});
    thinned(rng, options, &["labels", "annotations", "disableNameSuffixHash", "immutable"])
}
