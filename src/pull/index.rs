//! Which project owns which API group.

use crate::cluster::GroupKind;
use crate::config::{Config, CrdSource};

const INDEX: &str = include_str!("index.txt");

/// A row of the index, or an entry of `crd-sources`.
pub(super) struct Project {
    pub source: CrdSource,
    /// The charts whose version is the project's release.
    pub charts: Vec<&'static str>,
    pub marks: Marks,
}

/// What a project marks its releases with.
#[derive(Clone, Copy)]
pub(super) enum Marks {
    Tags,
    Branches,
    Nothing,
}

impl Project {
    pub fn owns(&self, kind: &GroupKind) -> bool {
        self.source.groups.iter().any(|pattern| match (pattern.split_once('/'), pattern.strip_prefix('*')) {
            (Some((group, only)), _) => group == kind.group && only.split('|').any(|it| it == kind.kind),
            (_, Some(end)) => kind.group.ends_with(end),
            _ => *pattern == kind.group,
        })
    }
}

/// The user's own sources, and then the index. A kind belongs to the first that owns it.
pub(super) fn projects(config: &Config) -> Vec<Project> {
    let own = |source: &CrdSource| Project { source: source.clone(), charts: Vec::new(), marks: Marks::Tags };
    let rows = INDEX.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    config.crd_sources.iter().map(own).chain(rows.map(row)).collect()
}

fn row(line: &'static str) -> Project {
    let mut words = line.split_whitespace();
    let mut column = || words.next().unwrap_or_default();
    let list = |column: &str| column.split(',').map(Into::into).collect();
    let (repository, groups, paths) = (format!("https://github.com/{}", column()), list(column()), list(column()));
    let option = |name: &str| words.clone().find_map(|word| word.strip_prefix(name)?.strip_prefix('='));
    let tag_prefix = option("tags").or(option("branches")).unwrap_or_default().into();
    Project {
        source: CrdSource { groups, repository, paths, reference: None, tag_prefix },
        charts: option("charts").into_iter().flat_map(|charts| charts.split(',')).collect(),
        marks: match option("branches") {
            Some(_) => Marks::Branches,
            None if words.clone().any(|word| word == "untagged") => Marks::Nothing,
            None => Marks::Tags,
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_row_is_whole_and_is_the_first_to_own_its_groups() {
        let projects = projects(&Config::default());
        assert!(projects.len() >= 60);
        for project in &projects {
            assert!(project.source.paths.iter().all(|path| path.contains('/')), "{}", project.source.repository);
            for pattern in &project.source.groups {
                let (group, kinds) = pattern.split_once('/').unwrap_or((pattern, "Any"));
                let kind = GroupKind::new(&group.replace('*', "any"), kinds.split('|').next().unwrap());
                let owner = projects.iter().find(|other| other.owns(&kind)).unwrap();
                assert!(group.contains('.') && std::ptr::eq(owner, project), "{pattern}");
            }
        }
    }
}
