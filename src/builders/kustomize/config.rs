//! The field specs that a build uses: kustomize's own, and what `configurations` add.

use std::sync::{Arc, LazyLock};

use super::default_config::{self as defaults, Specs};
use super::fault::Outcome;
use super::objects::field_spec::{FieldSpec, Types, merge_specs};
use super::order;
use super::shape::field;
use crate::document::Node;

/// What a list of specs is for.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Prefix,
    Suffix,
    Namespace,
    CommonLabels,
    Labels,
    TemplateLabels,
    Annotations,
    Vars,
    Images,
    Replicas,
}

/// The field of a configuration for each [`Purpose`].
const FIELDS: [&str; 10] = [
    "namePrefix",
    "nameSuffix",
    "namespace",
    "commonLabels",
    "labels",
    "templateLabels",
    "commonAnnotations",
    "varReference",
    "images",
    "replicas",
];

#[derive(Clone, Default)]
pub(crate) struct Config {
    specs: [Specs; 10],
    /// For each type of object, the fields that name one.
    pub name_references: Vec<(Types, Specs)>,
}

static DEFAULT: LazyLock<Arc<Config>> = LazyLock::new(|| {
    let specs = [
        defaults::names(),
        defaults::names(),
        defaults::namespace(),
        defaults::common_labels(),
        Vec::new(),
        defaults::template_labels(),
        defaults::annotations(),
        defaults::var_references(),
        defaults::images(),
        defaults::replicas(),
    ];
    Arc::new(Config { specs, name_references: defaults::name_references() }.sorted())
});

impl Config {
    pub fn standard() -> Arc<Config> {
        DEFAULT.clone()
    }

    /// The content of a file that `configurations` names.
    pub fn of(root: Node) -> Outcome<Config> {
        let mut config = Config::default();
        for (specs, name) in config.specs.iter_mut().zip(FIELDS) {
            *specs = FieldSpec::all_of(field(root, name))?;
        }
        for target in field(root, "nameReference").items() {
            config.name_references.push((Types::of(target), FieldSpec::all_of(field(target, "fieldSpecs"))?));
        }
        Ok(config.sorted())
    }

    pub fn specs(&self, purpose: Purpose) -> &[Arc<FieldSpec>] {
        &self.specs[purpose as usize]
    }

    /// What `own`, which is nothing at the start of a kustomization, becomes with `more`.
    pub fn merged(own: Option<&Arc<Config>>, more: &Arc<Config>, at: Node) -> Outcome<Arc<Config>> {
        if Arc::ptr_eq(more, &DEFAULT) && own.is_none_or(|own| Arc::ptr_eq(own, more)) {
            return Ok(more.clone());
        }
        let mut config = own.map(|own| Config::clone(own)).unwrap_or_default();
        for (specs, more) in config.specs.iter_mut().zip(&more.specs) {
            merge_specs(specs, more, at)?;
        }
        for (target, more) in &more.name_references {
            match config.name_references.iter_mut().find(|(known, _)| known == target) {
                Some((_, specs)) => merge_specs(specs, more, at)?,
                None => config.name_references.push((target.clone(), more.clone())),
            }
        }
        Ok(Arc::new(config.sorted()))
    }

    fn sorted(mut self) -> Config {
        let key = |Types { group, version, kind }: &Types| {
            (order::rank(kind, order::FIRST, order::LAST), order::type_key(group, version, kind))
        };
        self.specs.iter_mut().for_each(|specs| specs.sort_by_cached_key(|spec| key(&spec.types)));
        self.name_references.sort_by_cached_key(|(target, _)| key(target));
        self
    }
}
